#include "core/companion/resume.h"

#include "core/arch/arch.h"
#include "core/arch/host_context.h"
#include "core/arch/syscalls.h"
#include "core/companion/stream.h"
#include "core/valgrind/system.h"

bool resume_is_possible(void)
{
    return ARCH_HAS_HOST_CONTEXT;
}

enum {
    ABSOLUTE_TIME = 1,
    /* The clocks from here to LAST_CPU_CLOCK, and the negative ones, count a CPU's time. */
    FIRST_CPU_CLOCK = 2,
    LAST_CPU_CLOCK = 3,
};

static bool is_clock_sleep(UInt number)
{
#if VG_WORDSIZE == 4
    if (number == __NR_clock_nanosleep_time64)
        return true;
#endif
    return number == __NR_clock_nanosleep;
}

bool resume_knows(UInt number, const UWord *arguments)
{
    Int clock = (Int)arguments[0];
    if (is_clock_sleep(number))
        return clock >= 0 && (clock < FIRST_CPU_CLOCK || clock > LAST_CPU_CLOCK);
    switch (number) {
#ifdef __NR_socketcall
    case __NR_socketcall:
        return arguments[0] != VKI_SYS_RECVMMSG;
#endif
#ifdef __NR_ipc
    case __NR_ipc:
#endif
    /* These return early with a part of what they wait for. */
    case __NR_io_uring_enter:
    case __NR_io_getevents:
    case __NR_recvmmsg:
        return false;
    default:
        return true;
    }
}

#if ARCH_HAS_HOST_CONTEXT

/* A timeout that counts from the start of the call, and that the kernel does not count down. */
struct timeout {
    enum {
        TIMEOUT_NONE,
        TIMEOUT_MILLISECONDS,
        TIMEOUT_WORDS,
        TIMEOUT_64_BITS,
    } form;
    unsigned argument;
};

static struct timeout timeout_of(UInt number, const UWord *arguments)
{
    const struct timeout none = { TIMEOUT_NONE };
    bool is_plain_wait = (arguments[1] & 0x7f) == VKI_FUTEX_WAIT;
    bool sleeps_anew = !(arguments[1] & ABSOLUTE_TIME) && arguments[2] != arguments[3];
    switch (number) {
    case __NR_poll:
        return (struct timeout){ TIMEOUT_MILLISECONDS, 2 };
    case __NR_epoll_wait:
    case __NR_epoll_pwait:
        return (struct timeout){ TIMEOUT_MILLISECONDS, 3 };
    case SYSCALL_EPOLL_PWAIT2:
        return (struct timeout){ TIMEOUT_64_BITS, 3 };
    case __NR_nanosleep:
        return arguments[0] == arguments[1] ? none : (struct timeout){ TIMEOUT_WORDS, 0 };
    case __NR_clock_nanosleep:
        return sleeps_anew ? (struct timeout){ TIMEOUT_WORDS, 2 } : none;
    case __NR_futex:
        return is_plain_wait ? (struct timeout){ TIMEOUT_WORDS, 3 } : none;
    case __NR_rt_sigtimedwait:
        return (struct timeout){ TIMEOUT_WORDS, 2 };
#if VG_WORDSIZE == 4
    case __NR_clock_nanosleep_time64:
        return sleeps_anew ? (struct timeout){ TIMEOUT_64_BITS, 2 } : none;
    case __NR_futex_time64:
        return is_plain_wait ? (struct timeout){ TIMEOUT_64_BITS, 3 } : none;
    case __NR_rt_sigtimedwait_time64:
        return (struct timeout){ TIMEOUT_64_BITS, 2 };
#else
    case __NR_semtimedop:
        return (struct timeout){ TIMEOUT_WORDS, 3 };
#endif
    default:
        return none;
    }
}

static struct vki_timespec less(int64_t seconds, int64_t nanoseconds, uint64_t passed_us)
{
    seconds -= (int64_t)(passed_us / 1000000);
    nanoseconds -= (int64_t)(passed_us % 1000000) * 1000;
    if (nanoseconds < 0)
        seconds--, nanoseconds += 1000000000;
    const int64_t longest = (int64_t)(~0UL >> 1);
    return seconds < 0 ? (struct vki_timespec){ 0 }
                       : (struct vki_timespec){ (long)(seconds < longest ? seconds : longest),
                                                (long)nanoseconds };
}

