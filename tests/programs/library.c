/* A shared library. Once it is stripped, hidden_work has no name. */
#include "program.h"

#include <stdlib.h>

volatile int library_sink;

static NI void hidden_work(void)
{
    for (int i = 0; i < 1000; i++)
        library_sink++;
}

NI void *library_grab(size_t size)
{
    hidden_work();
    return malloc(size);
}
