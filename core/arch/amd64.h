/* x86-64, System V ABI. Included through arch.h. */
#pragma once

#define ARCH_NAME "amd64"

enum {
    ARCH_SP_OFFSET = offsetof(VexGuestArchState, guest_RSP),
    ARCH_CALL_PUSH_BYTES = 8,
    ARCH_RESOLVER_PUSH_BYTES = 24,
};

static inline Addr arch_sp(const VexGuestArchState *guest)
{
    return guest->guest_RSP;
}

static inline void arch_set_ip(VexGuestArchState *guest, Addr address)
{
    guest->guest_RIP = address;
}

/* Valid at a function's entry, for the first six arguments. */
static inline UWord arch_argument(const VexGuestArchState *guest, unsigned index)
{
    const UWord arguments[] = { guest->guest_RDI, guest->guest_RSI, guest->guest_RDX,
                                guest->guest_RCX, guest->guest_R8,  guest->guest_R9 };
    return arguments[index];
}

static inline UWord arch_result(const VexGuestArchState *guest)
{
    return guest->guest_RAX;
}

static inline enum transfer arch_transfer(IRJumpKind kind)
{
    switch (kind) {
    case Ijk_Boring:
        return TRANSFER_JUMP;
    case Ijk_Call:
        return TRANSFER_CALL;
    case Ijk_Ret:
        return TRANSFER_RETURN;
    default:
        return TRANSFER_TO_CORE;
    }
}

/* Only the PLT's header has `push GOT+8(%rip)` just before its jump, which is at `address`. */
static inline bool arch_stub_enters_resolver(Addr address)
{
    enum {
        PUSH_BYTES = 6,
        ENTRY_BYTES = 16
    };
    const uint8_t *push = (const uint8_t *)address - PUSH_BYTES;
    return address % ENTRY_BYTES >= PUSH_BYTES && push[0] == 0xff && push[1] == 0x35;
}

static inline enum syscall_wait arch_syscall_wait(UInt number, const UWord *arguments)
{
    switch (number) {
    case __NR_read:
    case __NR_readv:
    case __NR_recvfrom:
    case __NR_recvmsg:
    case __NR_recvmmsg:
    case __NR_accept:
    case __NR_accept4:
        return WAITS_TO_READ;
    case __NR_write:
    case __NR_writev:
    case __NR_sendto:
    case __NR_sendmsg:
        return WAITS_TO_WRITE;
    case __NR_poll:
        return (Int)arguments[2] ? WAITS_MAYBE : WAITS_NEVER;
    case __NR_epoll_wait:
    case __NR_epoll_pwait:
        return (Int)arguments[3] ? WAITS_MAYBE : WAITS_NEVER;
    case __NR_futex:
        return (arguments[1] & 0x7f) == VKI_FUTEX_WAKE ? WAITS_NEVER : WAITS_MAYBE;
    case __NR_ppoll:
    case __NR_select:
    case __NR_pselect6:
    case __NR_nanosleep:
    case __NR_clock_nanosleep:
    case __NR_pause:
    case __NR_rt_sigsuspend:
    case __NR_rt_sigtimedwait:
    case __NR_wait4:
    case __NR_waitid:
    case __NR_connect:
    case __NR_flock:
    case __NR_msgrcv:
    case __NR_semop:
    case __NR_semtimedop:
    case __NR_mq_timedreceive:
    case __NR_io_getevents:
    case __NR_io_uring_enter:
    /* The program may be about to stop or kill itself. */
    case __NR_kill:
    case __NR_tgkill:
        return WAITS_MAYBE;
    default:
        return WAITS_NEVER;
    }
}
