/* Adds a call for each statement that may touch the heap. */
#pragma once

#include "core/valgrind/api.h"

/* Before `statement` is copied to `out`. */
void access_ir_instrument(IRSB *out, const IRStmt *statement);
