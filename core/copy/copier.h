/* The copying engine, as Valgrind sees it. Where code can be copied, its translation is one call,
 * which runs copied code for as long as it can. VEX translates the rest as ever. */
#pragma once

#include "core/module.h"

extern const struct module copier_module;

/* In the place of instrument_superblock. */
IRSB *copier_instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                        const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                        IRType host_word);
