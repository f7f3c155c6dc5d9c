/* What the files of cutting.h share while one segment is cut into parts. */
#pragma once

#include "core/record/join_rows.h"
#include "shell/profile/slices.h"

struct part {
    /* Its slices. */
    guint first;
    guint end;
    GArray *rows[N_ROW_TABLES];
    /* At its end. The estimates are its own, and not yet a running sum. */
    struct moment moment;
};

struct cutter {
    /* As recorded. */
    const struct profile *profile;
    const struct moment *from;
    const struct moment *to;
    const struct slice *slices;
    guint n_slices;
    struct part *parts;
    guint n_parts;
    /* Arrays by part: how long each is; and for each function, its self cost there. */
    uint64_t lengths[MAX_SEGMENT_SLICES];
    uint64_t *by_function;
};

#define FOR_EACH_PART(p, cutter) for (guint p = 0; (p) < (cutter)->n_parts; (p)++)
/* Declares `row`, a copy of each of the segment's rows. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration takes none. */
#define FOR_EACH_UNCUT(type, row, cutter, table)                                       \
    for (guint row##_at = (cutter)->from->n_rows[table], row##_is_new = 1;             \
         row##_at < (cutter)->to->n_rows[table]; row##_at++, row##_is_new = 1)         \
        for (type row = g_array_index((cutter)->profile->rows[table], type, row##_at); \
             row##_is_new; row##_is_new = 0)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline void cutter_put(const struct cutter *cutter, guint part, enum row_table table,
                              const void *row)
{
    g_array_append_vals(cutter->parts[part].rows[table], row, 1);
}

static inline uint64_t *cutter_of_function(const struct cutter *cutter, uint64_t *by_function,
                                           uint32_t function)
{
    return by_function + (size_t)function * cutter->n_parts;
}

uint64_t cutter_sum(const struct cutter *cutter, const uint64_t *by_part);
/* The part in which something at that time happened. */
guint cutter_part_at(const struct cutter *cutter, uint64_t clock);

/* Divides an amount among the parts in proportion to `weights`, or to their lengths if those are
 * all zero. Any `seed` gives a fair rounding, and none exceeds a weight unless the amount exceeds
 * their sum. False if that was a guess, since several parts had a weight. */
bool cutter_share(const struct cutter *cutter, uint64_t amount, const uint64_t *weights,
                  uint64_t seed, uint64_t *shares);

/* Claims are what slices have placed. A row of them has the keys of a slice's row, or else its
 * item; and for each amount an array by part. */
uint64_t *claims_find(const struct cutter *cutter, struct joined_rows *claims,
                      enum slice_table table, const uint64_t *keys);
/* NULL if it has none. */
uint64_t *claims_look_up(const struct joined_rows *claims, enum slice_table table,
                         const uint64_t *keys);
/* Gives the parts what they claim of an amount, and returns the rest. `claimed` may be NULL. */
uint64_t claims_grant(const struct cutter *cutter, uint64_t *claimed, uint64_t amount,
                      uint64_t *shares);
/* The parts that a slice's rows of that table lie in. */
void cutter_span(const struct cutter *cutter, guint slice, enum slice_table table, guint *first,
                 guint *last);

/* Each fills the parts' rows of some tables. */
void cut_costs(struct cutter *cutter);
void cut_code(struct cutter *cutter);
void cut_contention(struct cutter *cutter);
void cut_heap(struct cutter *cutter);
void cut_amounts(struct cutter *cutter);
void cut_regions(struct cutter *cutter);
