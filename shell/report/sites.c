#include "shell/report/sites.h"

#include "shell/report/type_tables.h"

#include <string.h>

enum {
    MAX_OFFERED = 4
};

struct sites_choice sites_choose(const struct report *report)
{
    struct sites_choice choice = { report->selection.stacks, report->request->arguments[0] };
    if (choice.word &&
        !g_ascii_string_to_unsigned(choice.word, 10, 1, G_MAXUINT, &choice.place, NULL))
        choice.node = stack_find_site(choice.stacks, choice.word);
    return choice;
}

bool sites_choice_has(const struct sites_choice *choice, uint32_t node, guint place)
{
    if (!choice->word || choice->place)
        return !choice->word || choice->place == place + 1;
    const struct stack *stack = stack_of(choice->stacks, node);
    if (choice->node)
        return stack_number(stack) == stack_number(stack_of(choice->stacks, choice->node));
    for (; stack; stack = stack->outer) {
        const struct source_frame *frame = &stack->place->source;
        g_autofree char *position = g_strdup_printf("%s:%d", frame->file ?: "", frame->line);
        if (source_path_matches(position, choice->word) || source_frame_fits(frame, choice->word))
            return true;
    }
    return false;
}

bool sites_fail(const struct sites_choice *choice, GError **error)
{
    if (choice->node)
        return fail(
            error, "the site %s has nothing for this report, in this range and under these filters",
            choice->word);
    return fail(error,
                "no allocation site fits '%s'; give its id, its place in the list, a function in "
                "its stack, or FILE:LINE",
                choice->word);
}

void sites_add_types(const struct report *report, struct table *table)
{
    struct stack_view *view = report->selection.stacks;
    const struct column *stack = table_column(table, "stack");
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
    g_autofree void **keys = g_new(void *, table->rows->len + 1);
    for (guint place = 0; place < table->rows->len; place++) {
        uint32_t node = (uint32_t)table_cell(table, place, stack)->count;
        keys[place] = GUINT_TO_POINTER(stack_number(stack_of(view, node)));
        g_hash_table_insert(types, keys[place], NULL);
    }
    type_usage_of_stacks(report->profile, view, types);
    for (guint place = 0; place < table->rows->len; place++)
        *table_cell(table, place, table_column(table, "type")) =
            type_tables_cell(g_hash_table_lookup(types, keys[place]));
}

bool sites_rank(const struct report *report, struct table *table, const char *default_sort,
                guint default_for_people, GError **error)
{
    struct sites_choice choice = sites_choose(report);
    const struct column *stack = table_column(table, "stack");
    if (report->request->sort || default_sort)
        table_sort(table,
                   columns_find_sort(table->columns, request_sort(report->request, default_sort)));
    guint n_chosen = 0;
    for (guint place = 0; place < table->rows->len; place++)
        if (sites_choice_has(&choice, (uint32_t)table_cell(table, place, stack)->count, place))
            *table_row(table, n_chosen++) = *table_row(table, place);
    g_array_set_size(table->rows, n_chosen);
    table_cut(table, report_limit(report, n_chosen, default_for_people));
    sites_add_types(report, table);
    if (n_chosen || !choice.word)
        return true;
    /* People would get a heading with nothing below it. */
    g_ptr_array_set_size(report->tables, 0);
    return sites_fail(&choice, error);
}

char *sites_label(const struct report *report, uint32_t node, guint n_sites)
{
    const char *id = stack_site_id(report->selection.stacks, node);
    return n_sites > 1 ? g_strdup_printf("%s +%s", id, text_count(n_sites - 1).text) : g_strdup(id);
}

char *sites_describe_group(const struct report *report, const struct site_group *group)
{
    if (group->by == SITES_BY_CALLERS)
        return stack_callers(report->selection.stacks, group->sum.node);
    if (group->by == SITES_BY_OBJECT)
        return g_strconcat(names_object(report->profile, group->stack->place->code.function),
                           ", with no call of yours", NULL);
    const struct source_frame *frame = &group->stack->place->source;
    g_autofree char *position = source_position(frame->file, frame->line);
    GString *text = g_string_new(shown_frame(frame));
    if (*position)
        g_string_append_printf(text, " at %s", position);
    if (group->callee)
        g_string_append_printf(text, ", through %s", shown_frame(&group->callee->place->source));
    return g_string_free(text, FALSE);
}

void sites_offer_wrappers(struct report *report, const GPtrArray *wrappers)
{
    g_autoptr(GString) names = g_string_new("");
    g_autoptr(GString) options = g_string_new("");
    guint n_offered = MIN(wrappers->len, MAX_OFFERED);
    for (guint i = 0; i < n_offered; i++) {
        const char *name = wrappers->pdata[i];
        const char *quote = strpbrk(name, " <>(){}*&") ? "'" : "";
        name = shown_name(name);
        g_string_append_printf(names, "%s%s", !i ? "" : i + 1 < n_offered ? ", " : " and ", name);
        g_string_append_printf(options, "%shide=%s%s%s", i ? " " : "", quote, name, quote);
    }
    if (n_offered)
        report_note(
            report,
            "%s %s the size on to the allocator and return%s the block. To give the blocks to "
            "the callers, add %s here, or --alloc-fn to the run.",
            names->str,
            n_offered > 1 ? "look like wrappers, which only pass"
                          : "looks like a wrapper, which only passes",
            n_offered > 1 ? "" : "s", options->str);
}
