/* Where the CPU's ABI puts a thread's own variables. */
#pragma once

#include "core/valgrind/api.h"

static inline UWord arch_guest_word(ThreadId tid, size_t offset)
{
    UWord value = 0;
    VG_(get_shadow_regs_area)(tid, (UChar *)&value, 0, (PtrdiffT)offset, sizeof value);
    return value;
}

/* The start of the executable's block of them, which has this size and alignment; 0 if unknown. */
static inline Addr arch_thread_storage(ThreadId tid, UWord size_bytes, UWord align_bytes)
{
    (void)tid, (void)size_bytes, (void)align_bytes;
#if defined(VGA_amd64)
    Addr pointer = arch_guest_word(tid, offsetof(VexGuestArchState, guest_FS_CONST));
    return pointer ? pointer - VG_ROUNDUP(size_bytes, align_bytes) : 0;
#elif defined(VGA_arm64)
    Addr pointer = arch_guest_word(tid, offsetof(VexGuestArchState, guest_TPIDR_EL0));
    return pointer ? pointer + VG_ROUNDUP(2 * sizeof(Addr), align_bytes) : 0;
#elif defined(VGA_arm)
    Addr pointer = arch_guest_word(tid, offsetof(VexGuestArchState, guest_TPIDRURO));
    return pointer ? pointer + VG_ROUNDUP(2 * sizeof(Addr), align_bytes) : 0;
#elif defined(VGA_ppc64le)
    Addr pointer = arch_guest_word(tid, offsetof(VexGuestArchState, guest_GPR13));
    return pointer ? pointer - 0x7000 : 0;
#elif defined(VGA_s390x)
    Addr pointer = arch_guest_word(tid, offsetof(VexGuestArchState, guest_a0));
    return pointer ? pointer - VG_ROUNDUP(size_bytes, align_bytes) : 0;
#else
    return 0;
#endif
}
