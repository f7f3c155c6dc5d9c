// Events on functions end however those are left, and are matched by their source names.
#include "program.h"

#include <csetjmp>

volatile int sink;
static std::jmp_buf escape;

NI void work()
{
    sink = sink + 1;
}

namespace job
{
template <typename Value> NI void thrown(Value value)
{
    work();
    throw value;
}

NI void jumped()
{
    work();
    std::longjmp(escape, 1);
}

NI void nested(int depth)
{
    work();
    if (depth > 1)
        nested(depth - 1);
    sink = sink + 1;
}
} // namespace job

int main()
{
    try {
        job::thrown(1);
    } catch (int) {
        work();
    }
    if (!setjmp(escape))
        job::jumped();
    work();
    job::nested(5);
    work();
    return 0;
}
