/* Code that is made at run time, here by copying a function, and named in a perf map. */
#include "generated.h"

NI repeater generate(char *code, FILE *map, const char *name)
{
    repeater made = fill_slot(code);
    name_slot(map, code, name);
    return made;
}

int main(void)
{
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    char *code = map_slots();
    sink = generate(code, map, "jit:early")(called_back, 3);
    repeater late = generate(code + SLOT_BYTES, map, "jit:late");
    sink = late(called_back, 5);
    sink = late(called_back, 5);
    return unlink(path);
}
