/* Which block holds an address, and what points into it. */
#pragma once

#include "core/base/encoder.h"
#include "core/valgrind/api.h"

/* Writes the fields of a RECORD_WHO. The block index must be held. */
void who_encode(struct encoder *out, Addr address);
