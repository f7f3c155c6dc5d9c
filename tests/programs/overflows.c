/* Overflows its stack in several ways, in the main thread or in another. Each fault must be at the
 * instruction that touched the stack, with %rax as far along as %rsp. x86-64. */
#define _GNU_SOURCE
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

/* %rax follows the stack pointer. */
#define WAY(name, before, touching, after)                                                   \
    void name(void);                                                                         \
    extern char name##_touch[];                                                              \
    __asm__(".text; .type " #name ", @function;" #name ": lea " #name "(%rip), %rcx;" before \
            "; mov %rsp, %rax;" #name "_touch:" touching ";" after "; .size " #name          \
            ", . - " #name);

#define FOR_EACH_WAY(DO)                                                \
    DO(by_call, "sub $56, %rsp", "call by_call", "ud2")                 \
    DO(by_indirect_call, "sub $56, %rsp", "call *%rcx", "ud2")          \
    DO(by_push, "", "push %rcx", "jmp by_push")                         \
    DO(by_store, "sub $1000, %rsp", "mov %rcx, (%rsp)", "jmp by_store") \
    DO(by_red_zone, "sub $64, %rsp", "mov %rcx, -128(%rsp)", "jmp by_red_zone")

FOR_EACH_WAY(WAY)

static sigjmp_buf recovery;
static greg_t at_fault[NGREG];
static char *address;

static void on_fault(int signal, siginfo_t *info, void *context)
{
    memcpy(at_fault, ((ucontext_t *)context)->uc_mcontext.gregs, sizeof at_fault);
    address = info->si_addr;
    siglongjmp(recovery, signal);
}

static void overflow(const char *name, void (*way)(void), const char *touch)
{
    if (!sigsetjmp(recovery, 1))
        way();
    long lag = at_fault[REG_RAX] - at_fault[REG_RSP];
    long reach = at_fault[REG_RAX] - (greg_t)address;
    printf("%s: %d %ld %ld\n", name, at_fault[REG_RIP] == (greg_t)touch, lag, reach);
}

static void *overflow_in_each_way(void *unused)
{
    static char stack[1 << 16];
    sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof stack }, NULL);
#define RUN(name, ...) overflow(#name, name, name##_touch);
    FOR_EACH_WAY(RUN)
    return unused;
}

int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "";
    struct sigaction action = { .sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK };
    if (strcmp(how, "unhandled") != 0)
        sigaction(SIGSEGV, &action, NULL);
    puts(how);
    fflush(stdout);
    pthread_t thread;
    if (strcmp(how, "main") == 0) {
        overflow_in_each_way(NULL);
    } else if (strcmp(how, "thread") == 0) {
        pthread_create(&thread, NULL, overflow_in_each_way, NULL);
        pthread_join(thread, NULL);
    } else {
        by_call();
    }
    return 0;
}
