/* Regions in a method of a template, and in a lambda. */
#include <omp.h>
#include <vector>

namespace physics
{

template <typename T> struct Grid {
    std::vector<T> cells = std::vector<T>(4000);

    __attribute__((noinline)) void relax()
    {
#pragma omp parallel for num_threads(2) // RELAX
        for (unsigned i = 0; i < cells.size(); i++)
            for (volatile unsigned j = 0; j < (i < 2000 ? 20 : 60); j++)
                cells[i] += 1;
    }
};

} // namespace physics

int main()
{
    physics::Grid<double> grid;
    grid.relax();
    auto clear = [&] {
#pragma omp parallel for num_threads(2) // CLEAR
        for (unsigned i = 0; i < grid.cells.size(); i++)
            grid.cells[i] = i;
    };
    clear();
    return grid.cells[1] != 1;
}
