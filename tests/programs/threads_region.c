/* A measured region hands its work to threads.
 * Right answer: main->warm_up 1, warm_up->step 500, main->region 1, region->step 10,
 *   worker->step 3000; no region->worker or main->worker edge.
 * Collection limited to "while region is active" should see 3010 calls of step. */
#include "program.h"
#include <pthread.h>
#include <sched.h>

static __thread volatile int sink;
NI void step(void)
{
    sink++;
}
NI void *worker(void *arg)
{
    for (int i = 0; i < 1000; i++) {
        step();
        if (i % 100 == 0)
            sched_yield();
    }
    return arg;
}
NI void warm_up(void)
{
    for (int i = 0; i < 500; i++)
        step();
}
NI void region(void)
{
    pthread_t t[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&t[i], 0, worker, 0);
    for (int i = 0; i < 10; i++)
        step();
    for (int i = 0; i < 3; i++)
        pthread_join(t[i], 0);
}
int main(void)
{
    warm_up();
    region();
    return 0;
}
