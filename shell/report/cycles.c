/* `cycles`: the functions that call themselves, directly or through each other. */
#include "shell/query/cycles.h"
#include "shell/report/function_table.h"

enum {
    DEFAULT_CYCLES = 10,
    DEFAULT_MEMBERS = 20,
    NOTED_MEMBERS = 5,
};

static GArray *rank_members(const struct cycle *cycle, const struct costs *costs)
{
    GArray *ranking = ranking_new();
    for (guint i = 0; i < cycle->members->len; i++) {
        uint32_t function = g_array_index(cycle->members, uint32_t, i);
        ranking_add(ranking, (struct rank){ .key = (int64_t)costs->by_function[function].inclusive,
                                            .index = function });
    }
    ranking_sort(ranking);
    return ranking;
}

static json_t *describe(const struct report *report, const struct costs *costs,
                        const struct cycle *cycle)
{
    struct report part = *report;
    part.json = json_object();
    g_autoptr(GArray) members = rank_members(cycle, costs);
    function_table_add_json(&part, costs, members, members->len);
    json_object_set_new(part.json, "entries", json_count(cycle->n_entries));
    json_object_set_new(part.json, "recursive_calls", json_count(cycle->n_recursive_calls));
    json_object_set_new(part.json, "self", json_count(cycle->self));
    json_object_set_new(part.json, "inclusive", json_count(cycle->inclusive));
    return part.json;
}

static void print_cycle(struct report *report, const struct costs *costs, const struct cycle *cycle,
                        guint number)
{
    g_autoptr(GArray) members = rank_members(cycle, costs);
    fprintf(report->out, "\nCycle %u: %s %s (%s), entered %s time%s, with %s recursive call%s\n",
            number, text_count(cycle->inclusive).text, costs->metric->title,
            text_percent(cycle->inclusive, costs->total).text, text_count(cycle->n_entries).text,
            text_plural(cycle->n_entries), text_count(cycle->n_recursive_calls).text,
            text_plural(cycle->n_recursive_calls));
    guint n_shown = MIN(members->len, MAX(DEFAULT_MEMBERS, report_limit(report, members->len, 0)));
    function_table_print(report, costs, members, n_shown, COLUMN_INCLUSIVE);
    report_omitted(report, members->len, n_shown, "member");
}

bool report_cycles(struct report *report, GError **error)
{
    const char *name = report->request->arguments[0];
    g_autofree bool *functions = name ? names_match(report->profile, name, error) : NULL;
    if (name && !functions)
        return false;
    struct costs costs;
    extras_costs(report, &costs);
    struct cycles cycles;
    cycles_init(&cycles, &report->selection, &costs);

    g_autoptr(GArray) ranking = ranking_new();
    for (uint32_t i = 0; i < cycles.all->len; i++) {
        const struct cycle *cycle = cycles_at(&cycles, i);
        bool is_wanted = !functions;
        for (guint member = 0; !is_wanted && member < cycle->members->len; member++)
            is_wanted = functions[g_array_index(cycle->members, uint32_t, member)];
        if (is_wanted)
            ranking_add(ranking, (struct rank){ .key = (int64_t)cycle->inclusive, .index = i });
    }
    ranking_sort(ranking);

    guint n_shown = report_limit(report, ranking->len, DEFAULT_CYCLES);
    json_t *list = report->json ? report_json_list(report, "cycles") : NULL;
    g_autofree char *lead =
        g_strdup_printf("%s cycle%s in ", text_count(ranking->len).text, text_plural(ranking->len));
    extras_show_totals(report, lead, &costs);
    for (guint place = 0; place < n_shown; place++) {
        const struct cycle *cycle = cycles_at(&cycles, ranking_index(ranking, place));
        if (list)
            json_array_append_new(list, describe(report, &costs, cycle));
        else
            print_cycle(report, &costs, cycle, place + 1);
    }
    report_omitted(report, ranking->len, n_shown, "cycle");
    cycles_clear(&cycles);
    costs_clear(&costs);
    return true;
}

static char *list_members(const struct profile *profile, const GArray *members)
{
    GString *list = g_string_new(NULL);
    for (guint place = 0; place < MIN(members->len, NOTED_MEMBERS); place++)
        g_string_append_printf(list, "%s%s", place ? ", " : "",
                               names_function(profile, ranking_index(members, place)));
    if (members->len > NOTED_MEMBERS)
        g_string_append_printf(list, " and %u more", members->len - NOTED_MEMBERS);
    return g_string_free(list, FALSE);
}

void report_note_cycles(struct report *report, const struct costs *costs, const GArray *functions,
                        guint n_shown)
{
    struct cycles cycles;
    cycles_init(&cycles, &report->selection, costs);
    g_autofree bool *is_noted = g_new0(bool, cycles.all->len + 1);
    for (guint place = 0; place < n_shown; place++) {
        uint32_t index = cycles.of_function[ranking_index(functions, place)];
        if (index == NO_CYCLE || is_noted[index] || cycles_at(&cycles, index)->members->len < 2)
            continue;
        is_noted[index] = true;
        g_autoptr(GArray) members = rank_members(cycles_at(&cycles, index), costs);
        g_autofree char *list = list_members(report->profile, members);
        report_note(report, "%s form a cycle; see 'cycles'", list);
    }
    cycles_clear(&cycles);
}
