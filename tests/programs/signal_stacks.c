/* Handlers that nest, return and jump out, on an alternate stack in each kind of memory: below the
 * interrupted stack, inside it, and above it. */
#include "program.h"
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>

enum {
    STACK_BYTES = 256 * 1024
};
enum ending {
    RETURNS,
    JUMPS_TO_HANDLER,
    JUMPS_PAST_BOTH
};

volatile int sink;
static volatile enum ending ending;
static sigjmp_buf in_handler, outside;
static char static_stack[STACK_BYTES];

NI void handled(void)
{
    sink++;
}
NI void went_on(void)
{
    sink++;
}

NI void leave(void)
{
    if (ending != RETURNS)
        siglongjmp(ending == JUMPS_TO_HANDLER ? in_handler : outside, 1);
}

NI void on_inner(int number)
{
    leave();
    sink += number;
}

NI void on_outer(int number)
{
    if (!sigsetjmp(in_handler, 1))
        raise(SIGUSR2);
    handled();
    sink += number;
}

NI void victim(void)
{
    raise(SIGUSR1);
    sink++;
}

NI void *try_stack(void *memory)
{
    sigaltstack(&(stack_t){ .ss_sp = memory, .ss_size = STACK_BYTES }, NULL);
    for (ending = RETURNS; ending <= JUMPS_PAST_BOTH; ending++) {
        if (!sigsetjmp(outside, 1))
            victim();
        went_on();
    }
    sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, NULL);
    return NULL;
}

int main(void)
{
    sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_outer, .sa_flags = SA_ONSTACK }, NULL);
    sigaction(SIGUSR2, &(struct sigaction){ .sa_handler = on_inner, .sa_flags = SA_ONSTACK }, NULL);
    char own_stack[STACK_BYTES];
    char *heap_stack = malloc(STACK_BYTES);
    try_stack(static_stack);
    try_stack(heap_stack);
    try_stack(own_stack);
    pthread_t thread;
    pthread_create(&thread, NULL, try_stack, own_stack);
    pthread_join(thread, NULL);
    free(heap_stack);
    return 0;
}
