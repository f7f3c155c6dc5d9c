#include "shell/query/selection.h"

#include "shell/base/text.h"
#include "shell/profile/names.h"
#include "shell/query/frame_steps.h"

#include <string.h>

bool selection_end_at(struct selection *selection, const char *mark, GError **error)
{
    guint moment = 0;
    if (!time_find_moment(selection->profile, mark, &moment, error))
        return false;
    if (moment < selection->from || moment > selection->to)
        return fail(error, "the mark %s is outside the range", mark);
    selection->to = moment;
    return true;
}

static bool select_time(struct selection *selection, const struct filter *filter, GError **error)
{
    const struct profile *profile = selection->profile;
    if (filter->occurrence) {
        selection->to = MIN(2 * filter->occurrence - 1, selection->to);
        selection->from = selection->to - 1;
        return true;
    }
    if (filter->last)
        return time_find_last(profile, filter->last, &selection->from, error);
    return !filter->range ||
           time_find_range(profile, filter->range, &selection->from, &selection->to, error);
}

static bool select_thread(struct selection *selection, const char *text, GError **error)
{
    const struct profile *profile = selection->profile;
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(text, 10, 0, UINT32_MAX, &number, NULL))
        return fail(error, "thread= takes a thread's number, not '%s'", text);
    bool exists = false;
    for (guint lane = 0; lane < profile->lanes->len; lane++) {
        bool matches = profile_lane(profile, lane)->thread == number;
        selection->has_lane[lane] &= matches;
        exists |= matches;
    }
    selection->thread = (uint32_t)number;
    selection->limits_lanes = true;
    return exists || fail(error, "there is no thread %s; 'threads' lists them", text);
}

bool selection_event_fits(const char *event, const char *wanted, enum name_fit fit)
{
    if (names_event_fits(event, wanted, fit))
        return true;
    const char *label = names_event_label(event);
    if (!label || fit == FIT_EXACT)
        return false;
    /* A label may look like arguments. */
    if (fit == FIT_GLOB)
        return names_fits(event, wanted, fit);
    g_autofree char *function = g_strndup(event, (size_t)(label - 1 - event));
    return names_event_fits(function, wanted, FIT_EXACT) || names_event_fits(function, wanted, fit);
}

static bool *match_events(const struct profile *profile, const char *wanted, GError **error)
{
    const GPtrArray *names = profile->event_names;
    g_autofree bool *flags = g_new0(bool, names->len + 1);
    for (enum name_fit fit = 0; fit < N_NAME_FITS; fit++) {
        bool has_any = false;
        for (guint event = 0; event < names->len; event++)
            has_any |= flags[event] = selection_event_fits(names->pdata[event], wanted, fit);
        if (has_any)
            return g_steal_pointer(&flags);
    }
    fail(error, "there is no event '%s'; %s", wanted,
         text_advice(wanted, names, "'events' lists them"));
    return NULL;
}

static bool select_event(struct selection *selection, const char *name, GError **error)
{
    const struct profile *profile = selection->profile;
    selection->has_event = match_events(profile, name, error);
    selection->limits_lanes = true;
    for (guint id = 0; selection->has_event && id < profile->lanes->len; id++) {
        const struct lane *lane = profile_lane(profile, id);
        bool matches = false;
        for (uint32_t i = 0; i < lane->n_labels; i++)
            matches |=
                selection
                    ->has_event[MIN(profile_label(profile, lane, i), profile->event_names->len)];
        selection->has_lane[id] &= matches;
    }
    return selection->has_event != NULL;
}

static const struct profile *recorded_of(const struct profile *profile)
{
    return profile->recorded ? profile->recorded : profile;
}

bool *selection_match(const struct selection *selection, const char *name, GError **error)
{
    const struct profile_view *view = view_around(selection->profile);
    bool *flags = names_match(selection->profile, name, error);
    for (uint32_t id = 0; flags && view && view->is_expanded && id < view->hidden_function; id++) {
        bool is_meant = flags[id];
        flags[id] = false;
        flags[expansion_function(&view->expansion, id)] |= is_meant;
    }
    return flags;
}

