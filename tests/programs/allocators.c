/* Every C allocator, with its failures. Each function's blocks are all live at the peak. */
#define _GNU_SOURCE
#include "program.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>

void *volatile kept[16];
volatile size_t too_much = PTRDIFF_MAX;
volatile size_t nothing;
volatile int n;

NI void plain(void)
{
    kept[n++] = malloc(1);
    kept[n++] = calloc(10, 2);
    kept[n++] = realloc(NULL, 300);
    kept[n++] = reallocarray(NULL, 1000, 4);
}

NI void aligned(void)
{
    void *block = NULL;
    if (posix_memalign(&block, 64, 1) == 0)
        kept[n++] = block;
    kept[n++] = memalign(64, 20);
    kept[n++] = aligned_alloc(4, 300);
    kept[n++] = valloc(4000);
}

NI void first_owner(void)
{
    kept[n] = malloc(50);
    kept[n + 1] = malloc(70);
}

NI void resizer(void)
{
    kept[n] = realloc(kept[n], 50000);
}

NI void fail(void)
{
    void *block = &block;
    kept[15] = malloc(too_much);
    kept[15] = calloc(too_much, too_much);
    kept[15] = realloc(kept[n + 1], too_much);
    n += posix_memalign(&block, 3, 100) == 0;
}

NI void transient(void)
{
    kept[15] = malloc(9);
    kept[15] = realloc(kept[15], nothing);
    free(kept[15]);
}

int main(void)
{
    transient();
    first_owner();
    fail();
    resizer();
    n += 2;
    plain();
    aligned();
    while (n)
        free(kept[--n]);
    return 0;
}