/* The kernel has read the program's timeout, so we can. */
static void shorten_timeout(struct blocked_call *call, const struct host_context *registers)
{
    struct timeout timeout = timeout_of(call->number, call->arguments);
    UWord given = call->arguments[timeout.argument];
    UWord *next = registers->arguments[timeout.argument];
    uint64_t passed_us = system_monotonic_us() - call->entered_us;
    if (timeout.form == TIMEOUT_MILLISECONDS && (Int)given > 0) {
        *next = passed_us / 1000 < (UInt)given ? (UInt)given - (UWord)(passed_us / 1000) : 0;
    } else if (timeout.form == TIMEOUT_WORDS && given) {
        const struct vki_timespec *whole = (const void *)given;
        call->time_left.of_words = less(whole->tv_sec, whole->tv_nsec, passed_us);
        *next = (UWord)&call->time_left;
    } else if (timeout.form == TIMEOUT_64_BITS && given) {
        const int64_t *whole = (const void *)given;
        struct vki_timespec left = less(whole[0], (long)whole[1], passed_us);
        call->time_left.of_64_bits[0] = left.tv_sec;
        call->time_left.of_64_bits[1] = left.tv_nsec;
        *next = (UWord)&call->time_left;
    }
}

/* On 32-bit x86, one call stands for all those of sockets. Its arguments are in memory. */
static struct blocked_call spelled_out(const struct blocked_call *call)
{
#ifdef __NR_socketcall
    static const struct {
        UInt number;
        size_t n_arguments;
    } calls[] = {
        [VKI_SYS_ACCEPT] = { __NR_accept4, 3 },  [VKI_SYS_ACCEPT4] = { __NR_accept4, 4 },
        [VKI_SYS_SEND] = { __NR_sendto, 4 },     [VKI_SYS_SENDTO] = { __NR_sendto, 4 },
        [VKI_SYS_RECV] = { __NR_recvfrom, 4 },   [VKI_SYS_RECVFROM] = { __NR_recvfrom, 4 },
        [VKI_SYS_SENDMSG] = { __NR_sendmsg, 3 }, [VKI_SYS_RECVMSG] = { __NR_recvmsg, 3 },
    };
    UWord which = call->arguments[0];
    if (call->number == __NR_socketcall && which < N_ITEMS(calls) && calls[which].number) {
        struct blocked_call plain = { calls[which].number, .entered_us = call->entered_us };
        VG_(memcpy)
        (plain.arguments, (const void *)call->arguments[1],
         calls[which].n_arguments * sizeof(UWord));
        return plain;
    }
#endif
    return *call;
}

/* A call that the kernel restarts by itself stands before its instruction again. */
void resume_call(struct blocked_call *call, struct vki_ucontext *context)
{
    struct host_context registers = arch_host_context(context);
    if (*registers.ip != valgrind_after_blocking_syscall)
        return;
    long result = (long)*registers.result;
    struct blocked_call plain = spelled_out(call);
    enum syscall_wait wait = syscall_wait(plain.number, plain.arguments);
    if (wait == WAITS_TO_READ || wait == WAITS_TO_WRITE)
        result = stream_go_on(&plain, wait == WAITS_TO_WRITE, result, &context->uc_sigmask);
    *registers.result = (UWord)result;
    /* A signal for the program would have given it this very result. */
    if (result != -VKI_EINTR || stream_is_signal_due(&context->uc_sigmask))
        return;
    shorten_timeout(call, &registers);
    call->was_begun_again = true;
    *registers.ip -= ARCH_SYSCALL_INSTRUCTION_BYTES;
    *registers.result = call->number;
}

void resume_undo_restart(ThreadId tid)
{
    VexGuestArchState guest;
    VG_(get_shadow_regs_area)(tid, (UChar *)&guest, 0, 0, sizeof guest);
    arch_set_ip(&guest, VG_(get_IP)(tid) + ARCH_SYSCALL_INSTRUCTION_BYTES);
    arch_set_syscall_result(&guest, -VKI_EINTR);
    VG_(set_shadow_regs_area)(tid, 0, 0, sizeof guest, (const UChar *)&guest);
}

#else

void resume_call(struct blocked_call *call, struct vki_ucontext *context)
{
    (void)call, (void)context;
}

void resume_undo_restart(ThreadId tid)
{
    (void)tid;
}

#endif
