/* Generated code whose perf map is written at exit. With the argument `mark` there is a mark
 * first, and with `rename` the map is moved into place too. */
#include "generated.h"
#include "livegrind.h"

NI int jump_to(repeater code, int n)
{
    return code(called_back, n);
}

int main(int argc, char **argv)
{
    char *code = map_slots();
    repeater early = fill_slot(code);
    repeater late = fill_slot(code + SLOT_BYTES);
    sink = early(called_back, 3);
    if (argc > 1)
        LIVEGRIND_MARK("between");
    sink = jump_to(late, 5);

    char path[64];
    char draft[80];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    snprintf(draft, sizeof draft, "%s%s", path,
             argc > 1 && strcmp(argv[1], "rename") == 0 ? ".new" : "");
    FILE *map = fopen(draft, "w");
    name_slot(map, code, "jit:early");
    name_slot(map, code + SLOT_BYTES, "jit:late");
    fclose(map);
    return rename(draft, path);
}
