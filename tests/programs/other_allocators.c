/* Entry points that only one allocator has; the build names them. */
#include "program.h"

#include <stddef.h>

#ifndef SECOND
#define SECOND 0
#endif

void *GET(size_t size, size_t alignment_or_flags);
void PUT(void *block, size_t size_or_flags);
void *volatile kept;

NI void grab(void)
{
    kept = GET(64, SECOND);
    PUT(kept, SECOND);
}

int main(void)
{
    grab();
    return 0;
}
