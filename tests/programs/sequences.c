/* Runs the machine code that tests/system/random_code.py wrote, from random states, and prints for
 * each sequence a digest of every register, of its memory, and of the contexts of its faults.
 * With `signals` or `threads`, it does so again until it has often been disturbed. x86-64. */
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    DATA_BYTES = 512,
    STACK_BYTES = 2048,
    N_ROUNDS = 12,
    N_DISTURBANCES = 40,
    /* The arithmetic ones, and the direction. */
    FLAGS = 0xcd5,
};

/* In the order of a signal's context, whose %rsp is last. */
#define REGISTERS "r8,r9,r10,r11,r12,r13,r14,r15,rdi,rsi,rbp,rbx,rdx,rax,rcx"
#define LOW_VECTORS "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15"
#define EACH(list, step, code) "at = 0\n.irp n, " list "\n" code "\nat = at + " #step "\n.endr\n"

#ifdef WITH_AVX512
#define EACH_VECTOR(code) \
    EACH(LOW_VECTORS ",16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31", 64, code)
#define EACH_MASK(code) EACH("0,1,2,3,4,5,6,7", 8, code)
#define LOAD_VECTORS(from)                                \
    EACH_VECTOR("vmovdqu64 " from " + at(%rip), %zmm\\n") \
    EACH_MASK("kmovq " from " + 2048 + at(%rip), %k\\n")
#define STORE_VECTORS                                    \
    EACH_VECTOR("vmovdqu64 %zmm\\n, vectors + at(%rip)") \
    EACH_MASK("kmovq %k\\n, vectors + 2048 + at(%rip)")
uint64_t vectors[32 * 8 + 8];
#else
#define LOAD_VECTORS(from) EACH(LOW_VECTORS, 32, "vmovdqu " from " + at(%rip), %ymm\\n")
#define STORE_VECTORS EACH(LOW_VECTORS, 32, "vmovdqu %ymm\\n, vectors + at(%rip)")
uint64_t vectors[16 * 4];
#endif

struct sequence {
    const char *name;
    void (*code)(void);
};

/* With no `next`, the handler opens the lazy page, and the instruction runs again. */
struct fault {
    greg_t at;
    greg_t next;
};

extern const struct sequence sequences[];
extern const struct fault faults[];
extern const char sequences_start[], sequences_end[];

/* The data end where the lazy page begins. */
_Alignas(PAGE) struct {
    char unused[PAGE - DATA_BYTES], data[DATA_BYTES];
    char lazy[PAGE], closed[PAGE], read_only[PAGE], past_end[PAGE];
} area;
_Alignas(64) __thread char local[DATA_BYTES];
_Alignas(64) char stack[STACK_BYTES];
char *heap;
uint64_t registers[REG_RSP + 1], flags, own_stack;
void (*target)(void);
volatile long n_entries, n_exits;

void run_target(void), spoil_registers(void);
/* clang-format off */
__asm__(".text; .type run_target, @function; run_target:\n"
        EACH("rbx,rbp,r12,r13,r14,r15", 0, "push %\\n")
        "mov %rsp, own_stack(%rip); lea stack + 2048 - 64(%rip), %rsp\n"
        LOAD_VECTORS("vectors")
        EACH(REGISTERS, 8, "mov registers + at(%rip), %\\n")
        "incq n_entries(%rip); push flags(%rip); popf\n"
        ".rept 8; call *target(%rip); .endr\n"
        EACH(REGISTERS ",rsp", 8, "mov %\\n, registers + at(%rip)")
        "mov own_stack(%rip), %rsp; pushf; pop flags(%rip); incq n_exits(%rip)\n"
        STORE_VECTORS
        EACH("r15,r14,r13,r12,rbp,rbx", 0, "pop %\\n")
        "vzeroupper; ret; .size run_target, . - run_target\n"

        ".type spoil_registers, @function; spoil_registers: cld\n"
        LOAD_VECTORS("area + 4096 * 3")
        EACH("0,1,2,3,4,5,6,7", 0, "pcmpeqd %mm\\n, %mm\\n")
        "emms; ret; .size spoil_registers, . - spoil_registers\n");
/* clang-format on */

static struct digest {
    uint64_t registers[REG_RSP + 1], flags, vectors, stack, data, local, heap;
    uint64_t at_fault[REG_RIP + 1], flags_at_fault, signals, causes, addresses, n_faults;
} digest;

static uint64_t mixed(uint64_t word)
{
    word = (word + 1) * 0x9e3779b97f4a7c15U;
    return word ^ word >> 29;
}

static void fold(uint64_t *sum, uint64_t word)
{
    *sum = mixed(*sum ^ word);
}

