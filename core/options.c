#include "core/options.h"

#include "core/valgrind/system.h"

struct options options = {
    .out = "livegrind.out.%p",
    .checkpoint_us = 10000000,
    .max_contexts = 8000000,
    .keeps_slices = true,
    .companion_fd = -1,
};

const char *options_parse_switch(const char *value, bool *is_on)
{
    *is_on = !VG_(strcmp)(value, "on") || !VG_(strcmp)(value, "yes");
    return *is_on || !VG_(strcmp)(value, "off") || !VG_(strcmp)(value, "no") ? NULL : "on or off";
}

void options_refuse(const char *name, const char *value, const char *expected)
{
    system_warn("--%s=%s: expected %s", name, value, expected);
    VG_(exit)(EXIT_USAGE);
}

void options_hand_down(const char *name, const char *value)
{
    char *word = platform_alloc("options.word", VG_(strlen)(name) + VG_(strlen)(value) + 4);
    VG_(sprintf)(word, "--%s=%s", name, value);
    VG_(addToXA)(VG_(args_for_valgrind), &word);
}
