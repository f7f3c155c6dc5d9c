/* One line that several threads could use at once: how often it could change hands, and why. */
#pragma once

#include "tools/sharing/sheets.h"

struct sheet_list {
    struct sheet **items;
    size_t n_items;
    size_t capacity;
};

/* Adds to the findings what the last sheet adds to the others, which have been compared already.
 * Only `bytes` of the line count, and each sheet has some of those. */
void contest_settle(const struct sheet_list *list, unsigned line, uint64_t bytes);
