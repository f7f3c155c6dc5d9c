/* livegrind.h, from C and C++. The argument is how many tiny events to add at the end. */
#include "program.h"

#include <livegrind.h>
#include <pthread.h>
#include <stdlib.h>

void *volatile kept;
static __thread volatile int sink;

NI void work(int n_calls)
{
    if (n_calls > 1)
        work(n_calls - 1);
    sink = sink + 1;
}

NI void recur(int depth)
{
    LIVEGRIND_EVENT_BEGIN("again");
    work(1);
    if (depth > 1)
        recur(depth - 1);
    LIVEGRIND_EVENT_END("again");
}

NI void *helper(void *unused)
{
    work(100);
    LIVEGRIND_EVENT_BEGIN("never ended");
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    LIVEGRIND_MARK("begin");
    LIVEGRIND_EVENT_BEGIN("first");
    work(1);
    kept = malloc(123);
    LIVEGRIND_EVENT_BEGIN("overlapping");
    work(2);
    pthread_create(&thread, NULL, helper, NULL);
    pthread_join(thread, NULL);
    LIVEGRIND_EVENT_END("first");
    work(4);
    LIVEGRIND_EVENT_END("overlapping");
    LIVEGRIND_EVENT_END("stray");
    recur(3);

    LIVEGRIND_COLLECT_OFF();
    work(1000);
    LIVEGRIND_COLLECT_ON();
    LIVEGRIND_MARK("a..b");
    for (long i = argc > 1 ? strtol(argv[1], NULL, 10) : 0; i > 0; i--) {
        LIVEGRIND_EVENT_BEGIN("tiny");
        work(1);
        LIVEGRIND_EVENT_END("tiny");
    }
    return 0;
}
