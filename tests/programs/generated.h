/* Makes code at run time, by copying a function. */
#pragma once

#include "program.h"
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SLOT_BYTES = 512
};
typedef int (*repeater)(int (*callback)(int), int n);

static volatile int sink;

NI static int called_back(int x)
{
    return x + sink;
}

/* Refers to nothing by its distance, so it runs anywhere. Unoptimised, x86 would call a thunk. */
#if defined(__i386__) && !defined(__clang__)
__attribute__((optimize("O1")))
#endif
NI __attribute__((no_stack_protector)) static int
pattern(int (*callback)(int), int n)
{
    int sum = 0;
    while (n--)
        sum += callback(n);
    return sum;
}

static inline char *map_slots(void)
{
    return mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static inline repeater fill_slot(char *slot)
{
#ifdef __thumb__
    const int thumb_bit = 1;
#else
    const int thumb_bit = 0;
#endif
    memcpy(slot, (const char *)pattern - thumb_bit, SLOT_BYTES);
    __builtin___clear_cache(slot, slot + SLOT_BYTES);
    return (repeater)(slot + thumb_bit);
}

static inline void name_slot(FILE *map, const char *slot, const char *name)
{
    fprintf(map, "%lx %x %s\n", (unsigned long)slot, SLOT_BYTES, name);
    fflush(map);
}
