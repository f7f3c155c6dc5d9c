/* Coroutines that start with a call on their new stack, and switch with longjmp. */
#undef _FORTIFY_SOURCE
#include "program.h"
#include <setjmp.h>

#if defined(__x86_64__)
#define CALL_ON_STACK "mov %0, %%rsp; call *%1"
#elif defined(__i386__)
#define CALL_ON_STACK "mov %0, %%esp; call *%1"
#elif defined(__aarch64__)
#define CALL_ON_STACK "mov sp, %0; blr %1"
#elif defined(__arm__)
#define CALL_ON_STACK "mov sp, %0; blx %1"
#else
#define CALL_ON_STACK "mr 1, %0; mr 12, %1; mtctr 12; bctrl"
#endif

enum {
    N_WORKERS = 4,
    STACK_BYTES = 64 * 1024
};

volatile int sink;
static volatile int starting;
static jmp_buf scheduler, workers[N_WORKERS];
static _Alignas(16) char stacks[N_WORKERS][STACK_BYTES];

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

NI void worker(void)
{
    int number = starting;
    transfer(workers[number], scheduler);
    for (;;) {
        work();
        transfer(workers[number], number + 1 < N_WORKERS ? workers[number + 1] : scheduler);
    }
}

NI void start(int number)
{
    starting = number;
    if (!_setjmp(scheduler))
        __asm__ volatile(CALL_ON_STACK
                         :
                         : "r"(stacks[number] + STACK_BYTES - 256), "r"(worker)
                         : "memory");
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
