/* Sites whose order by accesses is the reverse of that by size. `wide` has 20,000 bytes, of which
 * byte 0 is read 10 times, byte 3,000 is read 500 times, and byte 10,000 is read 490 times. */
#include "program.h"

#include <stdlib.h>

static volatile char *volatile block;

NI static void read_often(size_t offset, int n_reads)
{
    for (int i = 0; i < n_reads; i++)
        (void)block[offset];
}

NI static void idle(void)
{
    block = malloc(900000);
    block[0] = 1;
}

NI static void wide(void)
{
    block = malloc(20000);
    read_often(0, 10);
    read_often(3000, 500);
    read_often(10000, 490);
}

NI static void busy(void)
{
    block = malloc(8);
    read_often(4, 7000);
}

int main(void)
{
    idle();
    wide();
    busy();
    return 0;
}
