#include "shell/query/placement.h"

#include "shell/base/arrays.h"
#include "shell/query/parallel_nodes.h"

static const struct place *place_at(const struct placement *placement, guint number)
{
    return &g_array_index(placement->places, struct place, number);
}

struct splitter {
    const struct placement *placement;
    /* By recorded node: the nearest body's context at or above it; and for those, their cost in all
     * and in the segment. */
    uint32_t *start_of;
    uint64_t *in_all;
    uint64_t *in_segment;
    /* For the places of the row at hand. */
    GArray *bounds;
};

/* Leaves the running share after each place in `bounds`. */
static void find_bounds(const struct splitter *splitter, struct span_of_places span)
{
    double *bounds = (void *)g_array_set_size(splitter->bounds, span.n_places)->data;
    double sum = 0;
    for (int is_of_whole_run = 0; is_of_whole_run < 2 && sum <= 0; is_of_whole_run++) {
        for (guint i = 0; i < span.n_places; i++) {
            const struct place *place = place_at(splitter->placement, span.first + i);
            uint32_t start = place->start;
            bool is_timed = !is_of_whole_run && start < splitter->placement->recorded->nodes->len &&
                            splitter->in_all[start];
            bounds[i] = sum += place->weight * (is_timed ? (double)splitter->in_segment[start] /
                                                               (double)splitter->in_all[start]
                                                         : 1);
        }
    }
    for (guint i = 0; i < span.n_places; i++)
        bounds[i] = sum > 0 && i + 1 < span.n_places ? bounds[i] / sum : 1;
}

static uint64_t up_to(const struct splitter *splitter, guint n_places, uint64_t amount)
{
    double bound = n_places ? g_array_index(splitter->bounds, double, n_places - 1) : 0;
    double part = (double)amount * bound + 0.5;
    return bound < 1 && part < (double)amount ? (uint64_t)part : amount;
}

static uint64_t share_of(const struct splitter *splitter, guint place, uint64_t amount)
{
    return up_to(splitter, place + 1, amount) - up_to(splitter, place, amount);
}

static void split_cost(const struct splitter *splitter, const struct cost_row *row)
{
    const struct placement *placement = splitter->placement;
    struct span_of_places span = placement->spans[row->node];
    GArray *rows = placement->extended->rows[ROWS_COSTS];
    if (!span.n_places)
        g_array_append_vals(rows, row, 1);
    find_bounds(splitter, span);
    for (guint i = 0; i < span.n_places; i++) {
        struct cost_row part = { place_at(placement, span.first + i)->node, row->lane,
                                 share_of(splitter, i, row->self_instructions),
                                 share_of(splitter, i, row->n_calls) };
        if (part.self_instructions | part.n_calls)
            g_array_append_val(rows, part);
    }
}

static void split_meter(const struct splitter *splitter, const struct context_meter_row *row)
{
    const struct placement *placement = splitter->placement;
    struct span_of_places span = placement->spans[row->node];
    GArray *rows = placement->extended->rows[ROWS_CONTEXT_METERS];
    if (!span.n_places)
        g_array_append_vals(rows, row, 1);
    find_bounds(splitter, span);
    for (guint i = 0; i < span.n_places; i++) {
        struct context_meter_row part = *row;
        part.node = place_at(placement, span.first + i)->node;
        if ((part.amount = share_of(splitter, i, row->amount)))
            g_array_append_val(rows, part);
    }
}

static void split_segment(const struct splitter *splitter, guint segment)
{
    const struct profile *recorded = splitter->placement->recorded;
    struct profile *extended = splitter->placement->extended;
    const guint *first = profile_moment(recorded, segment)->n_rows;
    const guint *after = profile_moment(recorded, segment + 1)->n_rows;
    for (guint i = first[ROWS_COSTS]; i < after[ROWS_COSTS]; i++)
        splitter->in_segment[splitter->start_of[profile_cost_row(recorded, i)->node]] +=
            profile_cost_row(recorded, i)->self_instructions;
    for (guint i = first[ROWS_COSTS]; i < after[ROWS_COSTS]; i++)
        split_cost(splitter, profile_cost_row(recorded, i));
    for (guint i = first[ROWS_CONTEXT_METERS]; i < after[ROWS_CONTEXT_METERS]; i++)
        split_meter(splitter, profile_context_meter_row(recorded, i));
    for (guint i = first[ROWS_COSTS]; i < after[ROWS_COSTS]; i++)
        splitter->in_segment[splitter->start_of[profile_cost_row(recorded, i)->node]] = 0;
    struct moment *end = &g_array_index(extended->moments, struct moment, segment + 1);
    end->n_rows[ROWS_COSTS] = extended->rows[ROWS_COSTS]->len;
    end->n_rows[ROWS_CONTEXT_METERS] = extended->rows[ROWS_CONTEXT_METERS]->len;
}

void placement_split_rows(const struct placement *placement)
{
    const struct profile *profile = placement->recorded;
    g_autofree uint32_t *start_of = g_new0(uint32_t, profile->nodes->len + 1);
    g_autofree uint64_t *in_all = g_new0(uint64_t, profile->nodes->len + 1);
    g_autofree uint64_t *in_segment = g_new0(uint64_t, profile->nodes->len + 1);
    g_autoptr(GArray) bounds = g_array_new(FALSE, FALSE, sizeof(double));
    const uint8_t *parts = parallel_nodes_of(profile)->parts;
    for (uint32_t id = 1; id < profile->nodes->len; id++)
        start_of[id] = parts[id] & NODE_IS_BODY ? id : start_of[profile_node(profile, id)->parent];
    FOR_EACH_ITEM (const struct cost_row, row, profile->rows[ROWS_COSTS])
        in_all[start_of[row->node]] += row->self_instructions;
    struct splitter splitter = { placement, start_of, in_all, in_segment, bounds };
    for (guint segment = 0; segment < profile_now(profile); segment++)
        split_segment(&splitter, segment);
}