static bool has_inlined_match(const struct profile *recorded, const char *name)
{
    g_autofree bool *hosts = view_find_hosts(recorded, name);
    return hosts != NULL;
}

bool selection_is_only_inlined(const struct profile *profile, const char *name)
{
    g_autofree bool *compiled = names_match(recorded_of(profile), name, NULL);
    return !compiled && has_inlined_match(recorded_of(profile), name);
}

static bool has_inlined_pattern(const struct profile *profile, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (!g_str_equal(*patterns, "mine") && !g_str_has_prefix(*patterns, "object:") &&
            !g_str_has_prefix(*patterns, "file:") && selection_is_only_inlined(profile, *patterns))
            return true;
    return false;
}

static bool is_in_c_library(const struct profile *profile, uint32_t function)
{
    const char *name = names_object(profile, function);
    return g_str_has_prefix(name, "libc.so") || g_str_has_prefix(name, "libm.so") ||
           g_str_has_prefix(name, "ld-linux");
}

/* Each report on a running program makes its view anew, which with many contexts takes longer than
 * the report. That is not worth it for the inside of the C library alone. */
static bool is_worth_expanding(const struct profile *profile)
{
    enum {
        MANY_CONTEXTS = 20000
    };
    if (profile->end != END_NONE || profile->nodes->len < MANY_CONTEXTS)
        return true;
    const struct inlining *inlining = inlining_of(profile);
    for (uint32_t copy = 1; copy < inlining->copies->len; copy++)
        if (!is_in_c_library(profile, inlining_copy(inlining, copy)->code.function))
            return true;
    return inlining->copies->len == 1;
}

static bool choose_inlining(struct selection *selection, const struct filter *filter,
                            GError **error)
{
    const struct profile *profile = selection->profile;
    const struct view_options *view = &filter->view;
    selection->spares_c_library = view->expands_inlined && filter->shows_functions &&
                                  !(view->given & GIVEN_INLINED) && !is_worth_expanding(profile);
    if (view->expands_inlined && !selection->spares_c_library) {
        selection->expands_inlined =
            filter->shows_functions || (filter->under && has_inlined_match(profile, filter->under));
        return true;
    }
    const char *names[] = { filter->under, filter->named[0], filter->named[1] };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (!names[i] || !selection_is_only_inlined(profile, names[i]))
            continue;
        if (view->given & GIVEN_INLINED)
            return fail(error, "'%s' ran only inlined, so it is no function with inlined=off",
                        names[i]);
        selection->expands_inlined = true;
    }
    selection->expands_inlined |=
        filter->shows_functions && !(view->given & GIVEN_INLINED) &&
        (has_inlined_pattern(profile, view->hidden) || has_inlined_pattern(profile, view->kept));
    return true;
}

static bool *find_hidden(const struct selection *selection, const struct profile_view *view)
{
    const struct profile *profile = &view->profile;
    bool *is_hidden = g_new0(bool, profile->functions->len);
    for (uint32_t id = N_PSEUDO_FUNCTIONS; id < view->hidden_function; id++) {
        const struct declared *declared = view_declared(profile, id);
        struct code entry = profile_function(profile, id)->entry;
        struct source_frame frame = source_bare_frame(profile, id);
        if (declared && declared->copy && !declared->compiled) {
            entry = inlining_copy(view->expansion.inlining, declared->copy)->code;
            frame.is_inlined = true;
        }
        const struct source_scope *scope =
            declared ? declared->scope : source_scope_at(profile, &entry, &(uint64_t){ 0 });
        while (!declared && scope && scope->outer)
            scope = scope->outer;
        frame.scope = scope;
        frame.file = scope && scope->file ? scope->file : source_entry(profile, id).file;
        uint32_t same = view->is_expanded ? expansion_function(&view->expansion, id) : id;
        is_hidden[id] =
            same < id ? is_hidden[same] : frame_patterns_hide(selection->patterns, &entry, &frame);
    }
    return is_hidden;
}

