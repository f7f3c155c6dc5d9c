/* Coroutines that switch with longjmp, as QEMU's and many thread libraries' do. */
#undef _FORTIFY_SOURCE
#include "program.h"
#include <setjmp.h>
#include <ucontext.h>

enum {
    N_WORKERS = 4,
    STACK_BYTES = 64 * 1024
};

volatile int sink;
static jmp_buf scheduler, workers[N_WORKERS];
static char stacks[N_WORKERS][STACK_BYTES];

NI void work(void)
{
    sink++;
}
NI void plan(void)
{
    sink++;
}

NI void transfer(jmp_buf from, jmp_buf to)
{
    if (!_setjmp(from))
        _longjmp(to, 1);
    sink++;
}

NI void worker(int number)
{
    transfer(workers[number], scheduler);
    for (;;) {
        work();
        transfer(workers[number], number + 1 < N_WORKERS ? workers[number + 1] : scheduler);
    }
}

NI void start(int number)
{
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){ .ss_sp = stacks[number], .ss_size = STACK_BYTES };
    makecontext(&context, (void (*)(void))worker, 1, number);
    if (!_setjmp(scheduler))
        setcontext(&context);
    sink++;
}

int main(void)
{
    for (int i = 0; i < N_WORKERS; i++)
        start(i);
    for (int i = 0; i < 10; i++) {
        transfer(scheduler, workers[0]);
        plan();
    }
    return 0;
}
