/* Parallel regions of four threads, whose work is a known number of units. The argument names one.
 */
#include <livegrind.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#define NI __attribute__((noinline))

static void *volatile blocks[4];

NI static void spin(int units)
{
    for (volatile int i = 0; i < 20000 * units; i++)
        ;
}

NI static void apple(int units)
{
    spin(units);
    __asm__ volatile("");
}

NI static void pear(int units)
{
    spin(units + 0 * omp_get_thread_num());
    __asm__ volatile("");
}

/* 1, 2, 3 and 4 units; and the reverse after a barrier. */
NI static void phases(void)
{
#pragma omp parallel num_threads(4) // PHASES
    {
        spin(omp_get_thread_num() + 1);
#pragma omp barrier
        spin(4 - omp_get_thread_num());
    }
}

NI static void loops(void)
{
    /* Thread 3 has 7 and 8 of the 36 units. */
#pragma omp parallel for num_threads(4) schedule(static) // STATIC
    for (int i = 1; i <= 8; i++)
        spin(i);
#pragma omp parallel for num_threads(4) schedule(dynamic) // FINE
    for (int i = 0; i < 1000; i++)
        for (volatile int j = 0; j < i; j++)
            ;
            /* One thread has two of the five. */
#pragma omp parallel for num_threads(4) schedule(dynamic) // COARSE
    for (int i = 0; i < 5; i++)
        spin(2);
#pragma omp parallel for num_threads(4) schedule(runtime) // RUNTIME
    for (int i = 0; i < 40; i++)
        spin(i % 4 ? 0 : 1);
#pragma omp parallel sections num_threads(4) // SECTIONS
    {
#pragma omp section
        spin(3);
#pragma omp section
        spin(1);
    }
}

NI static void tasks(void)
{
#pragma omp parallel num_threads(4) // TASKS
#pragma omp single
    for (int i = 0; i < 40; i++) {
#pragma omp task // TASK
        spin(1);
    }
}

NI static void turns(void)
{
    int sum = 0;
#pragma omp parallel num_threads(4) reduction(+ : sum) // CRITICAL
    {
#pragma omp critical
        spin(10);
        sum++;
    }
    if (sum != 4)
        abort();
}

NI static void nested(int is_parallel)
{
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2) // OUTER
    {
        int outer = omp_get_thread_num();
#pragma omp parallel num_threads(2) // INNER
        spin((outer + 1) * (2 * omp_get_thread_num() + 1));
    }
#pragma omp parallel num_threads(4) if (is_parallel) // ALONE
    spin(2);
}

NI static void each(void (*function)(int), int units)
{
#pragma omp parallel num_threads(4) // EACH
    {
        function(units);
        blocks[omp_get_thread_num()] = malloc(1000);
    }
    __asm__ volatile("");
}

NI static void small(void)
{
    each(apple, 1);
    __asm__ volatile("");
}

NI static void large(void)
{
    each(pear, 9);
    __asm__ volatile("");
}

/* A fifth of the work is serial. */
NI static void stages(void)
{
    spin(100);
    LIVEGRIND_MARK("even");
    for (int step = 1; step <= 4; step++) {
        if (step == 3)
            LIVEGRIND_MARK("uneven");
#pragma omp parallel num_threads(4) // STAGES
        spin(step < 3 ? 25 : 10 * (omp_get_thread_num() + 1));
    }
}

/* Chunks and critical sections of a few instructions. */
NI static void crumbs(void)
{
    static volatile int sum;
#pragma omp parallel for num_threads(4) schedule(dynamic) // CRUMBS
    for (int i = 0; i < 50000; i++) {
#pragma omp critical
        sum++;
        if (i == 49000)
            spin(20);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "stages") == 0) {
        stages();
        return 0;
    }
    if (argc > 1 && strcmp(argv[1], "crumbs") == 0) {
        crumbs();
        return 0;
    }
    phases();
    loops();
    tasks();
    turns();
    nested(argc > 2);
    small();
    large();
    return 0;
}
