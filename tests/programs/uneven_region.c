/* The threads' work is as 1:2:3:4, so the most is 1.6 times the mean. In the second region another
 * thread is the slow one in each run: the totals are even, and yet each run has the same imbalance.
 */
#include <omp.h>

__attribute__((noinline)) static void spin(int turns)
{
    for (volatile int i = 0; i < turns; i++)
        ;
}

int main(void)
{
#pragma omp parallel num_threads(4) // FIXED
    spin(200000 * (omp_get_thread_num() + 1));
    for (int run = 0; run < 4; run++) {
#pragma omp parallel num_threads(4) // TURNS
        spin(200000 * ((omp_get_thread_num() + run) % 4 + 1));
    }
    return 0;
}
