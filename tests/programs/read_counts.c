/* How many times was a site's memory accessed, and not only how many bytes?
 * Right answer for make_table: 3 blocks, 12000 reads of 66000 bytes in all, and 3000 writes
 * of 24000 bytes. What calloc and free do to a block is the allocator's, and is not counted. */
#include "program.h"
#include <stdlib.h>

struct entry {
    long state;
    int hash;
    short tag;
};
volatile long sink;

NI volatile struct entry *make_table(void)
{
    void *volatile table = calloc(1000, sizeof(struct entry));
    return table;
}

int main(void)
{
    for (int round = 0; round < 3; round++) {
        volatile struct entry *table = make_table();
        for (int i = 0; i < 1000; i++) {
            table[i].state = i;
            sink += table[i].state;
            sink += table[i].state;
            sink += table[i].hash;
            sink += table[i].tag;
        }
        free((void *)table);
    }
    return 0;
}
