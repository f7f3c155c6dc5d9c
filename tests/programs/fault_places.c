/* Faults at all sorts of places in a block. Each must be reported at its own instruction, which the
 * handler then skips, and which does not count. x86-64 only. */
#define _GNU_SOURCE
#include "program.h"
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

/* The function's arguments are a bad address, and where to note the fault and what follows it.
 * It runs six instructions besides those given. */
#define CASE(name, before, faulting, after)                                          \
    void name(void *bad, greg_t places[2]);                                          \
    __asm__(".text; .type " #name ", @function;" #name ":"                           \
            "lea 1f(%rip), %rax; mov %rax, (%rsi); lea 2f(%rip), %rax;"              \
            "mov %rax, 8(%rsi); xor %edx, %edx;" before "; 1:" faulting "; 2:" after \
            "; ret; .size " #name ", . - " #name);

#define FOR_EACH_CASE(DO)                                                                        \
    DO(first_in_block, "jmp 1f; ud2", "mov (%rdi), %eax", "")                                    \
    DO(falling,                                                                                  \
       "jmp 3f; ud2; 3: mov (%rsi), %rcx; .type fallen, @function; fallen:", "mov (%rdi), %eax", \
       "")                                                                                       \
    DO(after_branch, "jnz 2f", "mov %eax, (%rdi)", "nop")                                        \
    DO(between_loads, "mov (%rsi), %rcx", "add (%rdi), %rcx", "add (%rsi), %rcx")                \
    DO(deciding, "nop", "cmpb $0, (%rdi)", "jz 3f; 3: xor %eax, %eax")                           \
    DO(calling, "nop", "call *(%rdi)", "nop")                                                    \
    DO(misaligned, "or $1, %rsi", "movaps %xmm0, (%rsi)", "nop")                                 \
    DO(aligned, "nop", "movaps %xmm0, (%rdi)", "nop")                                            \
    DO(in_helper, "nop", "fstpt (%rdi)", "fninit")                                               \
    DO(repeating, "mov $9, %ecx", "rep stosb", "")

FOR_EACH_CASE(CASE)

static greg_t places[2];
static int n_faults;

static void skip(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    greg_t *ip = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    if (*ip != places[0])
        _exit(2);
    *ip = places[1];
    n_faults++;
}

/* Valgrind grows the stack in a fault that the program never sees. */
NI void grows_stack(void)
{
    __asm__ volatile("sub $0x100000, %rsp; movq $0, (%rsp); add $0x100000, %rsp; jz 1f; 1:");
}

int main(void)
{
    struct sigaction action = { .sa_sigaction = skip, .sa_flags = SA_SIGINFO };
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
    void *unreadable = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void *past_end = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, memfd_create("", 0), 0);
    grows_stack();
    int n_calls = 0;
    for (int round = 0; round < 10; round++) {
#define RUN(name, ...) name(round % 2 ? unreadable : past_end, places), n_calls++;
        FOR_EACH_CASE(RUN)
    }
    return n_faults != n_calls;
}
