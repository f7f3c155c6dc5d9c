/* Everything that depends on the CPU. A port is one header in this folder, which defines:
 *
 *   ARCH_NAME
 *   ARCH_SP_OFFSET                      where the guest state holds the stack pointer
 *   ARCH_CALL_PUSH_BYTES                how far a call moves the stack pointer
 *   ARCH_RESOLVER_PUSH_BYTES            the same for a call that has reached the lazy resolver
 *   arch_sp(), arch_set_ip(), arch_argument(), arch_result()
 *   arch_transfer()                     what an exit of a block really is
 *   arch_stub_enters_resolver()         whether a PLT jump is the one for lazy binding
 *   arch_syscall_wait()                 how a system call may wait
 */
#pragma once

#include "core/valgrind/api.h"

enum transfer {
    TRANSFER_JUMP,
    TRANSFER_CALL,
    TRANSFER_RETURN,
    /* A system call, a trap or a request to Valgrind: the program goes on where it was. */
    TRANSFER_TO_CORE,
};

enum syscall_wait {
    WAITS_NEVER,
    WAITS_MAYBE,
    /* Unless the descriptor in the first argument is ready. */
    WAITS_TO_READ,
    WAITS_TO_WRITE,
};

#if defined(VGA_amd64)
#include "core/arch/amd64.h"
#else
#error "livegrind has no port to this CPU"
#endif
