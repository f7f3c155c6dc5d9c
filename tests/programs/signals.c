/* Handlers: plain, nested, on an alternate stack inside main's frame, and left by siglongjmp. */
#include "program.h"

#include <setjmp.h>
#include <signal.h>
#include <stddef.h>

volatile int sink;
int *volatile nowhere;
static sigjmp_buf recovery;

NI void burn(void)
{
    for (int i = 0; i < 100000; i++)
        sink++;
}

NI void on_inner(int number)
{
    burn();
    sink += number;
}

NI void on_outer(int number)
{
    raise(SIGUSR2);
    sink += number;
}

NI void on_fault(int number)
{
    siglongjmp(recovery, number);
}

NI void interrupted(void)
{
    raise(SIGUSR1);
    sink++;
}

NI void fault(void)
{
    *nowhere = 1;
}

NI void recovered(void)
{
    sink++;
}

NI void try_fault(void)
{
    if (!sigsetjmp(recovery, 1))
        fault();
    recovered();
    sink++;
}

int main(void)
{
    char alternate[1 << 16];
    sigaltstack(&(stack_t){ .ss_sp = alternate, .ss_size = sizeof alternate }, NULL);
    sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_outer }, NULL);
    sigaction(SIGUSR2, &(struct sigaction){ .sa_handler = on_inner, .sa_flags = SA_ONSTACK }, NULL);
    sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = on_fault, .sa_flags = SA_ONSTACK }, NULL);
    for (int i = 0; i < 3; i++) {
        interrupted();
        try_fault();
    }
    return 0;
}
