/* Code that is made at run time, here by copying a function, and named in a perf map. */
#include "program.h"
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SLOT_BYTES = 512
};
typedef int (*repeater)(int (*callback)(int), int n);

volatile int sink;

NI int called_back(int x)
{
    return x + sink;
}

/* Refers to nothing by its distance, so it runs anywhere. */
NI __attribute__((no_stack_protector)) int pattern(int (*callback)(int), int n)
{
    int sum = 0;
    while (n--)
        sum += callback(n);
    return sum;
}

NI repeater generate(char *code, FILE *map, const char *name)
{
#ifdef __thumb__
    const int thumb_bit = 1;
#else
    const int thumb_bit = 0;
#endif
    memcpy(code, (const char *)pattern - thumb_bit, SLOT_BYTES);
    __builtin___clear_cache(code, code + SLOT_BYTES);
    fprintf(map, "%lx %x %s\n", (unsigned long)code, SLOT_BYTES, name);
    fflush(map);
    return (repeater)(code + thumb_bit);
}

int main(void)
{
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    char *code =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sink = generate(code, map, "jit:early")(called_back, 3);
    repeater late = generate(code + SLOT_BYTES, map, "jit:late");
    sink = late(called_back, 5);
    sink = late(called_back, 5);
    return unlink(path);
}
