/* Rank N calls step 100 * (N + 1) times, and holds N + 1 MB meanwhile. */
#include "program.h"

#include <livegrind.h>
#include <mpi.h>
#include <stdlib.h>

volatile int sink;
void *volatile field;

NI void step(void)
{
    for (int i = 0; i < 1000; i++)
        sink++;
}

NI void solve(int share)
{
    field = malloc((size_t)share * 1000000);
    for (int i = 0; i < 100 * share; i++)
        step();
    free(field);
}

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    LIVEGRIND_MARK("ready");
    solve(rank + 1);
    LIVEGRIND_MARK("solved");
    return MPI_Finalize();
}
