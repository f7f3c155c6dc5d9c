/* What a profile holds beyond the heap's sizes: lifetimes, accesses, leaks and stack depths. */
#pragma once

#include "core/base/cursor.h"
#include "core/format.h"
#include "shell/profile/scan_rows.h"

#include <glib.h>

struct figure_row {
    uint32_t site;
    uint32_t figure;
    uint64_t value;
};

struct traffic {
    uint64_t n_reads;
    uint64_t read_bytes;
    uint64_t n_writes;
    uint64_t written_bytes;
};

/* In a row of misses, the reads stand for those of the first level and the writes for those of
 * the last. Each has one byte. */
struct access_row {
    uint32_t site;
    /* The one that made the accesses. */
    uint32_t lane;
    struct traffic traffic;
    uint64_t element_bytes;
    /* Runs of length, reads and writes; not checked yet. */
    struct cursor head;
    struct cursor folded;
};

struct stack_depth_row {
    uint32_t thread;
    uint64_t size_bytes;
};

struct leak_row {
    uint32_t site;
    enum leak_kind kind;
    uint32_t born_segment;
    uint64_t bytes;
    uint64_t blocks;
    /* A time in the slice of their birth. */
    uint64_t born_clock;
};

struct referrer {
    enum holder_kind holder;
    uint64_t address;
    uint64_t value;
    /* A node for a block, a thread for a register or a stack. */
    uint32_t number;
    uint64_t offset;
    /* Interned: the register's or the variable's, or empty. */
    const char *name;
};

/* Only the latest scan for leaks and the latest `who` are kept. */
struct memory_answers {
    /* NULL if there was none. */
    GArray *leaks;
    uint64_t scan_clock;

    GArray *referrers;
    uint64_t asked_address;
    /* 0 if no block holds it. */
    uint64_t block_address;
    uint64_t block_bytes;
    uint32_t block_node;
    uint64_t block_age;
    uint64_t n_referrers;

    struct scans scans;
};
