#include "core/companion/bell.h"

#include "core/companion/companion.h"
#include "core/companion/resume.h"

enum {
    /* For a signal that the companion is just sending. */
    BELL_DELAY_NS = 20000000,
    WAITING_IN_SYSCALL = 3,
};

/* Those that have offered themselves are a ring, oldest first, through the unused thread 0. */
struct sleeper {
    ThreadId previous;
    ThreadId next;
    bool is_listed;
    Int kernel_id;
    struct blocked_call call;
};

static struct {
    enum {
        BELL_UNTRIED,
        BELL_WORKS,
        BELL_BROKEN
    } state;
    struct sleeper *sleepers;
    void (*answer)(void);
    void (*valgrinds_handler)(Int, vki_siginfo_t *, struct vki_ucontext *);
} bell;

static bool take_signal(long timeout_ns)
{
    vki_sigset_t only_bell = { 0 };
    VG_(sigaddset)(&only_bell, BELL_SIGNAL);
    struct vki_timespec timeout = { 0, timeout_ns };
    return system_call(__NR_rt_sigtimedwait, (UWord)&only_bell, 0, (UWord)&timeout,
                       sizeof only_bell) == BELL_SIGNAL;
}

/* Returns whether the bell was ringing. */
static bool publish_oldest(void)
{
    ThreadId oldest = bell.state == BELL_WORKS ? bell.sleepers[0].next : 0;
    return __atomic_exchange_n(&companion_mailbox->sleeper, bell.sleepers[oldest].kernel_id,
                               __ATOMIC_SEQ_CST) == MAILBOX_RINGING;
}

static void on_signal(Int number, vki_siginfo_t *info, struct vki_ucontext *context)
{
    /* This is how Valgrind ends a thread. */
    if (info->_sifields._kill._pid == VG_(getpid)()) {
        bell.valgrinds_handler(number, info, context);
        return;
    }
    ThreadId tid = VG_(lwpid_to_vgtid)(VG_(gettid)());
    if (tid == VG_INVALID_THREADID || tid == VG_(get_running_tid)())
        return;
    VG_(acquire_BigLock)(tid, "bell");
    if (bell.sleepers[0].next == tid)
        publish_oldest();
    bell.answer();
    VG_(release_BigLock)(tid, WAITING_IN_SYSCALL, "bell");
    if (bell.sleepers[tid].is_listed)
        resume_call(&bell.sleepers[tid].call, context);
}

/* Valgrind sets its own handler only after the tool has started. An emulator gives signals other
 * numbers than the companion's, and has none for this one. */
static bool install(void)
{
    vki_sigaction_toK_t action = { 0 };
    if (!resume_is_possible() || VG_(max_signal) != BELL_SIGNAL ||
        system_call(__NR_tgkill, (UWord)VG_(getpid)(), (UWord)VG_(gettid)(), BELL_SIGNAL, 0) != 0 ||
        !take_signal(0) ||
        system_call(__NR_rt_sigaction, BELL_SIGNAL, 0, (UWord)&action, sizeof action.sa_mask) != 0)
        return false;
    bell.valgrinds_handler = (void *)action.ksa_handler;
    action.ksa_handler = (void *)on_signal;
    action.sa_flags |= VKI_SA_RESTART;
    return system_call(__NR_rt_sigaction, BELL_SIGNAL, (UWord)&action, 0, sizeof action.sa_mask) ==
           0;
}

void bell_init(void (*answer)(void))
{
    bell.answer = answer;
    bell.sleepers = platform_alloc("bell.sleepers", VG_N_THREADS * sizeof *bell.sleepers);
}

static bool has_bell(Addr set_address)
{
    vki_sigset_t set;
    return !client_read(set_address, &set, sizeof set) || VG_(sigismember)(&set, BELL_SIGNAL);
}

static bool would_take_bell(UInt number, const UWord *arguments)
{
#if VG_WORDSIZE == 4
    if (number == __NR_rt_sigtimedwait_time64)
        return has_bell(arguments[0]);
#endif
    return number == __NR_rt_sigtimedwait && has_bell(arguments[0]);
}

void bell_offer(ThreadId tid, UInt number, const UWord *arguments, uint64_t now_us)
{
    if (bell.state == BELL_UNTRIED)
        bell.state = install() ? BELL_WORKS : BELL_BROKEN;
    bell_withdraw(tid);
    if (bell.state != BELL_WORKS || !resume_knows(number, arguments) ||
        would_take_bell(number, arguments))
        return;
    struct sleeper *sleeper = &bell.sleepers[tid];
    if (!sleeper->kernel_id)
        sleeper->kernel_id = VG_(gettid)();
    sleeper->call.number = number;
    sleeper->call.entered_us = now_us;
    sleeper->call.was_begun_again = false;
    for (size_t i = 0; i < sizeof sleeper->call.arguments / sizeof *arguments; i++)
        sleeper->call.arguments[i] = arguments[i];
    sleeper->is_listed = true;
    sleeper->next = 0;
    sleeper->previous = bell.sleepers[0].previous;
    bell.sleepers[sleeper->previous].next = bell.sleepers[0].previous = tid;
    if (!sleeper->previous)
        publish_oldest();
}

void bell_withdraw(ThreadId tid)
{
    struct sleeper *sleeper = &bell.sleepers[tid];
    if (!sleeper->is_listed)
        return;
    sleeper->is_listed = false;
    bell.sleepers[sleeper->previous].next = sleeper->next;
    bell.sleepers[sleeper->next].previous = sleeper->previous;
    /* Left pending, it would reach gdb, or a later call that cannot be resumed. */
    if (!sleeper->previous && publish_oldest())
        take_signal(BELL_DELAY_NS);
}

void bell_before_handler(ThreadId tid)
{
    const struct sleeper *sleeper = &bell.sleepers[tid];
    if (sleeper->is_listed && sleeper->call.was_begun_again)
        resume_undo_restart(tid);
    bell_withdraw(tid);
}

void bell_forget_thread(ThreadId tid)
{
    bell_withdraw(tid);
    bell.sleepers[tid].kernel_id = 0;
}

void bell_after_syscall(UInt number, const UWord *arguments)
{
    if (number == __NR_signalfd4 && has_bell(arguments[1])) {
        bell.state = BELL_BROKEN;
        publish_oldest();
    }
}

void bell_forget_all(void)
{
    for (ThreadId tid = 0; tid < VG_N_THREADS; tid++)
        if (!tid || bell.sleepers[tid].kernel_id)
            bell.sleepers[tid] = (struct sleeper){ 0 };
}
