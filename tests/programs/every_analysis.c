/* A little of each analysis, in terms that are the same on every CPU. */
#include "livegrind.h"
#include "program.h"
#include <stdint.h>
#include <stdlib.h>

volatile int sink;
void *volatile kept;

NI volatile uint32_t *make_words(void)
{
    volatile uint32_t *words = malloc(100 * sizeof *words);
    sink++;
    return words;
}

NI void fill(volatile uint32_t *words)
{
    for (uint32_t i = 0; i < 100; i++)
        words[i] = i;
}

NI void add_up(const volatile uint32_t *words)
{
    const volatile uint8_t *bytes = (const volatile uint8_t *)words;
    for (int i = 0; i < 50; i++)
        sink += (int)words[i] + bytes[i];
}

NI void keep(void)
{
    kept = calloc(7, 11);
    sink++;
}

NI void lose(void)
{
    for (int i = 0; i < 3; i++)
        kept = malloc(40);
    sink++;
}

/* Wipes the copies of pointers from the dead part of the stack. */
NI void scrub(void)
{
    volatile char dead[4096];
    for (size_t i = 0; i < sizeof dead; i++)
        dead[i] = 0;
}

int main(void)
{
    lose();
    keep();
    volatile uint32_t *words = make_words();
    fill(words);
    LIVEGRIND_MARK("filled");
    for (int i = 0; i < 3; i++)
        add_up(words);
    free((void *)words);
    scrub();
    return 0;
}
