/* A view's functions. */
#include "shell/export/html/page.h"

/* As shell/web/view.js reads them. */
enum {
    IS_INLINED = 1,
    IS_OWN = 2,
    IS_SEVERAL = 4,
};

/* A function that stands for a group, and the report that it is of. */
static const struct report *member_of(const struct page_view *view, uint32_t group,
                                      uint32_t *function)
{
    enum side side = pairing_side(&view->comparison.pairing, group);
    *function = pairing_group(&view->comparison.pairing, group)->functions[side];
    return page_side(view->report, side);
}

/* Flags those that have the signature and the object of another, such as a function's closures. */
static bool *find_namesakes(const struct page_view *view, const bool *is_used)
{
    bool *has_namesake = g_new0(bool, page_count_groups(view) + 1);
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t group = N_PSEUDO_FUNCTIONS; group < page_count_groups(view); group++) {
        if (!is_used[group])
            continue;
        uint32_t function = 0;
        const struct profile *profile = member_of(view, group, &function)->profile;
        g_autofree char *signature = names_signature(profile, function);
        char *key = g_strconcat(signature, "\n", names_object(profile, function), NULL);
        uint32_t earlier = GPOINTER_TO_UINT(g_hash_table_lookup(firsts, key));
        has_namesake[group] = has_namesake[earlier] = earlier != 0;
        g_hash_table_insert(firsts, key, GUINT_TO_POINTER(group));
    }
    return has_namesake;
}

static void pack_function(struct page_view *view, GString *list, uint32_t group, unsigned flags,
                          bool has_namesake)
{
    const struct pairing *pairing = &view->comparison.pairing;
    const struct group *members = pairing_group(pairing, group);
    uint32_t function = 0;
    const struct report *report = member_of(view, group, &function);
    const struct profile *profile = report->profile;
    const char *name = pairing_name(pairing, group);
    g_autofree char *signature =
        members->is_nameless ? g_strdup(name) : names_signature(profile, function);
    struct source_frame entry = source_entry(profile, function);
    if (own_code_has(frame_patterns_own(report->selection.patterns),
                     &profile_function(profile, function)->entry, &entry))
        flags |= IS_OWN;
    if (members->n_members[OLD] > 1 || members->n_members[NEW] > 1)
        flags |= IS_SEVERAL;
    g_autofree char *place = has_namesake ? names_place(profile, function, false) : NULL;
    const char *texts[] = { name, names_object(profile, function), signature,
                            pairing_shown_name(pairing, group), place };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        PAGE_PACK(list, page_text_place(view->page->texts, texts[i]));
    PAGE_PACK(list, flags);
}

static void pack_pseudo_function(struct page_view *view, GString *list, const char *name)
{
    uint32_t text = page_text_place(view->page->texts, name);
    PAGE_PACK(list, text, 0, text, text, 0, 0);
}

void page_add_functions(struct page_view *view)
{
    guint n_groups = page_count_groups(view);
    g_autofree bool *is_used = g_new0(bool, n_groups + 1);
    g_autofree uint8_t *flags = g_new0(uint8_t, n_groups + 1);
    FOR_EACH_SIDE (side, view->report) {
        const struct selection *selection = &page_side(view->report, side)->selection;
        g_autofree bool *used = labels_used(selection);
        for (uint32_t function = 0; function < selection->profile->functions->len; function++)
            is_used[page_group(view, side, function)] |=
                used[function] || function_is_pseudo(function);
        for (uint32_t number = 1; number < selection->tree.n_frames; number++) {
            struct frame frame = frame_at(&selection->tree, number);
            flags[page_group(view, side, frame.function)] |= frame.is_inlined ? IS_INLINED : 0;
        }
    }
    g_autofree bool *has_namesake = find_namesakes(view, is_used);
    GString *list = g_string_new("");
    for (uint32_t group = 0; group < n_groups; group++)
        if (is_used[group])
            pack_function(view, list, group, flags[group], has_namesake[group]);
        else
            pack_pseudo_function(view, list, NULL);
    const char *labels[] = { [LABEL_OF_GAPS] = GAP_NAME, [LABEL_OF_SMALL_CALLS] = "[small calls]" };
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        pack_pseudo_function(view, list, labels[i]);
    json_object_set_new(view->data, "functions", page_packed(view->page->texts, list));
}
