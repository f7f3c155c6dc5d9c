/* Rank N calls step 200 * (N + 1) times before each of two reductions, so all wait for the last.
 * Rank 0 alone has a little to write. With OpenMP, the calls are shared by two threads, and one of
 * those also waits for the other ranks inside a region. */
#include "program.h"

#include <livegrind.h>
#include <mpi.h>

NI void step(void)
{
    for (volatile int i = 0; i < 5000; i++)
        ;
}

NI void write_log(void)
{
    for (volatile int i = 0; i < 50000; i++)
        ;
}

NI void add(void *in, void *out, int *count, MPI_Datatype *type)
{
    for (volatile int i = 0; i < 10000; i++)
        ;
    *(int *)out += *count && type ? *(int *)in : 0;
}

NI void solve(int share)
{
#pragma omp parallel num_threads(2) // SOLVE
    {
#pragma omp for nowait
        for (int i = 0; i < 200 * share; i++)
            step();
#pragma omp master
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    int rank = 0;
    int sum = 0;
    MPI_Op operation = MPI_OP_NULL;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){ 0 });
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Op_create(add, 1, &operation);
    LIVEGRIND_MARK("ready");
    for (int round = 0; round < 2; round++) {
        solve(rank + 1);
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, operation, MPI_COMM_WORLD);
    }
    LIVEGRIND_MARK("solved");
    if (!rank)
        write_log();
    return MPI_Finalize();
}
