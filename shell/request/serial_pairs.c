#include "shell/request/serial_pairs.h"

static void clear_pair(void *pair)
{
    g_array_unref(((struct serial_pair *)pair)->blockers);
}

GArray *serial_pair_array(void)
{
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(struct serial_pair));
    g_array_set_clear_func(pairs, clear_pair);
    return pairs;
}

static void add_row(GArray *blockers, struct dep_sources *sources, const struct flow_row *row)
{
    const struct profile *profile = sources->survey->profile;
    struct loop_fact fact =
        loop_fact_of_row(profile, row, row->kind == DEP_RAW ? ROLE_CARRIED : ROLE_COPY);
    fact.distance = 0;
    struct source_spot home = dep_sources_spot(sources, &fact.own_from, 0);
    struct dep_name name = dep_name_of(sources, &fact, &home);
    blockers_add(blockers, sources, &fact, &name, &home);
}

static GArray *find_blockers(struct dep_sources *sources, uint32_t function,
                             const struct call_pair *calls)
{
    const struct profile *profile = sources->survey->profile;
    const GPtrArray *rows = sources->survey->rows[function];
    GArray *blockers = blockers_new();
    for (guint i = 0; rows && i < rows->len; i++) {
        const struct flow_row *row = rows->pdata[i];
        int from = dep_statement_line(profile, row->from);
        int to = dep_statement_line(profile, row->to);
        if (!(row->flags & (FLOW_REMOVABLE | FLOW_OF_ORDER)) &&
            MIN(from, to) == calls->first.line && MAX(from, to) == calls->second.line)
            add_row(blockers, sources, row);
    }
    blockers_sort(blockers);
    return blockers;
}

void serial_pairs_add(GArray *pairs, struct dep_sources *sources, const struct costs *costs,
                      uint32_t function, uint64_t min_instructions)
{
    g_autoptr(GArray) all = independence_find_joined(sources->survey, costs, function);
    FOR_EACH_ITEM (const struct call_pair, calls, all)
        if (call_pair_saving(calls) >= MAX(min_instructions, 1))
            g_array_append_vals(
                pairs,
                &(struct serial_pair){ function, *calls, find_blockers(sources, function, calls) },
                1);
}

static int compare_savings(const void *first, const void *second)
{
    return COMPARE(call_pair_saving(&((const struct serial_pair *)second)->calls),
                   call_pair_saving(&((const struct serial_pair *)first)->calls));
}

void serial_pairs_sort(GArray *pairs)
{
    g_array_sort(pairs, compare_savings);
}
