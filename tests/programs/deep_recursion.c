/* Recursion 100,000 deep, with an allocation at the bottom. */
#include "program.h"

#include <stdlib.h>

void *volatile kept;
volatile int sink;

NI void bottom(void)
{
    kept = malloc(77);
}

NI void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    else
        bottom();
    sink++;
}

int main(void)
{
    descend(100000);
    return 0;
}
