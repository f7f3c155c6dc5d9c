/* The heap's dominator tree in the program's words: variables, and the fields that lead on from
 * them. Blocks that are reached by the same field and have the same type are one node, and so are
 * all items of a list or a tree. */
#pragma once

#include "shell/query/root_names.h"

struct owner {
    /* NULL for a root. */
    struct owner *parent;
    /* Largest first. */
    GPtrArray *children;
    /* Of a root. One that is shared has two names of roots that reach it; there may be more. */
    struct root_name root;
    const struct root_name *sharers[2];
    /* Below a root, interned: `entry.value`, `.names`, `[]`; empty if there is nothing to tell. */
    const char *step;
    const struct data_type *type;
    /* The allocator's node of the site that has most of it. */
    uint32_t node;
    uint64_t node_bytes;
    /* At the scan, less what there was at the earlier one. The second has the children's too. */
    struct holding own;
    struct holding retained;
    /* At the scan. */
    struct holding last;
    /* Private. */
    const char *shape;
    bool is_direct;
};

struct owner_tree {
    /* Largest first. */
    GPtrArray *roots;
    /* Private. */
    GHashTable *by_key;
    GPtrArray *names;
};

/* `earlier` may be NULL. */
void owner_tree_init(struct owner_tree *tree, const struct profile *profile,
                     const struct owner_scan *earlier, const struct owner_scan *scan);
void owner_tree_clear(struct owner_tree *tree);
typedef struct owner_tree owned_owner_tree;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(owned_owner_tree, owner_tree_clear)

/* `sessions → table.buckets[] → entry.value`, for the caller to free. */
char *owner_path(const struct owner *owner);
/* The furthest node that has more than half of it. */
const struct owner *owner_bulk(const struct owner *root);

/* Visits each group of the scan with the site of its topmost block, which keeps the rest alive. */
void owner_scan_by_keeper(const struct owner_scan *scan,
                          void (*visit)(void *context, uint32_t site, uint64_t bytes),
                          void *context);