static void fold_bytes(uint64_t *sum, const void *bytes, size_t size_bytes)
{
    for (size_t i = 0; i < size_bytes / 8; i++)
        fold(sum, ((const uint64_t *)bytes)[i]);
}

static void fill(void *bytes, size_t size_bytes, uint64_t *seed)
{
    for (size_t i = 0; i < size_bytes / 8; i++)
        ((uint64_t *)bytes)[i] = *seed = mixed(*seed);
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
    spoil_registers();
    greg_t *saved = ((ucontext_t *)context)->uc_mcontext.gregs;
    for (int i = 0; i <= REG_RIP; i++)
        fold(&digest.at_fault[i], saved[i]);
    fold(&digest.flags_at_fault, saved[REG_EFL] & FLAGS);
    fold(&digest.signals, signal);
    /* Valgrind makes up those two signals, with details of its own. */
    if (signal != SIGILL && signal != SIGTRAP) {
        fold(&digest.causes, info->si_code);
        fold(&digest.addresses, (uint64_t)info->si_addr);
    }
    digest.n_faults++;
    const struct fault *fault = faults;
    while (fault->at && fault->at != saved[REG_RIP])
        fault++;
    if (!fault->at) {
        fprintf(stderr, "signal %d at %#llx, in %p\n", signal, saved[REG_RIP], target);
        _exit(1);
    }
    if (fault->next)
        saved[REG_RIP] = fault->next;
    else
        mprotect(area.lazy, PAGE, PROT_READ | PROT_WRITE);
}

static void run_once(uint64_t seed)
{
    fill(registers, sizeof registers, &seed);
    fill(vectors, sizeof vectors, &seed);
    fill(stack, STACK_BYTES, &seed);
    fill(area.data, DATA_BYTES, &seed);
    fill(local, DATA_BYTES, &seed);
    fill(heap, DATA_BYTES, &seed);
    flags = seed & 0x8d5;
    if (faults[0].at)
        mprotect(area.lazy, PAGE, PROT_NONE);
    run_target();
    for (int i = 0; i <= REG_RSP; i++)
        fold(&digest.registers[i], registers[i]);
    fold(&digest.flags, flags & FLAGS);
    fold_bytes(&digest.vectors, vectors, sizeof vectors);
    fold_bytes(&digest.stack, stack, STACK_BYTES);
    fold_bytes(&digest.data, area.data, DATA_BYTES);
    fold_bytes(&digest.local, local, DATA_BYTES);
    fold_bytes(&digest.heap, heap, DATA_BYTES);
}

static void run_all(void)
{
    for (const struct sequence *sequence = sequences; sequence->name; sequence++) {
        memset(&digest, 0, sizeof digest);
        target = sequence->code;
        for (int round = 0; round < N_ROUNDS; round++)
            run_once((uint64_t)target + round);
        printf("%s", sequence->name);
        for (size_t i = 0; i < sizeof digest / 8; i++)
            printf(" %lx", ((uint64_t *)&digest)[i]);
        printf("\n");
    }
}

static volatile int n_disturbances;

static void on_timer(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    spoil_registers();
    const char *at = (const char *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    n_disturbances += at >= sequences_start && at < sequences_end;
}

static void *disturb(void *unused)
{
    for (long last = 0;; sched_yield()) {
        spoil_registers();
        if (n_entries != n_exits && n_entries != last)
            last = n_entries, n_disturbances++;
    }
    return unused;
}

static void handle(int signal, void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = { .sa_sigaction = handler,
                                .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART };
    sigaction(signal, &action, NULL);
}

int main(int argc, char **argv)
{
    static char signal_stack[1 << 16];
    sigaltstack(&(stack_t){ .ss_sp = signal_stack, .ss_size = sizeof signal_stack }, NULL);
    for (const int *signal = (int[]){ SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, 0 }; *signal;)
        handle(*signal++, on_fault);
    syscall(SYS_arch_prctl, ARCH_SET_GS, area.data);
    heap = aligned_alloc(64, DATA_BYTES);
    memset(area.read_only, 0x5a, PAGE);
    mprotect(area.read_only, PAGE, PROT_READ);
    mprotect(area.closed, PAGE, PROT_NONE);
    int empty = memfd_create("", 0);
    if (mmap(area.past_end, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, empty, 0) ==
        MAP_FAILED)
        return 1;

    pthread_t thread;
    if (argc > 1 && strcmp(argv[1], "threads") == 0) {
        pthread_create(&thread, NULL, disturb, NULL);
    } else if (argc > 1) {
        handle(SIGALRM, on_timer);
        setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 200 }, { 0, 200 } }, NULL);
    }
    do
        run_all();
    while (argc > 1 && n_disturbances < N_DISTURBANCES);
    return 0;
}
