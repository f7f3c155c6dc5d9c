/* For Callgrind's options that name functions. */

#include <valgrind/callgrind.h>

static volatile int sink;

namespace jobs
{
__attribute__((noipa)) void leaf()
{
    sink = 1;
}

__attribute__((noipa)) void work(int depth)
{
    if (depth)
        work(depth - 1);
    leaf();
    sink = 2;
}
} // namespace jobs

int main()
{
    jobs::leaf();
    jobs::work(2);
    CALLGRIND_START_INSTRUMENTATION;
    jobs::leaf();
    jobs::work(0);
    jobs::leaf();
    return 0;
}
