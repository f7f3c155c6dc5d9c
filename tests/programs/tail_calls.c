/* Tail calls: a two-state machine that runs in constant stack, and an
 * allocation reached through a frame that a tail jump has already removed.
 * Convention: a jump to another function's entry is a call by the jumper.
 * Right answer: main->state_a 1, state_a->state_b 300000, state_b->state_a 300000,
 *   main->after 1, main->front 1, front->back 1; no main->state_b, main->back,
 *   state_a->after.  The profiler's memory must not grow with the step count.
 * Heap: peak 4000 B in 1 block, under front and under back. */
#include "program.h"
#include <stdlib.h>

volatile long sink;
void *volatile kept;
NI void state_b(long n);
NI void state_a(long n)
{
    sink++;
    if (n)
        state_b(n);
}
NI void state_b(long n)
{
    sink++;
    state_a(n - 1);
}
NI void after(void)
{
    sink++;
}
NI void back(int n)
{
    kept = malloc(n);
}
NI void front(int n)
{
    back(2 * n);
}
int main(int argc, char **argv)
{
    state_a(argc > 1 ? atol(argv[1]) : 300000);
    after();
    front(2000);
    free(kept);
    return 0;
}