static bool has_bounded_root(const struct selection *selection)
{
    for (uint32_t number = 1; number < selection->tree.n_frames; number++) {
        struct frame frame = frame_at(&selection->tree, number);
        if (frame.is_bounded && !frame.is_recursive && selection->is_root[frame.function])
            return true;
    }
    return false;
}

static bool select_contexts(struct selection *selection, const struct filter *filter,
                            GError **error)
{
    if (!choose_inlining(selection, filter, error))
        return false;
    bool hides = filter->shows_functions && frame_patterns_any(selection->patterns);
    const struct profile_view *view =
        filter->view.regroups_regions && (filter->shows_functions || filter->under)
            ? view_regrouped(selection->profile, selection->expands_inlined)
            : NULL;
    if (!view && (hides || selection->expands_inlined))
        view = view_of(selection->profile, selection->expands_inlined);
    if (view && (hides || view->is_expanded || view->profile.regrouped)) {
        selection->profile = &view->profile;
        selection->tree = view->tree;
    }
    selection->limits_nodes = filter->under != NULL;
    if (filter->under && !(selection->is_root = selection_match(selection, filter->under, error)))
        return false;
    selection->is_partial = filter->under && has_bounded_root(selection);
    /* Only hiding makes that one. */
    bool is_under_hidden = g_strcmp0(filter->under, HIDDEN_NAME) == 0;
    if (hides) {
        selection->tree = (struct frame_tree){ 0 };
        hiding_init(&selection->hiding, &selection->tree, view, find_hidden(selection, view),
                    is_under_hidden ? NULL : selection->is_root);
    }
    if (filter->under && (!hides || is_under_hidden)) {
        g_auto(owned_frame_tree) from = selection->tree;
        selection->tree = (struct frame_tree){ 0 };
        frame_steps_under(&selection->tree, &from, selection->is_root);
    }
    return true;
}

uint32_t selection_kept_copy(const struct selection *selection, uint32_t copy)
{
    const struct expansion *expansion = &view_around(selection->profile)->expansion;
    while (copy && hiding_hides(&selection->hiding, expansion_function_in(expansion, 0, copy)))
        copy = inlining_copy(expansion->inlining, copy)->outer;
    return copy;
}

static bool *all_flags(guint n_flags)
{
    return memset(g_new(bool, n_flags + 1), true, n_flags + 1);
}

bool selection_init(struct selection *selection, const struct profile *profile,
                    const struct filter *filter, GError **error)
{
    profile = recorded_of(profile);
    *selection = (struct selection){ .profile = profile,
                                     .to = profile_now(profile),
                                     .thread = ALL_THREADS,
                                     .has_lane = all_flags(profile->lanes->len),
                                     .tree = frame_tree_whole(profile),
                                     .amounts_store = g_ptr_array_new_with_free_func(g_free) };
    const struct profile_view *regrouped =
        filter->view.regroups_regions ? view_regrouped(profile, false) : NULL;
    selection->patterns = frame_patterns_new(profile, &filter->view, error);
    selection->stacks = stack_view_new(regrouped ? &regrouped->profile : profile, &filter->view,
                                       selection->patterns);
    if (selection->patterns && select_time(selection, filter, error) &&
        (!filter->thread || select_thread(selection, filter->thread, error)) &&
        (!filter->event || select_event(selection, filter->event, error)) &&
        select_contexts(selection, filter, error))
        return true;
    selection_clear(selection);
    return false;
}

void selection_clear(struct selection *selection)
{
    g_clear_pointer(&selection->has_lane, g_free);
    g_clear_pointer(&selection->has_event, g_free);
    g_clear_pointer(&selection->stacks, stack_view_free);
    g_clear_pointer(&selection->patterns, frame_patterns_free);
    g_clear_pointer(&selection->is_root, g_free);
    hiding_clear(&selection->hiding);
    frame_tree_clear(&selection->tree);
    g_clear_pointer(&selection->amounts_store, g_ptr_array_unref);
}
