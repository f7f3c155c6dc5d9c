/* Disjoint half-open address ranges, sorted, each with a value. A zeroed set is empty. */
#pragma once

#include "core/base/platform.h"

struct range {
    uintptr_t start;
    uintptr_t end;
    void *value;
};

struct range_set {
    struct range *items;
    size_t n_items;
    size_t capacity;
};

/* The index of the first range that ends after `address`; `n_items` if none does. */
size_t range_set_seek(const struct range_set *set, uintptr_t address);

/* Replaces what it overlaps. It joins neighbours of the same value that are at most `gap` away. */
void range_set_add(struct range_set *set, struct range range, uintptr_t gap);

/* `removed`, unless NULL, is told each part that goes, and how many ranges fewer there are for it:
 * 1, 0 if one was shortened, or -1 if one was split. */
void range_set_remove(struct range_set *set, uintptr_t start, uintptr_t end,
                      void (*removed)(struct range part, int n_gone));
