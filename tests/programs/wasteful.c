/* One function for each finding. */
#include "program.h"

#include <stdlib.h>

volatile char *volatile kept;
volatile char sink;

NI void untouched(void)
{
    kept = malloc(900000);
}

NI void unread(void)
{
    kept = malloc(800000);
    kept[799999] = 1;
    free((void *)kept);
}

NI void unused(void)
{
    kept = calloc(1, 700000);
    sink = kept[99];
    free((void *)kept);
}

NI void temporary(void)
{
    for (int i = 0; i < 500; i++) {
        kept = calloc(1, 10);
        sink = kept[9];
        free((void *)kept);
    }
}

NI void creeping(void)
{
    kept = calloc(1, 1000);
    for (int size = 1001; size <= 1020; size++) {
        kept = realloc((void *)kept, size);
        sink = kept[size - 1];
    }
}

int main(void)
{
    untouched();
    unread();
    unused();
    temporary();
    creeping();
    return 0;
}
