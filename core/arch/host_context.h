/* The real CPU's registers in a signal handler that has interrupted a system call. */
#pragma once

#include "core/valgrind/api.h"

#if defined(VGA_amd64) || defined(VGA_x86)
#define ARCH_HAS_HOST_CONTEXT 1

enum {
    ARCH_SYSCALL_INSTRUCTION_BYTES = 2
};

struct host_context {
    UWord *ip;
    /* Holds the call's number before, and its result after. */
    UWord *result;
    UWord *arguments[6];
};

static inline struct host_context arch_host_context(struct vki_ucontext *context)
{
    struct vki_sigcontext *saved = &context->uc_mcontext;
#if defined(VGA_amd64)
    return (struct host_context){
        &saved->rip,
        &saved->rax,
        { &saved->rdi, &saved->rsi, &saved->rdx, &saved->r10, &saved->r8, &saved->r9 },
    };
#else
    return (struct host_context){
        &saved->eip,
        &saved->eax,
        { &saved->ebx, &saved->ecx, &saved->edx, &saved->esi, &saved->edi, &saved->ebp },
    };
#endif
}

static inline void arch_set_syscall_result(VexGuestArchState *guest, Word result)
{
#if defined(VGA_amd64)
    guest->guest_RAX = (UWord)result;
#else
    guest->guest_EAX = (UWord)result;
#endif
}

#else
#define ARCH_HAS_HOST_CONTEXT 0
#endif
