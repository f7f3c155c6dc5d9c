/* Cuts meters, accesses and events. */
#include "shell/profile/slice_rows.h"
#include "shell/query/cutter.h"

#include <string.h>

enum {
    MAX_AMOUNTS = 5
};

struct divider {
    const struct cutter *cutter;
    enum slice_table table;
    struct joined_rows claims;
    /* The last row's, by amount and part. */
    uint64_t shares[MAX_AMOUNTS][MAX_SEGMENT_SLICES];
};

static size_t count_amounts(enum slice_table table)
{
    return (size_t)(slice_layouts[table].n_fields - slice_layouts[table].n_keys);
}

/* A meter follows its context's function, and anything else the time. */
static const uint64_t *weights_of(const struct divider *divider, uint64_t node)
{
    const struct cutter *cutter = divider->cutter;
    if (divider->table != SLICE_METERS)
        return cutter->lengths;
    return cutter_of_function(cutter, cutter->by_function,
                              profile_node(cutter->profile, node)->function);
}

static void note_guess(const struct cutter *cutter, const uint64_t *shares)
{
    FOR_EACH_PART (p, cutter)
        cutter->parts[p].moment.n_other_estimates += shares[p] != 0;
}

static void claim_row(struct divider *divider, const struct slice_row *row, guint first, guint last)
{
    const struct cutter *cutter = divider->cutter;
    uint64_t weights[MAX_SEGMENT_SLICES];
    const uint64_t *all_weights = weights_of(divider, row->fields[0]);
    FOR_EACH_PART (p, cutter)
        weights[p] = p >= first && p <= last ? all_weights[p] : 0;
    weights[last] += !cutter_sum(cutter, weights);
    uint64_t *claimed = claims_find(cutter, &divider->claims, divider->table, row->fields);
    for (size_t i = 0; i < count_amounts(divider->table); i++) {
        uint64_t amount = row->fields[slice_layouts[divider->table].n_keys + i];
        if (!cutter_share(cutter, amount, weights, row->item, divider->shares[0]))
            note_guess(cutter, divider->shares[0]);
        FOR_EACH_PART (p, cutter)
            *claimed++ += divider->shares[0][p];
    }
}

static void begin_table(struct divider *divider, enum slice_table table)
{
    const struct cutter *cutter = divider->cutter;
    joined_rows_clear(&divider->claims);
    divider->table = table;
    for (guint i = 0; i < cutter->n_slices; i++) {
        guint first = 0;
        guint last = 0;
        cutter_span(cutter, i, table, &first, &last);
        SLICE_FOR_EACH_ROW (row, &cutter->slices[i], table)
            if (slice_rows_check(cutter->profile, table, &row))
                claim_row(divider, &row, first, last);
    }
}

/* `fields` are those of a slice's row. What a complete table lacks came after the last slice. */
static void divide(struct divider *divider, const uint64_t *fields, uint64_t seed)
{
    const struct cutter *cutter = divider->cutter;
    uint64_t *claimed = claims_look_up(&divider->claims, divider->table, fields);
    for (size_t i = 0; i < count_amounts(divider->table); i++) {
        uint64_t *shares = divider->shares[i];
        uint64_t rest = claims_grant(cutter, claimed ? claimed + i * cutter->n_parts : NULL,
                                     fields[slice_layouts[divider->table].n_keys + i], shares);
        if (divider->table < SLICE_BLOCKS) {
            shares[cutter->n_parts - 1] += rest;
            continue;
        }
        uint64_t more[MAX_SEGMENT_SLICES];
        if (!cutter_share(cutter, rest, weights_of(divider, fields[0]), seed, more))
            note_guess(cutter, more);
        FOR_EACH_PART (p, cutter)
            shares[p] += more[p];
    }
}

static void cut_meters(struct divider *divider)
{
    const struct cutter *cutter = divider->cutter;
    begin_table(divider, SLICE_METERS);
    FOR_EACH_UNCUT (struct context_meter_row, row, cutter, ROWS_CONTEXT_METERS) {
        bool is_sum = known_meter(row.meter)->span == SPAN_SUM;
        divide(divider, (uint64_t[MAX_SLICE_FIELDS]){ row.node, row.lane, row.meter, row.amount },
               row_at);
        FOR_EACH_PART (p, cutter)
            if (!is_sum || (row.amount = divider->shares[0][p]))
                cutter_put(cutter, p, ROWS_CONTEXT_METERS, &row);
    }
}

