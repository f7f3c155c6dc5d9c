/* `annotate`: which instructions and calls belong on the lines of a function or a file. */
#include "shell/query/line_costs.h"
#include "shell/report/function_table.h"
#include "shell/report/listing.h"

#include <string.h>

/* The innermost frame in the file, or in an inlined function of that name. */
static const struct source_frame *frame_named(const GArray *frames, const void *name)
{
    for (guint i = 0; i < frames->len; i++) {
        const struct source_frame *frame = &g_array_index(frames, struct source_frame, i);
        if (source_path_matches(frame->file, name) || strcmp(frame->function, name) == 0)
            return frame;
    }
    return NULL;
}

struct subject {
    /* NULL unless compiled functions are meant. */
    const bool *functions;
    frame_chooser choose;
    const char *name;
};

/* False if the selection has no costs per line. */
static bool list_costs(const struct report *report, const struct subject *subject, GArray *listing)
{
    g_autofree uint64_t *counts = line_costs_blocks(&report->selection);
    if (!counts)
        return false;
    g_autoptr(GArray) costs =
        line_costs_sum(report->profile, counts, subject->functions, subject->choose, subject->name);
    for (guint i = 0; i < costs->len; i++) {
        const struct line_cost *cost = &g_array_index(costs, struct line_cost, i);
        listing_add_cost(listing, cost->file, cost->line, cost->self);
    }
    return true;
}

static void list_calls(const struct profile *profile, const struct costs *costs,
                       const struct subject *subject, GArray *listing)
{
    g_autoptr(GArray) calls =
        costs_calls_placed(costs, profile, subject->functions, subject->choose, subject->name);
    for (guint i = 0; i < calls->len; i++) {
        const struct call *call = &g_array_index(calls, struct call, i);
        if (!subject->functions || subject->functions[call->caller])
            listing_add_call(listing, call);
    }
}

/* Whether any code that ever ran is the subject's, whatever the selection. */
static bool exists(const struct profile *profile, const struct subject *subject)
{
    g_autofree uint64_t *counts = g_new(uint64_t, profile->blocks->len + 1);
    for (guint block = 0; block < profile->blocks->len; block++)
        counts[block] = 1;
    g_autoptr(GArray) costs = line_costs_sum(profile, counts, NULL, subject->choose, subject->name);
    return costs->len > 0;
}

static void show_functions(struct report *report, const struct costs *costs, const bool *functions)
{
    g_autoptr(GArray) chosen = function_table_choose(report->profile, costs, functions);
    if (report->json)
        function_table_add_json(report, costs, chosen, chosen->len);
    else
        function_table_print(report, costs, chosen, chosen->len);
}

/* `./src/a.c` and `../b/a.c` mean files from here; `a.c` means any of that name. */
static char *resolve_relative(const struct request *request)
{
    const char *name = request->arguments[0];
    g_autofree char *path = request_path(request, name);
    bool is_relative = g_str_has_prefix(name, "./") || g_str_has_prefix(name, "../");
    return is_relative ? g_canonicalize_filename(path, NULL) : g_strdup(name);
}

bool report_annotate(struct report *report, GError **error)
{
    g_autofree char *name = resolve_relative(report->request);
    g_autoptr(GError) no_function = NULL;
    g_autofree bool *functions = names_match(report->profile, name, &no_function);
    struct subject subject = { functions, functions ? source_choose_own : frame_named, name };

    struct costs costs;
    report_costs(report, &costs);
    g_autoptr(GArray) listing = listing_new();
    bool with_self = list_costs(report, &subject, listing);
    list_calls(report->profile, &costs, &subject, listing);
    bool is_known = functions || listing->len || exists(report->profile, &subject);
    if (is_known) {
        if (!with_self)
            report_note(report,
                        "This filter gives costs only per function and call, not per line.");
        if (!report->json)
            report_heading(report, "%s instructions", text_count(costs.total).text);
        if (functions)
            show_functions(report, &costs, functions);
        listing_show(report, listing, costs.total, with_self);
    }
    costs_clear(&costs);
    if (!is_known && strpbrk(name, "./"))
        return fail(error,
                    "no code from a function or source file '%s' has run; was it compiled "
                    "with -g?",
                    name);
    return is_known || fail(error, "%s", no_function->message);
}
