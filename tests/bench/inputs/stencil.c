/* OpenMP at several grains. The argument is `loops`, `steps`, `chunks`, `crumbs` or `tasks`. */
#include <stdio.h>
#include <string.h>

enum {
    SIDE = 512
};

static double grids[2][SIDE][SIDE];

static void relax_row(int from, int row, int width)
{
    for (int x = 1; x < width - 1; x++)
        grids[!from][row][x] = (grids[from][row - 1][x] + grids[from][row + 1][x] +
                                grids[from][row][x - 1] + grids[from][row][x + 1] + 1) /
                               4;
}

static long count_leaves(int depth, int row)
{
    long left = 0;
    long right = 0;
    if (!depth) {
        relax_row(0, row % (SIDE - 2) + 1, SIDE);
        return 1;
    }
#pragma omp task shared(left)
    left = count_leaves(depth - 1, 2 * row);
#pragma omp task shared(right)
    right = count_leaves(depth - 1, 2 * row + 1);
#pragma omp taskwait
    return left + right;
}

int main(int argc, char **argv)
{
    const char *kind = argc > 1 ? argv[1] : "loops";
    /* A chunk costs Debian's libomp a hundred times what it does libgomp. */
#ifdef __clang__
    int n_crumb_sweeps = 1;
#else
    int n_crumb_sweeps = 100;
#endif
    /* A region for each sweep: of the whole grid, and of a few rows. */
    int n_rows = strcmp(kind, "steps") == 0 ? 10 : SIDE;
    int n_sweeps = strcmp(kind, "loops") == 0 ? 2000 : n_rows < SIDE ? 20000 : 0;
    for (int sweep = 0; sweep < n_sweeps; sweep++) {
#pragma omp parallel for num_threads(4)
        for (int row = 1; row < n_rows - 1; row++)
            relax_row(sweep % 2, row, SIDE);
    }
    for (int sweep = 0; strcmp(kind, "chunks") == 0 && sweep < 2000; sweep++) {
#pragma omp parallel for num_threads(4) schedule(dynamic)
        for (int row = 1; row < SIDE - 1; row++)
            relax_row(sweep % 2, row, SIDE);
    }
    for (int sweep = 0; strcmp(kind, "crumbs") == 0 && sweep < n_crumb_sweeps; sweep++) {
#pragma omp parallel for num_threads(4) schedule(dynamic)
        for (int cell = 0; cell < SIDE * SIDE; cell++)
            grids[0][cell / SIDE][cell % SIDE] += 1;
    }
    if (strcmp(kind, "tasks") == 0) {
#pragma omp parallel num_threads(4)
#pragma omp single
        count_leaves(19, 0);
    }
    printf("%f\n", grids[0][2][2]);
    return 0;
}
