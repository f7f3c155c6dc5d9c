/* The IR pass. It divides a superblock into blocks and counts each one twice: in the current bank
 * when it starts, for the costs per line, and in the registers when it ends, for the context. */
#pragma once

#include "core/valgrind/api.h"

/* Sets up VEX so that every call and every instruction that runs shows in the IR. */
void instrument_init(void);

IRSB *instrument_superblock(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                            const VexGuestExtents *extents, const VexArchInfo *host,
                            IRType guest_word, IRType host_word);
