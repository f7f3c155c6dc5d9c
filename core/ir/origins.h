/* What is known, while a superblock is translated, of where its addresses point. */
#pragma once

#include "core/valgrind/api.h"

enum origin {
    ORIGIN_ANYWHERE,
    /* The stack pointer plus a constant. */
    ORIGIN_STACK,
    ORIGIN_CONSTANT,
};

void origins_begin(const IRSB *in);
/* For each of its statements, in order. */
void origins_follow(const IRStmt *statement);
/* `atom` is a constant, or one of its temporaries. */
enum origin origins_of(const IRExpr *atom);
