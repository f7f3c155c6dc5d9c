/* What a statement of VEX's reads or writes in memory. */
#pragma once

#include "core/valgrind/api.h"

struct memory_use {
    /* NULL if the statement touches no memory. */
    IRExpr *address;
    Int size_bytes;
    bool is_read;
    bool is_written;
    /* NULL if it always happens. */
    IRExpr *guard;
    bool is_swap;
};

struct memory_use memory_use_of(const IRSB *block, const IRStmt *statement);
/* For each statement of the block, in order. An atomic update then has one read. */
struct memory_use memory_use_follow(const IRSB *block, const IRStmt *statement);

/* True for a division too, and for any exit. */
bool memory_use_may_fault(const IRStmt *statement);
