/* Instructions that Valgrind cannot run. It raises SIGILL for one, as if the CPU lacked it.
 * Under the copying engine, that is mostly so. */
#pragma once

#include "core/record/segment.h"
#include "core/valgrind/api.h"

/* The program is about to get SIGILL for the one there. */
void undecoded_note(Addr address);
/* For the end of `out`, the instrumented copy of `in`. */
void undecoded_instrument(IRSB *out, const IRSB *in);
void undecoded_save(struct segment *out);
