#include "shell/query/event_lengths.h"

static void add_counts(struct event_row *sum, const struct event_row *row)
{
    if (row->n_ended && (!sum->n_ended || row->min_instructions < sum->min_instructions))
        sum->min_instructions = row->min_instructions;
    sum->max_instructions = MAX(sum->max_instructions, row->max_instructions);
    sum->n_begun += row->n_begun;
    sum->n_ended += row->n_ended;
    sum->sum_instructions += row->sum_instructions;
}

static void add_bucket(struct event_lengths *lengths, const struct length_row *row)
{
    if (!lengths->buckets)
        lengths->buckets = g_array_new(FALSE, FALSE, sizeof(struct length_count));
    GArray *buckets = lengths->buckets;
    guint place = 0;
    while (place < buckets->len &&
           g_array_index(buckets, struct length_count, place).bucket < row->bucket)
        place++;
    if (place == buckets->len ||
        g_array_index(buckets, struct length_count, place).bucket != row->bucket)
        g_array_insert_vals(buckets, place, &(struct length_count){ row->bucket }, 1);
    g_array_index(buckets, struct length_count, place).count += row->count;
}

void event_lengths_clear(void *lengths)
{
    g_clear_pointer(&((struct event_lengths *)lengths)->buckets, g_array_unref);
}

static bool is_complete(const struct event_lengths *lengths)
{
    uint64_t n_counted = 0;
    FOR_EACH_ITEM (const struct length_count, each, lengths->buckets)
        n_counted += each->count;
    return n_counted && n_counted == lengths->sum.n_ended;
}

/* Fills one for each event, or one for all that the selection names. */
static void gather(const struct selection *selection, bool is_one, struct event_lengths *all)
{
    const struct profile *profile = selection->profile;
    FOR_EACH_ROW (i, selection, ROWS_EVENTS) {
        const struct event_row *row = profile_event_row(profile, i);
        if (selection_has(selection, row->node, row->lane) &&
            (!is_one || selection->has_event[row->event]))
            add_counts(&all[is_one ? 0 : row->event].sum, row);
    }
    FOR_EACH_ROW (i, selection, ROWS_LENGTHS) {
        const struct length_row *row = profile_length_row(profile, i);
        if (selection_has(selection, row->node, row->lane) &&
            (!is_one || selection->has_event[row->event]))
            add_bucket(&all[is_one ? 0 : row->event], row);
    }
    for (guint i = 0; i < (is_one ? 1 : profile->event_names->len); i++)
        if (all[i].buckets && !is_complete(&all[i]))
            event_lengths_clear(&all[i]);
}

GArray *event_lengths_list(const struct selection *selection)
{
    GArray *list = g_array_new(FALSE, TRUE, sizeof(struct event_lengths));
    g_array_set_clear_func(list, event_lengths_clear);
    gather(selection, false,
           (void *)g_array_set_size(list, selection->profile->event_names->len)->data);
    return list;
}

struct event_lengths event_lengths_of_named(const struct selection *selection)
{
    struct event_lengths lengths = { 0 };
    gather(selection, true, &lengths);
    return lengths;
}

uint64_t event_lengths_percentile(const struct event_lengths *lengths, unsigned percent)
{
    const struct event_row *sum = &lengths->sum;
    uint64_t rank = (uint64_t)(((__uint128_t)sum->n_ended * percent + 99) / 100);
    uint64_t n_passed = 0;
    FOR_EACH_ITEM (const struct length_count, each, lengths->buckets) {
        n_passed += each->count;
        if (n_passed < rank || rank == sum->n_ended)
            continue;
        uint64_t first = length_bucket_first(each->bucket);
        uint64_t middle = first + (length_bucket_last(each->bucket) - first + 1) / 2;
        return rank == 1 ? sum->min_instructions
                         : CLAMP(middle, sum->min_instructions, sum->max_instructions);
    }
    return sum->max_instructions;
}
