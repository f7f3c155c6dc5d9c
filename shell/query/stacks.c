#include "shell/query/stacks.h"

#include "shell/base/pair_map.h"
#include "shell/profile/function_names.h"
#include "shell/query/frame_tree.h"
#include "shell/query/lasting_ids.h"

/* What is known at a node, going inward from the root. */
struct descent {
    const struct stack *whole;
    /* What is above the innermost wrapper of --alloc-fn and any that call it in turn. */
    const struct stack *above_wrapper;
    bool is_known;
    bool has_frames;
    bool has_wrapper;
    bool is_in_wrapper;
    /* Since the last frame that was kept. */
    bool has_fold;
};

struct stack_view {
    const struct profile *profile;
    struct frame_patterns *patterns;
    bool drops_inlined;
    bool hides_wrappers;
    bool shows_wrappers;
    /* By node, made on demand. */
    struct descent *descents;
    uint32_t *allocating_calls;
    uint32_t *lasting_ids;
    /* Call sites and bare functions, to arrays of struct stack_place. */
    GHashTable *places;
    GHashTable *place_numbers;
    GHashTable *stack_numbers;
    GPtrArray *stacks;
    /* A stack's number, to the earliest node that has it. */
    GHashTable *site_nodes;
    struct stack_place hidden_place;
    struct stack hidden;
};

struct stack_view *stack_view_new(const struct profile *profile, const struct view_options *options,
                                  struct frame_patterns *patterns)
{
    struct stack_view *view = g_new(struct stack_view, 1);
    *view = (struct stack_view){
        profile,
        patterns,
        /* Stacks have inlined frames for scripts too. */
        .drops_inlined = options->given & GIVEN_INLINED && !options->expands_inlined,
        .hides_wrappers = options->hides_wrappers,
        .shows_wrappers = options->given & GIVEN_WRAPPERS && !options->hides_wrappers,
        .places = g_hash_table_new_full(pair_map_hash, NULL, NULL, (GDestroyNotify)g_array_unref),
        .place_numbers = pair_map_new(),
        .stack_numbers = pair_map_new(),
        .stacks = g_ptr_array_new_with_free_func(g_free),
        .hidden_place = { { g_intern_string("[hidden]") },
                          .number = UINT32_MAX,
                          .is_judged = true },
        .hidden = { &view->hidden_place, .number = UINT32_MAX },
    };
    return view;
}

void stack_view_free(struct stack_view *view)
{
    g_free(view->descents);
    g_free(view->allocating_calls);
    g_free(view->lasting_ids);
    g_hash_table_unref(view->places);
    g_hash_table_unref(view->place_numbers);
    g_hash_table_unref(view->stack_numbers);
    g_ptr_array_unref(view->stacks);
    g_clear_pointer(&view->site_nodes, g_hash_table_unref);
    g_free(view);
}

bool stack_view_shows_wrappers(const struct stack_view *view)
{
    return view->shows_wrappers;
}

static bool is_named_wrapper(const struct profile *profile, const struct source_frame *frame)
{
    for (guint i = 0; i < profile->wrappers->len; i++)
        if (source_frame_fits(frame, profile->wrappers->pdata[i]))
            return true;
    return false;
}

/* They pass a size on and know nothing of its purpose. A container's methods are not among them. */
static bool is_standard_wrapper(const char *name)
{
    static const char expression[] =
        "^(std|__gnu_cxx)::(.*::)?(allocate(_at_least|_bytes|_object)?|do_allocate|_[MS]_"
        "allocate\\w*"
        "|_M_(get_node|create|create_storage)|__libcpp_(allocate|operator_new|aligned_alloc)"
        "|__allocate_(guarded|at_least)|__vallocate|__split_buffer)(<.*>)?$"
        "|^(__rustc::)?__(rust|rdl|rg)_(re)?alloc(_zeroed)?$"
        "|^<?(alloc::(alloc|raw_vec)|std::alloc|std::sys::(\\w+::)*alloc|hashbrown::raw::alloc)::"
        "|^<.* as core::alloc::(global::GlobalAlloc|Allocator)>::|^core::alloc::"
        "|^alloc::boxed::box_new_uninit$|^_gfortrani_x(m|c|re)alloc(array)?$";
    static GRegex *regex;
    if (g_once_init_enter(&regex))
        g_once_init_leave(&regex, g_regex_new(expression, G_REGEX_RAW, 0, NULL));
    return g_regex_match(regex, name, 0, NULL);
}

