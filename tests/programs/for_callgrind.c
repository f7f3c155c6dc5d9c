/* A program that was written for Callgrind. */
#include "program.h"

#include <valgrind/callgrind.h>

volatile int sink;

NI void work(void)
{
    sink++;
}

NI void repeat(int count)
{
    while (count--)
        work();
    sink++;
}

int main(void)
{
    repeat(1);
    CALLGRIND_START_INSTRUMENTATION;
    repeat(10);
    CALLGRIND_ZERO_STATS;
    CALLGRIND_TOGGLE_COLLECT;
    repeat(100);
    CALLGRIND_TOGGLE_COLLECT;
    CALLGRIND_DUMP_STATS;
    repeat(1000);
    CALLGRIND_DUMP_STATS_AT("named");
    CALLGRIND_STOP_INSTRUMENTATION;
    repeat(10000);
    return 0;
}
