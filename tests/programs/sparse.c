/* A block of 64 GiB, of which three bytes are touched. */
#include <stddef.h>
#include <sys/mman.h>
#include <valgrind/valgrind.h>

volatile char *volatile kept;

int main(void)
{
    /* Valgrind has no room to map it all. */
    const size_t size = (size_t)64 << 30;
    const size_t mapped = (size_t)16 << 30;
    kept = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                -1, 0);
    VALGRIND_MALLOCLIKE_BLOCK(kept, size, 0, 1);
    kept[0] = 1;
    kept[mapped / 2] = 1;
    kept[mapped - 1] = 1;
    return 0;
}
