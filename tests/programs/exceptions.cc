/* Exceptions through cleanups and rethrows. Each catcher goes on under its own name. */
#include "program.h"

volatile int sink;

NI void released()
{
    sink++;
}
NI void noted()
{
    sink++;
}
NI void recovered()
{
    sink++;
}
NI void went_on()
{
    sink++;
}

struct resource {
    inline __attribute__((always_inline)) ~resource()
    {
        released();
    }
};

NI void thrower(int depth)
{
    resource held;
    if (depth == 0)
        throw 7;
    if (depth > 0)
        thrower(depth - 1);
    sink++;
}

NI void hop(int depth)
{
    thrower(depth);
}

NI void rethrower()
{
    try {
        hop(3);
    } catch (...) {
        noted();
        throw;
    }
}

/* Catches in the outermost of its own activations. */
NI void catcher(int depth, bool catches)
{
    if (!catches) {
        depth ? catcher(depth - 1, false) : rethrower();
        sink++;
        return;
    }
    try {
        catcher(depth, false);
    } catch (int) {
        recovered();
    }
    sink++;
}

int main()
{
    for (int i = 0; i < 5; i++) {
        catcher(2, true);
        went_on();
    }
    return 0;
}
