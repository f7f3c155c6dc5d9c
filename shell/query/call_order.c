#include "shell/query/call_order.h"

/* The next line to make a call. */
struct succession {
    int from;
    int to;
    /* The lines of the loop that went round between them; zeros if none did. */
    int loop_first;
    int loop_last;
};

static void find_lines_of_loop(const struct profile *profile, uint32_t number,
                               struct succession *step)
{
    const struct dep_loop *loop = profile_dep_loop(profile, number);
    const struct code *head = &profile_dep_statement(profile, loop->head)->start;
    uint64_t closing = profile_dep_statement(profile, loop->closing)->start.offset;
    step->loop_first = MIN(step->from, step->to);
    step->loop_last = MAX(step->from, step->to);
    for (uint32_t id = 0; id < profile->dep_statements->len; id++) {
        const struct code *start = &profile_dep_statement(profile, id)->start;
        if (start->function != head->function || start->offset < MIN(head->offset, closing) ||
            start->offset > MAX(head->offset, closing))
            continue;
        int line = dep_statement_line(profile, id);
        step->loop_first = MIN(step->loop_first, line ?: step->from);
        step->loop_last = MAX(step->loop_last, line);
    }
}

GArray *call_order_of(const struct dep_survey *survey, uint32_t function)
{
    const struct profile *profile = survey->profile;
    if (!survey->has_order)
        return NULL;
    GArray *order = g_array_new(FALSE, FALSE, sizeof(struct succession));
    const GPtrArray *rows = survey->rows[function];
    for (guint i = 0; rows && i < rows->len; i++) {
        const struct flow_row *row = rows->pdata[i];
        if (!(row->flags & FLOW_OF_ORDER))
            continue;
        struct succession step = { dep_statement_line(profile, row->from),
                                   dep_statement_line(profile, row->to) };
        if (row->loop)
            find_lines_of_loop(profile, row->loop - 1, &step);
        g_array_append_val(order, step);
    }
    return order;
}

static bool leads(const GArray *order, int from, int to)
{
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    g_hash_table_add(reached, GINT_TO_POINTER(from));
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        FOR_EACH_ITEM (const struct succession, step, order) {
            bool loop_has_both =
                step->loop_first <= MIN(from, to) && MAX(from, to) <= step->loop_last;
            if (loop_has_both || !g_hash_table_contains(reached, GINT_TO_POINTER(step->from)))
                continue;
            if (step->to == to)
                return true;
            has_grown |= g_hash_table_add(reached, GINT_TO_POINTER(step->to));
        }
    }
    return false;
}

bool call_order_joins(const GArray *order, int first, int second)
{
    return !order || leads(order, first, second) || leads(order, second, first);
}
