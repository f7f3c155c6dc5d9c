/* Requests whose costs are known. Number 700 misses the cache, and is the slowest by far.
 * Usage: slow_request [threads|fork] */
#include "livegrind.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    N_REQUESTS = 1000,
    SLOW = 700,
    N_QUERIES = 30,
    KEPT_BYTES = 5000,
    REPLY_BYTES = 100,
};

static _Thread_local volatile unsigned sink;
static void *volatile cache;

static void spin(int n_turns)
{
    for (int i = 0; i < n_turns; i++)
        sink += i; // spin
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void parse(int depth)
{
    if (depth)
        parse(depth - 1);
    spin(3);
}

static void query(int size)
{
    free(malloc(64));
    spin(size);
}

static void refill(void)
{
    cache = malloc(KEPT_BYTES);
    for (int i = 0; i < N_QUERIES; i++)
        query(500 + i); // refill
}

static void *handle(int number)
{
    parse(2);
    query(number);
    if (number == SLOW)
        refill();
    return malloc(REPLY_BYTES);
}

static void *serve(void *n_requests)
{
    for (int i = 0; i < *(int *)n_requests; i++) {
        if (i == N_REQUESTS - 100)
            LIVEGRIND_MARK("late");
        free(handle(i));
    }
    return NULL;
}

int main(int n_arguments, char **arguments)
{
    int all = N_REQUESTS;
    int few = SLOW / 2;
    pthread_t thread = 0;
    bool has_threads = n_arguments > 1 && *arguments[1] == 't';
    if (n_arguments > 1 && !has_threads && fork()) {
        serve(&few);
        return wait(NULL) < 0;
    }
    if (has_threads)
        pthread_create(&thread, NULL, serve, &few);
    LIVEGRIND_EVENT_BEGIN("batch");
    serve(&all);
    LIVEGRIND_EVENT_END("batch");
    return has_threads && pthread_join(thread, NULL);
}
