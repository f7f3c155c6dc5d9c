/* What the tool found by looking at the program's memory: owners, copies and resident pages; and
 * what the reports of leaks need besides the leaks. */
#pragma once

#include "core/base/memory_format.h"
#include "shell/profile/code.h"

#include <glib.h>

enum {
    MAX_GROUP_DEPTH = 64
};

struct scanned_frame {
    uint32_t thread;
    /* Within the call that it is making. */
    struct code code;
};

/* The numbers in it that are of frames and roots have been checked. */
struct scanned_root {
    enum root_kind kind;
    uint32_t number;
    uint32_t object;
    uint64_t address;
    /* Interned. */
    const char *name;
};

/* Blocks that a root alone keeps alive, by way of the groups above. */
struct scanned_group {
    uint32_t root;
    /* An earlier group of that root, counted from 1; or 0. */
    uint32_t parent;
    uint32_t depth;
    uint32_t site;
    /* The allocator's node of the blocks that point to these, or 0 for a root; and where they do.
     */
    uint32_t holder;
    uint64_t first_offset;
    uint64_t last_offset;
    /* The holder is what stands above it. */
    bool is_direct;
    uint64_t bytes;
    uint64_t blocks;
    /* Of what lies below it and has no group. */
    uint64_t rest_bytes;
    uint64_t rest_blocks;
};

struct owner_scan {
    guint segment;
    uint64_t clock;
    uint64_t unreached_bytes;
    uint64_t unreached_blocks;
    GArray *frames;
    GArray *roots;
    GArray *groups;
};

struct site_amount {
    uint32_t site;
    uint64_t bytes;
    uint64_t blocks;
};

/* The blocks that repeat another's contents. */
struct duplicate_scan {
    guint segment;
    uint64_t clock;
    GArray *sites;
};

struct memory_sample {
    guint segment;
    enum memory_sample_kind kind;
    uint64_t clock;
    uint64_t bytes[N_MEMORY_PARTS];
    /* Their bytes that are not resident. */
    GArray *sites;
};

struct suppression_text {
    /* Interned; empty for livegrind's own. */
    const char *path;
    GBytes *text;
};

struct scans {
    /* In order, with the last of each segment. */
    GArray *owners;
    GArray *duplicates;
    GArray *samples;
    GArray *suppressions;
    /* The numbers of the call sites that are jumps. */
    GHashTable *tail_calls;
};

struct scans scans_new(void);
void scans_clear(struct scans *scans);

/* The last at or before that time; or NULL. */
const struct owner_scan *scans_owners_at(const struct scans *scans, uint64_t clock);
const struct duplicate_scan *scans_duplicates_at(const struct scans *scans, uint64_t clock);

/* Unless it is there already. */
void scans_add_suppressions(struct scans *scans, const char *path, GBytes *text);
