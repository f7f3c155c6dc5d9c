/* Memory of each kind, in multiples of 8 MiB. The peak lies between the marks. */
#include "livegrind.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MIB = 1 << 20,
    N_SMALL = 16 * 1024
};
static void *volatile small[N_SMALL], *volatile untouched, *volatile brief;

__attribute__((noinline)) static void reserve(void)
{
    untouched = calloc(64, MIB);
}

int main(void)
{
    for (int i = 0; i < N_SMALL; i++)
        small[i] = memset(malloc(1024), 1, 1024);
    reserve();
    LIVEGRIND_MARK("full");
    char *mapped = mmap(NULL, 24 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    brief = memset(mapped, 1, 24 * MIB);
    munmap(mapped, 24 * MIB);
    for (int i = 0; i < N_SMALL; i += 2)
        free(small[i]);
    LIVEGRIND_MARK("holes");
    if (fork())
        wait(NULL);
    return 0;
}
