/* String instructions that fault midway in a heap block, and a recursion with no loop, which fills
 * the log of accesses to its last entry. x86-64. */
#include "program.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    PAGE = 4096,
    N_BYTES = 3 * PAGE,
};

static char *closed;

static void open_page(int number)
{
    (void)number;
    mprotect(closed, PAGE, PROT_READ | PROT_WRITE);
}

static char *block_with_closed_page(void)
{
    char *block = aligned_alloc(PAGE, N_BYTES);
    closed = block + PAGE;
    mprotect(closed, PAGE, PROT_NONE);
    return block;
}

NI static void upwards(void)
{
    char *to = block_with_closed_page();
    long n_left = N_BYTES;
    __asm__ volatile("rep stosb" : "+D"(to), "+c"(n_left) : "a"(0) : "memory");
}

NI static void downwards(void)
{
    char *from = block_with_closed_page() + N_BYTES - 8;
    char *to = from;
    long n_left = N_BYTES / 8;
    __asm__ volatile("std; rep movsq; cld" : "+S"(from), "+D"(to), "+c"(n_left) : : "memory");
}

/* NOLINTNEXTLINE(misc-no-recursion) */
NI static void descend(volatile int *word, int depth)
{
    *word = depth;
    if (!depth)
        return;
    descend(word, depth - 1);
    descend(word, depth - 1);
}

NI static void filling(void)
{
    int *word = malloc(sizeof *word);
    descend(word, 17);
    free(word);
}

int main(void)
{
    signal(SIGSEGV, open_page);
    upwards();
    downwards();
    filling();
}
