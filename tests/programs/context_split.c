/* Two callers share a long helper chain; one of them causes nearly all the cost.
 * Right answer: cheap->relay 1, costly->relay 1, relay->relay 80, relay->job 2,
 *   job->unit 1001, of which exactly 1 is under cheap and 1000 under costly.
 * Heap: peak 100100 B in 1001 blocks: cheap 100 B, costly 100000 B, and all of
 *   it under the always-inlined grab.  The owners sit 43 frames above malloc. */
#include "program.h"
#include <stdlib.h>

void *volatile kept[1001];
volatile int n_kept, sink;
static inline __attribute__((always_inline)) void grab(void)
{
    void *p = malloc(100);
    kept[n_kept++] = p;
}
NI void unit(void)
{
    grab();
    sink++;
}
NI void job(int n)
{
    while (n--)
        unit();
}
NI void relay(int depth, int n)
{
    if (depth)
        relay(depth - 1, n);
    else
        job(n);
    sink++;
}
NI void cheap(void)
{
    relay(40, 1);
    sink++;
}
NI void costly(void)
{
    relay(40, 1000);
    sink++;
}
int main(void)
{
    cheap();
    costly();
    for (int i = 0; i < 1001; i++)
        free(kept[i]);
    return 0;
}
