#include "shell/query/independence.h"

#include "shell/profile/shown_names.h"
#include "shell/query/call_order.h"

static int compare_calls(const void *first, const void *second)
{
    const struct call *a = first;
    const struct call *b = second;
    int by_cost = COMPARE(b->inclusive, a->inclusive);
    return COMPARE(a->line, b->line) ?: by_cost ?: COMPARE(a->callee, b->callee);
}

/* The call graph gives a recursive call no cost, so that nothing counts twice. */
static uint64_t cost_of_recursion(const struct dep_survey *survey, uint32_t function, int line)
{
    uint64_t sum = 0;
    for (uint32_t id = 0; id < survey->profile->dep_statements->len; id++) {
        uint64_t cost = survey->figures[SUBJECT_RECURSION][id].values[DEP_SERIAL];
        if (cost && profile_dep_statement(survey->profile, id)->start.function == function &&
            dep_statement_line(survey->profile, id) == line)
            sum += cost;
    }
    return sum;
}

static GArray *find_calling_lines(const struct dep_survey *survey, const struct costs *costs,
                                  uint32_t function)
{
    const struct profile *profile = survey->profile;
    g_autofree bool *involving = g_new0(bool, profile->functions->len + 1);
    involving[function] = true;
    g_autoptr(GArray) calls = costs_calls(costs, involving);
    g_array_sort(calls, compare_calls);
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct calling_line));
    struct calling_line *last = NULL;
    FOR_EACH_ITEM (const struct call, call, calls) {
        if (call->caller != function || call->line <= 0)
            continue;
        guint place = lines->len - (last && last->line == call->line);
        last = ARRAY_ITEM(lines, struct calling_line, place, call->line);
        const char *name = shown_function(profile, call->callee);
        g_autofree char *joined = last->callees ? g_strjoin(", ", last->callees, name, NULL) : NULL;
        last->callees = g_intern_string(joined ? joined : name);
        last->costliest = last->costliest ?: name;
        last->n_instructions += call->inclusive;
        if (call->callee == function)
            last->n_instructions += cost_of_recursion(survey, function, call->line);
        last->is_recursive |= !call->inclusive;
    }
    return lines;
}

/* The set of lines that must wait for `start`. */
static GHashTable *find_followers(const GArray *dependences, int start)
{
    GHashTable *followers = g_hash_table_new(NULL, NULL);
    g_hash_table_add(followers, GINT_TO_POINTER(start));
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        FOR_EACH_ITEM (const struct dependence, dependence, dependences)
            if (!dependence->is_removable &&
                g_hash_table_contains(followers, GINT_TO_POINTER(dependence->from)))
                has_grown |= g_hash_table_add(followers, GINT_TO_POINTER(dependence->to));
    }
    return followers;
}

static uint64_t weight_of(const struct calling_line *line)
{
    return line->is_recursive && !line->n_instructions ? UINT64_MAX : line->n_instructions;
}

static int compare_pairs(const void *first, const void *second)
{
    const struct call_pair *a = first;
    const struct call_pair *b = second;
    uint64_t a_gain = MIN(weight_of(&a->first), weight_of(&a->second));
    uint64_t b_gain = MIN(weight_of(&b->first), weight_of(&b->second));
    int by_lines = COMPARE(a->first.line, b->first.line) ?: COMPARE(a->second.line, b->second.line);
    return COMPARE(b_gain, a_gain) ?: by_lines;
}

static bool are_joined(const GArray *dependences, const struct call_pair *pair)
{
    FOR_EACH_ITEM (const struct dependence, each, dependences)
        if (!each->is_removable && MIN(each->from, each->to) == pair->first.line &&
            MAX(each->from, each->to) == pair->second.line)
            return true;
    return false;
}

static bool has_line(const GPtrArray *sets, guint index, int line)
{
    return g_hash_table_contains(sets->pdata[index], GINT_TO_POINTER(line));
}

static GArray *find_pairs(const struct dep_survey *survey, const struct costs *costs,
                          uint32_t function, bool wants_joined)
{
    g_autoptr(GArray) dependences = dependences_of_function(survey, function, true);
    g_autoptr(GArray) lines = find_calling_lines(survey, costs, function);
    g_autoptr(GArray) order = call_order_of(survey, function);
    g_autoptr(GPtrArray) followers =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(struct call_pair));
    for (guint i = 0; i < lines->len; i++) {
        struct call_pair pair = { .second = g_array_index(lines, struct calling_line, i) };
        if (!wants_joined)
            g_ptr_array_add(followers, find_followers(dependences, pair.second.line));
        for (guint j = 0; j < i; j++) {
            pair.first = g_array_index(lines, struct calling_line, j);
            bool is_wanted = wants_joined ? are_joined(dependences, &pair)
                                          : !has_line(followers, j, pair.second.line) &&
                                                !has_line(followers, i, pair.first.line);
            if (is_wanted && call_order_joins(order, pair.first.line, pair.second.line))
                g_array_append_val(pairs, pair);
        }
    }
    g_array_sort(pairs, compare_pairs);
    return pairs;
}

GArray *independence_find(const struct dep_survey *survey, const struct costs *costs,
                          uint32_t function)
{
    return find_pairs(survey, costs, function, false);
}

GArray *independence_find_joined(const struct dep_survey *survey, const struct costs *costs,
                                 uint32_t function)
{
    return find_pairs(survey, costs, function, true);
}
