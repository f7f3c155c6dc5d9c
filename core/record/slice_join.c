#include "core/record/slice_join.h"

#include "core/base/meter_table.h"
#include "core/record/join_rows.h"

struct joiner {
    struct slice_draft *draft;
    bool peaks_in_second;
    /* By class_of. */
    uint64_t least[N_METERS];
};

/* Rows are small or large only beside others of their class. */
static size_t class_of(enum slice_table table, const struct slice_row *row)
{
    return table == SLICE_METERS ? (size_t)(row->fields[2] % N_METERS) : 0;
}

static uint64_t weight_of(enum slice_table table, const struct slice_row *row)
{
    const uint64_t *amounts = row->fields + slice_layouts[table].n_keys;
    return table < SLICE_ACCESSES ? amounts[0] : amounts[0] + amounts[2];
}

static void choose_least(struct joiner *joiner, enum slice_table table,
                         const struct slice *const both[2], uint64_t least)
{
    for (size_t i = 0; i < N_METERS; i++)
        joiner->least[i] = 0;
    if (table >= SLICE_BLOCKS && table <= SLICE_LATE_CONTEXTS)
        joiner->least[0] = table == SLICE_BLOCKS ? slice_least_executions(least) : least;
    if (table <= SLICE_LATE_CONTEXTS || !least)
        return;
    for (size_t i = 0; i < 2; i++)
        SLICE_FOR_EACH_ROW (row, both[i], table)
            joiner->least[class_of(table, &row)] += weight_of(table, &row);
    const struct slice_head *head = &joiner->draft->head;
    for (size_t i = 0; i < N_METERS; i++)
        joiner->least[i] /= (head->clock - head->from_clock) / least + 1;
}

/* Either may be NULL. */
static inline __attribute__((always_inline)) void add_rows(const struct joiner *joiner,
                                                           enum slice_table table,
                                                           const struct slice_row *first,
                                                           const struct slice_row *second)
{
    struct slice_layout layout = slice_layouts[table];
    struct slice_row sum;
    sum.item = (first ? first : second)->item;
    for (size_t i = 0; i < layout.n_fields; i++)
        sum.fields[i] = (first ? first : second)->fields[i];
    if (first && second && table == SLICE_EVENTS)
        joined_event_add(sum.fields + layout.n_keys, second->fields + layout.n_keys);
    else if (first && second)
        for (size_t i = layout.n_keys; i < layout.n_fields; i++)
            sum.fields[i] += second->fields[i];
    for (size_t i = 0; table == SLICE_HEAP_SITES && i < 2; i++) {
        uint64_t in_first = first ? first->fields[SLICE_AT_PEAK + i] : 0;
        uint64_t in_second = (first ? first->fields[SLICE_LIVE + i] : 0) +
                             (second ? second->fields[SLICE_AT_PEAK + i] : 0);
        sum.fields[SLICE_AT_PEAK + i] = joiner->peaks_in_second ? in_second : in_first;
    }
    if (weight_of(table, &sum) >= joiner->least[class_of(table, &sum)])
        slice_draft_add(joiner->draft, table, &sum);
}

static inline __attribute__((always_inline)) void join_rows(const struct joiner *joiner,
                                                            enum slice_table table,
                                                            struct cursor first,
                                                            struct cursor second)
{
    struct slice_row one = { 0 };
    struct slice_row other = { 0 };
    bool has_one = slice_next_row(&first, table, &one);
    bool has_other = slice_next_row(&second, table, &other);
    while (has_one || has_other) {
        bool takes_one = has_one && (!has_other || one.item <= other.item);
        bool takes_other = has_other && (!has_one || other.item <= one.item);
        add_rows(joiner, table, takes_one ? &one : NULL, takes_other ? &other : NULL);
        if (takes_one)
            has_one = slice_next_row(&first, table, &one);
        if (takes_other)
            has_other = slice_next_row(&second, table, &other);
    }
}

/* The large ones get code of their own. */
static void join_table(const struct joiner *joiner, enum slice_table table, struct cursor first,
                       struct cursor second)
{
    if (table == SLICE_FUNCTIONS)
        join_rows(joiner, SLICE_FUNCTIONS, first, second);
    else if (table == SLICE_BLOCKS)
        join_rows(joiner, SLICE_BLOCKS, first, second);
    else if (table == SLICE_CONTEXTS)
        join_rows(joiner, SLICE_CONTEXTS, first, second);
    else if (table == SLICE_LATE_CONTEXTS)
        join_rows(joiner, SLICE_LATE_CONTEXTS, first, second);
    else
        join_rows(joiner, table, first, second);
}

static bool has_details(const struct slice_head *head)
{
    return head->details_from != head->details_to;
}

static struct slice_head join_heads(const struct slice_head *first, const struct slice_head *second,
                                    bool peaks_in_second)
{
    struct slice_head head = peaks_in_second ? *second : *first;
    head.from_clock = first->from_clock;
    head.clock = second->clock;
    head.n_collected = first->n_collected + second->n_collected;
    head.began_us = first->began_us;
    head.ended_us = second->ended_us;
    head.details_from = (has_details(first) ? first : second)->details_from;
    head.details_to = (has_details(second) || !has_details(first) ? second : first)->details_to;
    head.overhead_bytes = second->overhead_bytes;
    return head;
}

void slice_join(struct slice_draft *draft, const struct slice *first, const struct slice *second,
                uint64_t least)
{
    static const struct slice none;
    const struct slice *const both[2] = { first, second ? second : &none };
    struct joiner joiner = { draft,
                             .peaks_in_second = both[1]->head.peak_bytes > first->head.peak_bytes };
    draft->head =
        second ? join_heads(&first->head, &second->head, joiner.peaks_in_second) : first->head;
    for (enum slice_table table = 0; table < N_SLICE_TABLES; table++) {
        struct cursor rows = first->tables[table];
        choose_least(&joiner, table, both, least);
        if (!second && table < SLICE_BLOCKS)
            encode_raw(&draft->tables[table], rows.next, (size_t)(rows.end - rows.next));
        else
            join_table(&joiner, table, rows, both[1]->tables[table]);
    }
}
