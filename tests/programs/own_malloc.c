/* The program's own allocator, whose realloc and calloc call its malloc. */
#include "program.h"

#include <stddef.h>
#include <string.h>

static _Alignas(16) char arena[1 << 20];
static size_t used;
void *volatile kept;

NI void *malloc(size_t size)
{
    used += (size + 15) / 16 * 16;
    return arena + used - (size + 15) / 16 * 16;
}

NI void free(void *block)
{
    kept = block;
}

NI void *calloc(size_t count, size_t size)
{
    return malloc(count * size);
}

NI void *realloc(void *old, size_t size)
{
    void *block = malloc(size);
    if (old)
        memmove(block, old, size);
    free(old);
    return block;
}

NI void grow(void)
{
    kept = calloc(10, 10);
    kept = realloc(kept, 700);
}

int main(void)
{
    grow();
    free(kept);
    return 0;
}
