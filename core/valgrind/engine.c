#include "core/valgrind/engine.h"

#include "core/valgrind/system.h"

enum choice {
    CHOICE_AUTO,
    CHOICE_PORTABLE,
    CHOICE_COPY,
};

static enum choice choice;

/* Empty unless `auto` would have found a faster engine for this CPU elsewhere. */
#if defined(VGA_amd64) && !HAS_COPYING_ENGINE
static const char *cause_of_fallback =
    "livegrind is linked with a Valgrind that was built with --enable-lto";
#else
static const char *cause_of_fallback = "";
#endif

void engine_fall_back(const char *cause)
{
    if (choice == CHOICE_COPY) {
        system_warn("--engine=copy cannot run, because %s; use auto or portable", cause);
        VG_(exit)(EXIT_USAGE);
    }
    cause_of_fallback = cause;
}

const char *engine_choose(const char *value)
{
    static const char *const names[] = { "auto", "portable", "copy" };
    for (size_t i = 0; i < N_ITEMS(names); i++) {
        if (VG_(strcmp)(value, names[i]) != 0)
            continue;
        choice = (enum choice)i;
        if (choice == CHOICE_COPY && !HAS_COPYING_ENGINE)
            engine_fall_back(*cause_of_fallback ? cause_of_fallback : "it is for x86-64 alone");
        return NULL;
    }
    return "auto, portable or copy";
}

bool engine_is_copying(void)
{
    return HAS_COPYING_ENGINE && choice != CHOICE_PORTABLE && !*cause_of_fallback;
}

bool engine_takes_shortcuts(void)
{
    return choice != CHOICE_PORTABLE;
}

void engine_encode(struct encoder *record)
{
    encode_string(record, engine_is_copying() ? "copy" : "portable");
    encode_string(record, choice == CHOICE_AUTO ? cause_of_fallback : "");
}
