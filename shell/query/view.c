#include "shell/query/view.h"

#include "shell/profile/names.h"
#include "shell/query/parallel_nodes.h"

static const enum row_table shared_rows[] = { ROWS_COSTS, ROWS_CONTEXT_METERS };

/* With room to grow, since moving a large table costs more than filling it. */
static GArray *empty_like(GArray *table)
{
    return g_array_sized_new(FALSE, FALSE, g_array_get_element_size(table),
                             table->len + table->len / 2);
}

/* It owns nothing that its rows point to. */
static GArray *copy_of(GArray *table)
{
    return g_array_append_vals(empty_like(table), table->data, table->len);
}

static struct source_frame *frame_in(const GArray *frames, guint place)
{
    return &g_array_index(frames, struct source_frame, place);
}

static bool is_of(const struct expansion *expansion, const struct source_frame *frame,
                  uint32_t function)
{
    uint32_t copy = inlining_copy_of(expansion->inlining, frame->scope);
    return copy && expansion_function_in(expansion, 0, copy) == function;
}

/* Code that is given to a function which was inlined there has its line in that function. */
static void cut_frames(const struct profile *profile, const struct code *code, GArray *frames)
{
    const struct expansion *expansion = &view_around(profile)->expansion;
    const struct declared *declared = expansion_declared(expansion, code->function);
    /* One that has no entry borrows an address, whose line says nothing of it. */
    if (declared && !declared->compiled &&
        code == &profile_function(profile, code->function)->entry) {
        const struct source_scope *scope = declared->scope;
        struct source_frame frame = { scope->function,         scope->file,    scope->line,
                                      .symbol = scope->symbol, .scope = scope, .is_inlined = true,
                                      .is_own = true };
        g_array_append_val(g_array_set_size(frames, 0), frame);
        return;
    }
    guint own = 0;
    while (own < frames->len && !is_of(expansion, frame_in(frames, own), code->function))
        own++;
    if (own == frames->len)
        return;
    g_array_set_size(frames, own + 1);
    for (guint place = 0; place <= own; place++)
        frame_in(frames, place)->is_own = place == own;
}

static void take_own_tables(struct profile *profile, const struct profile *recorded)
{
    profile->call_sites = copy_of(recorded->call_sites);
    profile->nodes = copy_of(recorded->nodes);
    profile->moments = copy_of(recorded->moments);
    for (size_t i = 0; i < G_N_ELEMENTS(shared_rows); i++)
        profile->rows[shared_rows[i]] = empty_like(recorded->rows[shared_rows[i]]);
}

/* `recorded` may be regrouped. */
static void expand(struct profile_view *view, const struct profile *recorded)
{
    struct profile *profile = &view->profile;
    take_own_tables(profile, recorded);
    profile->cut_frames = cut_frames;
    expansion_init(&view->expansion, recorded, profile);
    sharing_init(&view->sharing, &view->expansion);
    expansion_finish(&view->expansion);
    view->tree = view->expansion.tree;
    view->tree.is_borrowed = true;
    profile->regrouped = recorded->regrouped;
}

static uint32_t copy_frame(struct frame_tree *to, uint32_t parent, const struct frame_tree *from,
                           uint32_t number, const void *unused)
{
    (void)unused;
    return frame_tree_add(to, parent, frame_at(from, number));
}

static void regroup(struct profile_view *view, const struct profile *recorded)
{
    struct profile *profile = &view->profile;
    take_own_tables(profile, recorded);
    regrouping_init(&view->regrouping, recorded, profile);
    profile->regrouped = &view->regrouping.result;
    struct frame_tree whole = frame_tree_whole(profile);
    view->tree = (struct frame_tree){ .has_whole_stacks = true };
    frame_tree_derive(&view->tree, &whole, copy_frame, NULL);
    view->tree.is_borrowed = true;
}

