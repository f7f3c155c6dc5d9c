/* The heap in a selection, by the types of its blocks. */
#pragma once

#include "shell/query/heap_usage.h"
#include "shell/query/site_types.h"

struct type_group {
    /* NULL for the blocks whose type is unknown. */
    const struct data_type *type;
    struct heap_figures figures;
    /* The site that had most at the peak, or else allocated most; and how many there are. */
    uint32_t node;
    guint n_sites;
    /* Another group has a type of the same name. */
    bool has_namesake;
};

/* In order of first use. `has_site` has a flag for each of the profile's heap sites, or is NULL for
 * all. */
GArray *type_usage_groups(const struct heap_usage *usage, const bool *has_site);

/* `types` has a key for each stack that is asked about, which is its number. It gets the type that
 * all blocks with that stack have, or NULL. */
void type_usage_of_stacks(const struct profile *profile, struct stack_view *view,
                          GHashTable *types);
