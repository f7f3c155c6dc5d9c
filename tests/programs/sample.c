/* The program of tests/profiles/: something for every kind of record, and no C library to speak of.
 */
#include "livegrind.h"
#include "program.h"
#include <unistd.h>

static _Alignas(16) char arena[256];
static size_t n_used;
int total;

NI void *malloc(size_t size_bytes)
{
    n_used += size_bytes + 16;
    return arena + n_used - size_bytes;
}

NI void free(void *block)
{
    (void)block;
}

NI void e(int *numbers)
{
    for (int i = 0; i < 4; i++)
        numbers[i] = i;
}

NI void f(int depth)
{
    int *numbers = malloc(4 * sizeof *numbers);
    e(numbers);
    for (int i = 0; i < 4; i++)
        total += numbers[i];
    if (depth) {
        f(depth - 1);
        free(numbers);
    }
}

void begin(void)
{
    f(2);
    LIVEGRIND_MARK("a");
    f(0);
    _exit(0);
}
