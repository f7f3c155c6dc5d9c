/* VEX has made a block before the tool sees it. To have it made under other settings, the tool
 * answers with one that only discards itself. */
#pragma once

#include "core/valgrind/api.h"

/* To be translated in place of `in`. */
IRSB *retry_block(const IRSB *in, const VgCallbackClosure *closure);

/* Valgrind aborts on a translation that outgrows its buffers, as a run of gathers would with a
 * probe for each access. This asks for fewer instructions next time; NULL if `in` will do. */
IRSB *retry_if_too_long(const IRSB *in, const VgCallbackClosure *closure, bool has_probes);