/* A row keeps its counts by offset only if it stays in one piece. */
static void cut_accesses(struct divider *divider, enum row_table table)
{
    const struct cutter *cutter = divider->cutter;
    begin_table(divider, table == ROWS_MISSES ? SLICE_MISSES : SLICE_ACCESSES);
    FOR_EACH_UNCUT (struct access_row, row, cutter, table) {
        const struct heap_site *site = profile_heap_site(cutter->profile, row.site);
        const struct traffic *whole = &row.traffic;
        divide(divider,
               (uint64_t[MAX_SLICE_FIELDS]){ site->node, heap_site_lane(site), row.lane,
                                             whole->n_reads, whole->read_bytes, whole->n_writes,
                                             whole->written_bytes },
               row_at);
        FOR_EACH_PART (p, cutter) {
            struct access_row piece = { row.site,
                                        row.lane,
                                        { divider->shares[0][p], divider->shares[1][p],
                                          divider->shares[2][p], divider->shares[3][p] },
                                        row.element_bytes };
            if (memcmp(&piece.traffic, &(struct traffic){ 0 }, sizeof *whole) != 0)
                cutter_put(cutter, p, table,
                           memcmp(&piece.traffic, whole, sizeof *whole) ? &piece : &row);
        }
    }
}

static void cut_events(const struct cutter *cutter)
{
    enum {
        N_KEYS = 3
    };
    struct joined_rows sums = { 0 };
    FOR_EACH_PART (p, cutter)
        for (guint i = cutter->parts[p].first; i < cutter->parts[p].end; i++)
            SLICE_FOR_EACH_ROW (row, &cutter->slices[i], SLICE_EVENTS)
                joined_event_add(claims_find(cutter, &sums, SLICE_EVENTS, row.fields) +
                                     (size_t)p * N_EVENT_COUNTS,
                                 row.fields + N_KEYS);
    FOR_EACH_UNCUT (struct event_row, rest, cutter, ROWS_EVENTS) {
        const uint64_t *counts =
            claims_look_up(&sums, SLICE_EVENTS, (uint64_t[]){ rest.event, rest.node, rest.lane });
        for (guint p = 0; counts && p < cutter->n_parts; p++, counts += N_EVENT_COUNTS) {
            struct event_row piece = { rest.event,
                                       rest.node,
                                       rest.lane,
                                       MIN(counts[EVENTS_BEGUN], rest.n_begun),
                                       MIN(counts[EVENTS_ENDED], rest.n_ended),
                                       MIN(counts[EVENTS_SUM], rest.sum_instructions),
                                       counts[EVENTS_LEAST],
                                       counts[EVENTS_MOST] };
            rest.n_begun -= piece.n_begun;
            rest.n_ended -= piece.n_ended;
            rest.sum_instructions -= piece.sum_instructions;
            if (piece.n_begun | piece.n_ended)
                cutter_put(cutter, p, ROWS_EVENTS, &piece);
        }
        if (!rest.n_ended)
            rest.min_instructions = rest.max_instructions = 0;
        if (rest.n_begun | rest.n_ended)
            cutter_put(cutter, cutter->n_parts - 1, ROWS_EVENTS, &rest);
    }
    joined_rows_clear(&sums);
    FOR_EACH_UNCUT (struct event_point, point, cutter, ROWS_EVENT_POINTS)
        cutter_put(cutter, cutter_part_at(cutter, point.clock), ROWS_EVENT_POINTS, &point);
}

static void cut_lengths(struct divider *divider)
{
    const struct cutter *cutter = divider->cutter;
    begin_table(divider, SLICE_LENGTHS);
    FOR_EACH_UNCUT (struct length_row, row, cutter, ROWS_LENGTHS) {
        divide(divider,
               (uint64_t[MAX_SLICE_FIELDS]){ row.event, row.node, row.lane, row.bucket, row.count },
               row_at);
        FOR_EACH_PART (p, cutter)
            if ((row.count = divider->shares[0][p]))
                cutter_put(cutter, p, ROWS_LENGTHS, &row);
    }
}

void cut_amounts(struct cutter *cutter)
{
    struct divider divider = { cutter };
    cut_meters(&divider);
    cut_accesses(&divider, ROWS_ACCESSES);
    cut_accesses(&divider, ROWS_MISSES);
    cut_events(cutter);
    cut_lengths(&divider);
    joined_rows_clear(&divider.claims);
}
