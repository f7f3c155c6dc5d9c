#include "core/copy/blind_spots.h"

#include "core/code/function_name.h"
#include "core/ir/watching.h"
#include "core/record/notes.h"
#include "core/run/switches.h"

static void note(const char *analysis, Addr address)
{
    struct place place = code_map_find(address);
    const struct function *function = code_map_function(&place);
    char *name = function ? function_name_new(function) : NULL;
    notes_add("The program ran instructions that Valgrind cannot decode, such as those of AVX-512, "
              "the first in %.200s. They count as instructions, but `%s` missed what they did. "
              "For that, build without -march=native.",
              name ? name : "code that has no name", analysis);
    platform_free(name);
}

void blind_spots_note(Addr address)
{
    static uint32_t noted_slots;
    static bool has_noted_watch;
    for (unsigned slot = 0; modules[slot]; slot++) {
        bool sees_memory = modules[slot]->instrument_access || modules[slot]->begin_instruction;
        if (sees_memory && switches_is_instrumenting(slot) && !(noted_slots >> slot & 1)) {
            noted_slots |= 1U << slot;
            note(modules[slot]->name, address);
        }
    }
    if (watching_is_on() && !has_noted_watch) {
        has_noted_watch = true;
        note("watch", address);
    }
}