/* `base` is what an expanded one is made of; or NULL, to regroup one that is not. */
static struct profile_view *view_new(const struct profile *recorded, bool is_expanded,
                                     const struct profile *base)
{
    struct profile_view *view = g_new(struct profile_view, 1);
    *view = (struct profile_view){ *recorded, .is_expanded = is_expanded,
                                   .n_updates = recorded->n_updates };
    struct profile *profile = &view->profile;
    profile->recorded = recorded;
    profile->derived = NULL;
    profile->functions = copy_of(recorded->functions);
    /* A file that was cut short may lack the object that the hidden function is in. */
    profile->objects =
        recorded->objects->len
            ? g_array_ref(recorded->objects)
            : g_array_append_vals(empty_like(recorded->objects), &(struct object){ .path = "" }, 1);
    profile->site_frames = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    view->tree = frame_tree_whole(profile);
    if (is_expanded)
        expand(view, base);
    else if (!base)
        regroup(view, recorded);
    if (profile->regrouped)
        regrouping_redirect(profile->regrouped, &view->tree);
    view->hidden_function = profile->functions->len;
    struct function hidden = { .entry = { view->hidden_function },
                               .symbol = HIDDEN_NAME,
                               .name = HIDDEN_NAME };
    g_array_append_val(profile->functions, hidden);
    return view;
}

static void view_free(void *item)
{
    struct profile_view *view = item;
    struct profile *profile = &view->profile;
    g_datalist_clear(&profile->derived);
    g_array_unref(profile->functions);
    g_array_unref(profile->objects);
    g_hash_table_unref(profile->site_frames);
    if (view->is_expanded) {
        expansion_clear(&view->expansion);
        sharing_clear(&view->sharing);
    } else if (profile->regrouped) {
        regrouping_clear(&view->regrouping);
        view->tree.is_borrowed = false;
        frame_tree_clear(&view->tree);
    }
    if (view->is_expanded || profile->regrouped) {
        g_array_unref(profile->call_sites);
        g_array_unref(profile->nodes);
        g_array_unref(profile->moments);
        for (size_t i = 0; i < G_N_ELEMENTS(shared_rows); i++)
            g_array_unref(profile->rows[shared_rows[i]]);
    }
    g_free(view);
}

static const struct profile_view *find_view(const struct profile *recorded, const char *key,
                                            bool is_expanded, const struct profile *base)
{
    GData **cache = (GData **)&recorded->derived;
    struct profile_view *view = g_datalist_get_data(cache, key);
    if (view && view->n_updates == recorded->n_updates)
        return view;
    g_datalist_remove_data(cache, key);
    g_datalist_set_data_full(cache, key, view = view_new(recorded, is_expanded, base), view_free);
    return view;
}

const struct profile_view *view_of(const struct profile *recorded, bool expands_inlined)
{
    bool is_expanded = expands_inlined && inlining_of(recorded)->copies->len > 1;
    return find_view(recorded, is_expanded ? "expanded view" : "plain view", is_expanded, recorded);
}

const struct profile_view *view_regrouped(const struct profile *recorded, bool expands_inlined)
{
    if (!parallel_nodes_of(recorded)->has_bodies)
        return NULL;
    const struct profile_view *plain = find_view(recorded, "regrouped view", false, NULL);
    return expands_inlined && inlining_of(recorded)->copies->len > 1
               ? find_view(recorded, "expanded regrouped view", true, &plain->profile)
               : plain;
}

bool *view_find_hosts(const struct profile *profile, const char *name)
{
    const struct profile *recorded = profile->recorded ? profile->recorded : profile;
    const struct profile_view *view = view_of(recorded, true);
    const struct expansion *expansion = &view->expansion;
    g_autofree bool *is_meant = view->is_expanded ? names_match(&view->profile, name, NULL) : NULL;
    bool *is_host = NULL;
    for (uint32_t copy = 1; is_meant && copy < expansion->inlining->copies->len; copy++) {
        if (!is_meant[expansion_function_in(expansion, 0, copy)])
            continue;
        is_host = is_host ? is_host : g_new0(bool, recorded->functions->len);
        is_host[inlining_copy(expansion->inlining, copy)->code.function] = true;
    }
    return is_host;
}

uint32_t view_parent_node(const struct profile *profile, uint32_t node)
{
    const struct profile_view *view = view_around(profile);
    if (!view || !view->is_expanded)
        return profile_node(profile, node)->parent;
    uint32_t parent = frame_at(&view->tree, frame_of_node(&view->tree, node)).parent;
    return g_array_index(view->expansion.node_of_frame, uint32_t, parent);
}
