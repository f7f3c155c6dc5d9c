/* What a profile holds of shared cache lines and of locks. */
#pragma once

#include "core/format.h"
#include "shell/profile/code.h"

/* A place in a global, in the blocks of a site or in the frames of a function. */
struct datum {
    enum home_kind kind;
    /* An object, a node or a function, by the kind. */
    uint32_t number;
    /* A global's address as linked, or a stack's thread; else where the offset counts from. */
    uint64_t base;
    /* Interned; empty unless it is a global that has one. */
    const char *symbol;
    int64_t offset;
};

enum {
    CACHE_LINE_BYTES = 64
};

/* The indexes of a shared row's amounts. */
enum {
    FALSE_TRANSFERS = 0,
    TRUE_TRANSFERS = 1,
    PART_READS = 0,
    PART_WRITES = 1,
};

struct shared_row {
    /* The line's start. */
    struct datum line;
    /* It stands for all the seldom used lines from there on. */
    bool is_folded;
    enum shared_subject subject;
    /* The rest are 0 where the subject has none. */
    uint32_t thread;
    struct code code;
    struct datum part;
    uint32_t start_in_line;
    uint32_t size_bytes;
    uint64_t amounts[2];
};

struct lock_row {
    struct datum lock;
    enum lock_kind kind;
    /* Those of the call that took it. */
    uint32_t node;
    uint32_t lane;
    uint64_t figures[N_LOCK_FIGURES];
};
