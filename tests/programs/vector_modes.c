/* The modes and the flags of MXCSR: that arithmetic heeds them, and that they last. x86-64. */
#define _GNU_SOURCE
#include "program.h"
#include <fenv.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>
#include <x86intrin.h>

enum {
    USUAL = 0x1f80,
    ROUNDING_SHIFT = 13,
    READS_DENORMALS_AS_ZERO = 0x40,
    FLUSHES_TO_ZERO = 0x8000,
    MASKS_DIVISION = 0x200,
    DIRECTION_FLAG = 0x400,
};

static volatile double zero = 0, one = 1, three = 3, tiny = 1e-308, denormal = 1e-320, result;

static void compute(unsigned modes)
{
    _mm_setcsr(modes);
    volatile double results[] = { one / three, -one / three, tiny / 1e6, denormal * 1e30,
                                  _mm_cvtsd_si32(_mm_set_sd(one / three + 2)) };
    _mm_setcsr(USUAL);
    printf("%a %a %a %a %a\n", results[0], results[1], results[2], results[3], results[4]);
}

static void rounding(void)
{
    for (unsigned mode = 0; mode < 4; mode++)
        compute(USUAL | mode << ROUNDING_SHIFT);
}

static void denormals(void)
{
    compute(USUAL | READS_DENORMALS_AS_ZERO);
    compute(USUAL | FLUSHES_TO_ZERO);
}

static void sticky_flags(void)
{
    result = one / zero;
    printf("%x\n", _mm_getcsr());
    result = zero / zero;
    printf("%x\n", _mm_getcsr());
    _mm_setcsr(USUAL);
    printf("%x\n", _mm_getcsr());
}

static void change_modes(int signal)
{
    _mm_setcsr(USUAL | (signal & 3) << ROUNDING_SHIFT);
}

static void *in_thread(void *inherited)
{
    *(unsigned *)inherited = _mm_getcsr();
    change_modes(1);
    return NULL;
}

/* Through all that an engine may leave to Valgrind. Lazy binding saves and restores them too. */
static void keep(unsigned modes)
{
    unsigned seen[5];
    signal(SIGUSR1, change_modes);
    _mm_setcsr(modes);
    getppid();
    seen[0] = _mm_getcsr();
    __asm__ volatile("fld1; fstp %st(0)");
    seen[1] = _mm_getcsr();
    raise(SIGUSR1);
    seen[2] = _mm_getcsr();
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, &seen[3]);
    pthread_join(thread, NULL);
    seen[4] = _mm_getcsr();
    _mm_setcsr(USUAL);
    for (int i = 0; i < 5; i++)
        printf("%x\n", seen[i]);
}

static void rounding_kept(void)
{
    keep(USUAL | 3 << ROUNDING_SHIFT);
}

static void kept(void)
{
    keep(USUAL | FLUSHES_TO_ZERO | READS_DENORMALS_AS_ZERO | 1);
}

/* The C library handles MXCSR and the x87's state in one block. */
static void environment(void)
{
    fenv_t saved;
    _mm_setcsr(USUAL | FLUSHES_TO_ZERO);
    result = one / zero;
    printf("%x\n", fetestexcept(FE_ALL_EXCEPT));
    feholdexcept(&saved);
    printf("%x\n", fetestexcept(FE_ALL_EXCEPT));
    fesetenv(FE_DFL_ENV);
    printf("%x\n", _mm_getcsr());
    fesetenv(&saved);
    printf("%x\n", _mm_getcsr());
}

static volatile unsigned long in_handler[3];

static void note_modes(int signal)
{
    (void)signal;
    in_handler[0] = __readeflags() & DIRECTION_FLAG;
    __asm__ volatile("cld");
    in_handler[1] = _mm_getcsr();
    in_handler[2] = fegetround();
}

static void handler(void)
{
    signal(SIGTRAP, note_modes);
    fesetround(FE_UPWARD);
    _mm_setcsr(_mm_getcsr() | FLUSHES_TO_ZERO);
    __asm__ volatile("std; int3; cld");
    printf("%lx %lx %lx %x %x\n", in_handler[0], in_handler[1], in_handler[2], _mm_getcsr(),
           fegetround());
}

static sigjmp_buf recovery;
extern char division[];

static void on_trap(int signal, siginfo_t *info, void *context)
{
    greg_t at = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    printf("%d %d %d\n", info->si_code, at == (greg_t)division, info->si_addr == division);
    siglongjmp(recovery, signal);
}

NI static void traps(void)
{
    sigaction(SIGFPE, &(struct sigaction){ .sa_sigaction = on_trap, .sa_flags = SA_SIGINFO }, NULL);
    if (sigsetjmp(recovery, 1) == 0) {
        double quotient = one;
        _mm_setcsr(USUAL & ~MASKS_DIVISION);
        __asm__ volatile("division: divsd %1, %0" : "+x"(quotient) : "x"(zero));
    }
    /* The kernel gives a handler the usual modes, and this one did not return. */
    printf("%x\n", _mm_getcsr());
}

int main(int argc, char **argv)
{
#define RUN(name)                                \
    if (argc > 1 && strcmp(argv[1], #name) == 0) \
    name()
    RUN(rounding);
    RUN(denormals);
    RUN(sticky_flags);
    RUN(rounding_kept);
    RUN(kept);
    RUN(environment);
    RUN(handler);
    RUN(traps);
    return 0;
}
