/* Teams that run one body at once and share no variable, a region in itself, recursive tasks, and
 * an exit inside a region. */
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>

__attribute__((noinline)) static void spin(int units)
{
    for (volatile int i = 0; i < 20000 * units; i++)
        ;
}

static void *serve(void *unused)
{
    for (int run = 0; run < 3; run++) {
#pragma omp parallel num_threads(3) // RIVALS
        spin(5 * (omp_get_thread_num() + 1));
    }
    return unused;
}

/* 2 + 4 + 8 units. */
static void descend(int depth)
{
    if (!depth)
        return;
#pragma omp parallel for num_threads(2) // RECURSIVE
    for (int i = 0; i < 2; i++) {
        spin(1);
        descend(depth - 1);
    }
}

static void split(int depth)
{
    for (int i = 0; depth && i < 2; i++) {
#pragma omp task
        split(depth - 1);
    }
#pragma omp taskwait
    spin(!depth);
}

int main(void)
{
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, serve, NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    descend(3);
#pragma omp parallel num_threads(4) // TREE
#pragma omp single
    split(5);
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(3) // AROUND
    for (int run = 0; run < 2; run++) {
#pragma omp parallel num_threads(3) // WITHIN
        spin(5 * (omp_get_thread_num() + 1));
    }
#pragma omp parallel num_threads(2) // LAST
    {
        spin(1);
#pragma omp barrier
#pragma omp master
        {
            spin(2);
            exit(0);
        }
#pragma omp barrier
    }
}
