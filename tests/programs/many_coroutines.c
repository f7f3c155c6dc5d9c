/* Thousands of coroutines, each resumed by three threads in turn. */
#include "program.h"
#include <pthread.h>
#include <stdlib.h>
#include <ucontext.h>

enum {
    N_COROUTINES = 3000,
    STACK_BYTES = 16 * 1024,
    N_THREADS = 3
};

volatile int sink;
static ucontext_t scheduler, *coroutines, *current;

NI void step(void)
{
    sink++;
}

NI void yield(void)
{
    swapcontext(current, &scheduler);
    sink++;
}

NI void nested(void)
{
    yield();
    step();
    sink++;
}

NI void body(void)
{
    step();
    yield();
    nested();
    sink++;
}

NI void resume(ucontext_t *coroutine)
{
    current = coroutine;
    swapcontext(&scheduler, coroutine);
    sink++;
}

NI void *resume_all(void *unused)
{
    for (int i = 0; i < N_COROUTINES; i++)
        resume(&coroutines[i * 7 % N_COROUTINES]);
    return unused;
}

NI void create(ucontext_t *coroutine)
{
    getcontext(coroutine);
    coroutine->uc_stack = (stack_t){ .ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES };
    coroutine->uc_link = &scheduler;
    makecontext(coroutine, body, 0);
}

int main(void)
{
    coroutines = calloc(N_COROUTINES, sizeof *coroutines);
    for (int i = 0; i < N_COROUTINES; i++)
        create(&coroutines[i]);
    for (int i = 0; i < N_THREADS; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, resume_all, NULL);
        pthread_join(thread, NULL);
    }
    return 0;
}
