/* Calls through pointers and ifuncs name the function that ran, also with retpolines. */
#include "program.h"

volatile int sink;

NI int even(int x)
{
    return x + sink;
}
NI int odd(int x)
{
    return x - sink;
}
NI int chosen(int x)
{
    return x * sink;
}

static int (*volatile table[])(int) = { even, odd };

int (*choose(void))(int)
{
    return chosen;
}
int dispatched(int x) __attribute__((ifunc("choose")));

NI void by_pointer(int x)
{
    sink = table[x % 2](x);
}
NI int by_tail_pointer(int x)
{
    return table[x % 2](x);
}
NI void by_ifunc(int x)
{
    sink = dispatched(x);
}
NI int by_tail_ifunc(int x)
{
    return dispatched(x);
}

int main(void)
{
    for (int i = 0; i < 7; i++) {
        by_pointer(i);
        sink = by_tail_pointer(i);
        by_ifunc(i);
        sink = by_tail_ifunc(i);
    }
    return 0;
}
