/* Loops of every make that never call or enter the kernel. A timer's handler, or another thread,
 * must get its turn in each, and then ends it by setting `is_over`. x86-64. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <ucontext.h>

/* %r8 and %r9 count in step, and the carry stays set; so a handler can check
 * its context. */
#define LOOP(name, before, closing)                                                               \
    void name(void);                                                                              \
    extern char name##_start[], name##_end[];                                                     \
    __asm__(".text; .type " #name ", @function;" #name ": xor %r8d, %r8d; xor %r9d, %r9d;" before \
            "; stc; " #name "_start: movl $1, is_inside(%rip);"                                   \
            "1:" closing "; " #name "_end: 2: ret; .size " #name ", . - " #name);
#define STEP "lea 1(%r8), %r8; lea 1(%r9), %r9; mov is_over(%rip), %ecx;"

#define FOR_EACH_LOOP(DO)                                                          \
    DO(by_branch, "", STEP "dec %ecx; jnz 1b")                                     \
    DO(by_jump, "", STEP "dec %ecx; jz 2f; jmp 1b")                                \
    DO(by_two_blocks, "", "jmp 4f; 3: dec %ecx; jnz 1b; jmp 2f; 4:" STEP "jmp 3b") \
    DO(by_register, "lea 1f(%rip), %rax", STEP "dec %ecx; jz 2f; jmp *%rax")       \
    DO(by_return, "lea 1f(%rip), %rax", STEP "dec %ecx; jz 2f; push %rax; ret")    \
    DO(by_loop, "", STEP "jrcxz 3f; jmp 2f; 3: loop 1b")                           \
    DO(with_x87, "", STEP "fld1; fstp %st(0); dec %ecx; jnz 1b")                   \
    DO(with_rep, "", "lea buffer(%rip), %rdi; mov $65536, %ecx; rep stosb;" STEP "dec %ecx; jnz 1b")

#define FOR_EACH_ENDLESS_LOOP(DO)     \
    DO(jump_to_itself, "", "jmp 1b")  \
    DO(branch_to_itself, "", "jc 1b") \
    DO(register_to_itself, "lea 1f(%rip), %rax", "jmp *%rax")

FOR_EACH_LOOP(LOOP)
FOR_EACH_ENDLESS_LOOP(LOOP)

char buffer[65536];
volatile int is_inside, is_over;
static const char *start, *end;
static volatile int n_interruptions, n_wrong;

static void on_timer(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    greg_t *saved = ((ucontext_t *)context)->uc_mcontext.gregs;
    const char *at = (const char *)saved[REG_RIP];
    if (at < start || at >= end) {
        n_wrong += is_inside && !is_over && at != end;
        return;
    }
    n_wrong += !(saved[REG_EFL] & 1) || (unsigned long)(saved[REG_R8] - saved[REG_R9]) > 1;
    if (++n_interruptions < 5)
        return;
    /* A loop that is still running by now has no way out. */
    if (n_interruptions >= 10 && !saved[REG_R8])
        saved[REG_RIP] = (greg_t)end;
    is_over = 1;
}

static void *end_loops(void *unused)
{
    for (;;) {
        if (is_inside)
            is_inside = 0, is_over = 1;
    }
    return unused;
}

static void run(const char *name, void (*loop)(void), const char *first, const char *last)
{
    is_inside = is_over = n_interruptions = 0;
    start = first, end = last;
    loop();
    printf("%s: %d wrong\n", name, n_wrong);
}

int main(int argc, char **argv)
{
#define RUN(name, ...) run(#name, name, name##_start, name##_end);
    pthread_t thread;
    if (argc > 1 && strcmp(argv[1], "threads") == 0) {
        pthread_create(&thread, NULL, end_loops, NULL);
    } else {
        struct sigaction action = { .sa_sigaction = on_timer, .sa_flags = SA_SIGINFO | SA_RESTART };
        /* Valgrind never blocks the signals of faults, so these arrive at any instruction. */
        int number = argc > 1 && strcmp(argv[1], "sent_faults") == 0 ? SIGSEGV : SIGALRM;
        sigaction(number, &action, NULL);
        timer_t timer;
        /* It takes a signal from timer 0 for one that has lost its details. */
        for (int i = 0; i < 2; i++)
            timer_create(CLOCK_MONOTONIC, &(struct sigevent){ .sigev_signo = number }, &timer);
        timer_settime(timer, 0, &(struct itimerspec){ { 0, 2000000 }, { 0, 2000000 } }, NULL);
        FOR_EACH_ENDLESS_LOOP(RUN)
    }
    FOR_EACH_LOOP(RUN)
    return n_wrong != 0;
}