bool stack_view_hides_wrappers(const struct stack_view *view)
{
    return view->hides_wrappers;
}

bool stack_view_hides_wrapper(const struct stack_view *view, const char *name)
{
    return view->hides_wrappers && is_standard_wrapper(name);
}

static void add_place(struct stack_view *view, GArray *places, const struct code *code,
                      const struct source_frame *frame, bool is_dropped)
{
    const char *file = frame->line && frame->file ? names_file_part(frame->file) : "";
    uint32_t where =
        pair_map_number(view->place_numbers, g_quark_from_string(file), (uint32_t)frame->line);
    struct stack_place place = {
        *frame,
        *code,
        pair_map_number(view->place_numbers, g_quark_from_string(frame->function), ~where),
        is_dropped || frame_patterns_hide(view->patterns, code, frame),
        is_named_wrapper(view->profile, frame),
        is_standard_wrapper(frame->function),
    };
    place.source.is_inlined &= !view->drops_inlined;
    g_array_append_val(places, place);
}

/* Those of a call site, innermost first; or the one of a function whose line is unknown. */
static GArray *places_of(struct stack_view *view, bool is_site, uint32_t number)
{
    const struct profile *profile = view->profile;
    void *key = GSIZE_TO_POINTER((uint64_t)is_site << 32 | number);
    GArray *places = g_hash_table_lookup(view->places, key);
    if (places)
        return places;
    places = g_array_new(FALSE, FALSE, sizeof(struct stack_place));
    g_hash_table_insert(view->places, key, places);
    if (!is_site) {
        const struct code *entry = &profile_function(profile, number)->entry;
        struct source_frame frame = source_bare_frame(profile, number);
        add_place(view, places, entry, &frame, false);
        /* A pattern may go by its file, which the stack does not show. */
        if (frame_patterns_any(view->patterns))
            frame.file = source_entry(profile, number).file;
        g_array_index(places, struct stack_place, 0).is_hidden =
            frame_patterns_hide(view->patterns, entry, &frame);
        return places;
    }
    const GArray *frames = source_call_frames(profile, number);
    const struct source_frame *compiled = source_choose_own(frames, NULL);
    FOR_EACH_ITEM (const struct source_frame, frame, frames)
        add_place(view, places, profile_call_site(profile, number), frame,
                  view->drops_inlined && frame != compiled);
    return places;
}

static void descend(struct stack_view *view, struct descent *descent, GArray *places)
{
    for (guint i = places->len; i-- > 0;) {
        struct stack_place *place = &g_array_index(places, struct stack_place, i);
        if (place->is_named_wrapper && !descent->is_in_wrapper) {
            descent->above_wrapper = descent->whole;
            descent->has_wrapper = descent->has_frames;
        }
        descent->is_in_wrapper = place->is_named_wrapper;
        descent->has_frames = true;
        if (place->is_hidden)
            continue;
        struct stack *stack = g_new(struct stack, 1);
        uint32_t outer = stack_number(descent->whole);
        *stack = (struct stack){ place, descent->whole,
                                 pair_map_number(view->stack_numbers, outer, place->number) + 1,
                                 descent->has_fold };
        g_ptr_array_add(view->stacks, stack);
        descent->whole = stack;
        descent->has_fold = false;
    }
}

static const struct descent *descent_to(struct stack_view *view, uint32_t node)
{
    struct frame_tree tree = frame_tree_whole(view->profile);
    if (!view->descents)
        view->descents = g_new0(struct descent, tree.n_frames + 1);
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof node);
    for (uint32_t up = node; up && !view->descents[up].is_known; up = frame_at(&tree, up).parent)
        g_array_append_val(path, up);
    for (guint i = path->len; i-- > 0;) {
        struct frame callee = frame_at(&tree, g_array_index(path, uint32_t, i));
        struct descent descent = { 0 };
        if (callee.parent && callee.caller != PSEUDO_THREAD) {
            descent = view->descents[callee.parent];
            bool has_gap = frame_follows_gap(&tree, callee);
            if (has_gap)
                descend(view, &descent,
                        places_of(view, false, frame_at(&tree, callee.parent).function));
            descent.has_fold |= has_gap || callee.is_recursive;
            descend(view, &descent, places_of(view, true, callee.call_site));
        }
        descent.is_known = true;
        view->descents[g_array_index(path, uint32_t, i)] = descent;
    }
    return &view->descents[node];
}

