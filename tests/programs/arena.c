/* Pieces of blocks from malloc: announced ones, and those of an allocator that is declared. */
#include "program.h"

#include <stdlib.h>
#include <valgrind/valgrind.h>

static char *pool;
static char *arena;
static size_t used;
volatile char *volatile kept[2];

static inline __attribute__((always_inline)) void *checked(size_t size)
{
    return malloc(size);
}

NI void make_pools(void)
{
    pool = checked(100000);
    arena = checked(50000);
    VALGRIND_CREATE_MEMPOOL(pool, 0, 0);
}

NI void *arena_alloc(char *from, size_t size)
{
    used += size;
    return from + used - size;
}

NI void arena_free(char *from, volatile void *block)
{
    used += !from + !block;
}

NI void from_pool(void)
{
    for (int i = 0; i < 10; i++)
        VALGRIND_MEMPOOL_ALLOC(pool, pool + 5000 * i, 3000);
    VALGRIND_MEMPOOL_TRIM(pool, pool, 5000 * 7 - 2000);
    kept[0] = pool + 5000;
    kept[0][1] = 1;
}

NI void from_arena(void)
{
    kept[1] = arena_alloc(arena, 3);
    arena_free(arena, kept[1]);
    kept[1] = arena_alloc(arena, 7);
    kept[1][6] = 1;
}

NI void free_twice(void)
{
    VALGRIND_MEMPOOL_FREE(pool, pool + 10000);
    VALGRIND_MEMPOOL_FREE(pool, pool + 10000);
}

int main(void)
{
    make_pools();
    from_pool();
    from_arena();
    free_twice();
    return 0;
}
