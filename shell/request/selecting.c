#include "shell/request/selecting.h"

#include <string.h>

/* Whoever asks for the callers of malloc with keep=mine wants to see malloc. */
static void keep_named(const struct profile *profile, struct view_options *view, const char *name)
{
    guint n_kept = g_strv_length((char **)view->kept);
    if (!name || !n_kept || n_kept == MAX_REPEATS || strpbrk(name, "*?"))
        return;
    g_autofree bool *functions = names_match(profile, name, NULL);
    if (functions || selection_is_only_inlined(profile, name))
        view->kept[n_kept] = name;
}

bool report_select_by(struct report *report, const struct filter *filter, GError **error)
{
    struct filter wider = *filter;
    for (size_t i = 0; i < G_N_ELEMENTS(wider.named); i++)
        keep_named(report->profile, &wider.view, wider.named[i]);
    struct selection selection;
    if (!selection_init(&selection, report->profile, &wider, error))
        return false;
    selection_clear(&report->selection);
    report->selection = selection;
    report->profile = selection.profile;
    return true;
}

bool report_select(struct report *report, bool shows_functions, const char *function,
                   GError **error)
{
    struct filter filter = request_filter(report->request, 0);
    filter.shows_functions = shows_functions;
    filter.named[0] = function;
    filter.named[1] = report->request->options[OPTION_UP];
    return report_select_by(report, &filter, error);
}

bool report_select_anew(struct report *copy, const struct report *report,
                        const struct request *request, bool shows_functions, GError **error)
{
    *copy = *report;
    copy->request = request;
    copy->selection = (struct selection){ 0 };
    struct filter filter = request_filter(request, 0);
    filter.range = NULL;
    filter.shows_functions = shows_functions && !request->options[OPTION_DEPS];
    if (!report_select_by(copy, &filter, error))
        return false;
    copy->selection.from = report->selection.from;
    copy->selection.to = report->selection.to;
    return true;
}

bool *report_match(struct report *report, const char *name, GError **error)
{
    bool *flags = selection_match(&report->selection, name, error);
    bool has_kept = !flags;
    for (uint32_t id = 0; !has_kept && id < report->profile->functions->len; id++)
        has_kept = flags[id] && !hiding_hides(&report->selection.hiding, id);
    if (!has_kept)
        report_note(report, "%s is hidden, so its cost is its callers'. %s", name,
                    report->request->view.kept[0] ? "Another keep= for it would show it."
                                                  : "It shows without hide=.");
    return flags;
}
