/* The program's state that VEX has no place for. Valgrind keeps this shadow of the guest state in
 * its signal frames, and hands it on to a new thread. */
#pragma once

#include "core/calls/running.h"

enum {
    N_VEX_VECTORS = 16
};

struct second_shadow {
    /* How MXCSR differs from its first value. Its rounding is in the guest state. */
    uint32_t mxcsr_changes;
    /* VEX has cleared the upper half of that register of AVX-512, since copied code last ran. */
    uint8_t is_narrowed[N_VEX_VECTORS];
};

#define SECOND_SHADOW_OFFSET(field) \
    (Int)(2 * sizeof(VexGuestArchState) + offsetof(struct second_shadow, field))

static inline struct second_shadow *second_shadow_of(struct machine *machine)
{
    return (struct second_shadow *)(&machine->guest + 2);
}
