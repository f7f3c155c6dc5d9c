/* OpenMP's hand-overs and critical sections. Only `sums` is shared falsely. */
#include <omp.h>

#define LINE __attribute__((aligned(64)))

LINE volatile long sums[8], across_barriers[2][8], across_regions[2][8], across_loops[2][8];
LINE omp_lock_t guard;

__attribute__((noinline)) static void count(volatile long *counter, int turns)
{
    for (int i = 0; i < turns; i++)
        ++*counter;
}

static void hand_over(void)
{
    for (int round = 0; round < 6; round++) {
        count(across_regions[0], 1000);
#pragma omp parallel num_threads(2)
        count(across_regions[(omp_get_thread_num() + round) % 2], 1000);
    }
#pragma omp parallel num_threads(2)
    for (int round = 0; round < 6; round++) {
        count(across_barriers[(omp_get_thread_num() + round) % 2], 1000);
        count(&sums[omp_get_thread_num()], 1000);
#pragma omp barrier
#pragma omp for schedule(static)
        for (int i = 0; i < 2; i++)
            count(across_loops[(i + round) % 2], 1000);
    }
}

int main(void)
{
    hand_over();
    omp_init_lock(&guard);
#pragma omp parallel num_threads(2)
    for (int round = 0; round < 10; round++) {
        long own = 0;
#pragma omp critical
        count(&own, 1000);
#pragma omp critical(named)
        count(&own, 2000);
        omp_set_lock(&guard);
        count(&own, 3000);
        omp_unset_lock(&guard);
    }
    return 0;
}
