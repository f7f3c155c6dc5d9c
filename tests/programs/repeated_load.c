/* Prints what `rep lods` leaves in its registers. x86-64. */
#include "program.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    N_WORDS = 8
};

NI void load(const unsigned long *words, unsigned long count)
{
    const unsigned long *next = NULL;
    unsigned long last = 0;
    __asm__ volatile("mov %3, %%rsi; mov $99, %%eax; rep lodsq; inc %%rax"
                     : "=&S"(next), "=&a"(last), "+c"(count)
                     : "r"(words)
                     : "memory", "cc");
    printf("%td %lu %lu\n", next - words, last, count);
}

int main(void)
{
    unsigned long *words = malloc(N_WORDS * sizeof *words);
    for (unsigned long i = 0; i < N_WORDS; i++)
        words[i] = i;
    for (unsigned long count = 0; count <= N_WORDS; count++)
        load(words, count);
    free(words);
}
