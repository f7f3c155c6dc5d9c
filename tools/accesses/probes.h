/* What generated code does at an access: it tries the fast path, and else calls for the slow path.
 * Each access is probed alone, since a batch gains under 5%. */
#pragma once

#include "core/ir/memory_use.h"

void probes_add(IRSB *out, const struct memory_use *use);