const struct stack *stack_of(struct stack_view *view, uint32_t node)
{
    if (view->profile->regrouped && node < view->profile->recorded->nodes->len)
        node = view->profile->regrouped->moved_to[node];
    const struct descent *descent = descent_to(view, node);
    const struct stack *stack = descent->has_wrapper ? descent->above_wrapper : descent->whole;
    while (view->hides_wrappers && stack && stack->outer && stack->place->is_standard_wrapper)
        stack = stack->outer;
    return stack || !descent->has_frames ? stack : &view->hidden;
}

bool stack_is_own(struct stack_view *view, const struct stack *stack)
{
    struct stack_place *place = stack->place;
    if (!place->is_judged)
        place->is_own =
            own_code_has(frame_patterns_own(view->patterns), &place->code, &place->source);
    place->is_judged = true;
    return place->is_own;
}

const struct stack *stack_own_part(struct stack_view *view, const struct stack *stack)
{
    while (stack && !stack_is_own(view, stack))
        stack = stack->outer;
    return stack;
}

static void *stack_key(struct stack_view *view, uint32_t node)
{
    return GUINT_TO_POINTER(stack_number(stack_of(view, node)));
}

static uint32_t id_number(struct stack_view *view, uint32_t node, bool is_lasting)
{
    if (is_lasting && !view->lasting_ids)
        view->lasting_ids = lasting_ids_new(view->profile->recorded ?: view->profile);
    return is_lasting ? view->lasting_ids[node] : node;
}

const char *stack_site_id(struct stack_view *view, uint32_t node)
{
    if (!view->site_nodes) {
        view->site_nodes = g_hash_table_new(NULL, NULL);
        FOR_EACH_ITEM (const struct heap_site, site, view->profile->heap_sites) {
            void *key = stack_key(view, site->node);
            uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(view->site_nodes, key));
            if (!known || site->node < known)
                g_hash_table_insert(view->site_nodes, key, GUINT_TO_POINTER(site->node));
        }
    }
    uint32_t earliest =
        GPOINTER_TO_UINT(g_hash_table_lookup(view->site_nodes, stack_key(view, node)));
    g_autofree char *id =
        g_strdup_printf("s%u", id_number(view, earliest ?: node, view->profile->first != NULL));
    return g_intern_string(id);
}

uint32_t stack_find_site(struct stack_view *view, const char *id)
{
    guint64 number = 0;
    if (*id != 's' || !g_ascii_string_to_unsigned(id + 1, 10, 1, UINT32_MAX, &number, NULL))
        return 0;
    bool is_lasting = view->profile->first || number >= FIRST_LASTING_ID;
    FOR_EACH_ITEM (const struct heap_site, site, view->profile->heap_sites)
        if (id_number(view, site->node, is_lasting) == number)
            return site->node;
    return 0;
}

/* For each node, the outermost of the innermost run of wrappers at or above it; or 0. */
static uint32_t *find_allocating_calls(const struct profile *profile)
{
    g_autofree bool *is_wrapper = g_new(bool, profile->functions->len + 1);
    for (uint32_t function = 0; function < profile->functions->len; function++) {
        struct source_frame frame = source_bare_frame(profile, function);
        is_wrapper[function] = is_named_wrapper(profile, &frame);
    }
    uint32_t *calls = g_new0(uint32_t, profile->nodes->len + 1);
    for (uint32_t number = 1; number < profile->nodes->len; number++) {
        const struct node *node = profile_node(profile, number);
        bool is_in_wrapper =
            node->parent && is_wrapper[profile_node(profile, node->parent)->function];
        calls[number] = is_wrapper[node->function] && !is_in_wrapper ? number : calls[node->parent];
    }
    return calls;
}

uint32_t stack_allocating_call(struct stack_view *view, uint32_t allocator)
{
    if (!view->profile->wrappers->len)
        return allocator;
    if (!view->allocating_calls)
        view->allocating_calls = find_allocating_calls(view->profile);
    return view->allocating_calls[profile_node(view->profile, allocator)->parent] ?: allocator;
}
