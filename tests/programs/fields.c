/* Arrays of a struct, far longer than the part of a block that is counted by offset. */
#include "program.h"

#include <stdlib.h>

struct node {
    char tag;
    long key;
    struct {
        int written;
        int idle;
    } extra;
};

volatile long sink;

NI void use(volatile struct node *nodes)
{
    for (int i = 0; i < 100000; i++) {
        nodes[i].key = i;
        nodes[i].extra.written = i;
        sink = nodes[i].key + nodes[i].key + nodes[i].tag;
    }
    free((void *)nodes);
}

NI void by_calloc(void)
{
    use(calloc(100000, sizeof(struct node)));
}

NI void by_malloc(void)
{
    use(malloc(100000 * sizeof(struct node)));
}

int main(void)
{
    by_calloc();
    by_malloc();
    return 0;
}
