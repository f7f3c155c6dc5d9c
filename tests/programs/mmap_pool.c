/* Pools carved from mmap, described with the two standard Valgrind annotations.
 * Right answer: peak 51000 B: via_mempool 30000 B in 10 blocks, via_malloclike
 *   20000 B in 10 blocks, via_malloc 1000 B.  The 1 MiB mapping is not heap. */
#include "program.h"
#include <stdlib.h>
#include <sys/mman.h>
#include <valgrind/valgrind.h>

static char *region;
void *volatile kept;
NI void via_mempool(int i)
{
    VALGRIND_MEMPOOL_ALLOC(region, region + 4096 * i, 3000);
}
NI void via_malloclike(int i)
{
    VALGRIND_MALLOCLIKE_BLOCK(region + 4096 * (100 + i), 2000, 0, 0);
}
NI void via_malloc(void)
{
    kept = malloc(1000);
}
int main(void)
{
    region = mmap(0, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    VALGRIND_CREATE_MEMPOOL(region, 0, 0);
    for (int i = 0; i < 10; i++) {
        via_mempool(i);
        via_malloclike(i);
    }
    via_malloc();
    free(kept);
    for (int i = 0; i < 10; i++)
        VALGRIND_FREELIKE_BLOCK(region + 4096 * (100 + i), 0);
    VALGRIND_DESTROY_MEMPOOL(region);
    return munmap(region, 1 << 20);
}
