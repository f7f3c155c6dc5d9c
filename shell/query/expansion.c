#include "shell/query/expansion.h"

#include "shell/base/arrays.h"
#include "shell/base/pair_map.h"
#include "shell/profile/source.h"

const struct declared *expansion_declared(const struct expansion *expansion, uint32_t function)
{
    const GArray *recorded = expansion->inlining->declared_of;
    uint32_t added = function - recorded->len;
    uint32_t number = function < recorded->len ? g_array_index(recorded, uint32_t, function)
                      : added < expansion->declared_of->len
                          ? g_array_index(expansion->declared_of, uint32_t, added)
                          : 0;
    return number ? inlining_declared(expansion->inlining, number) : NULL;
}

uint32_t expansion_function(const struct expansion *expansion, uint32_t function)
{
    const struct declared *declared = expansion_declared(expansion, function);
    return declared && declared->copy && declared->compiled ? declared->compiled : function;
}

/* Scripts tell functions apart by object and address. False if another has that one. */
static bool claim_address(GHashTable *entries, const struct code *code)
{
    guint n_known = g_hash_table_size(entries);
    return pair_map_number(entries, code->object, (uint32_t)code->offset) == n_known;
}

static void add_functions(struct expansion *expansion)
{
    const struct inlining *inlining = expansion->inlining;
    GArray *functions = expansion->extended->functions;
    g_autoptr(GHashTable) entries = pair_map_new();
    for (uint32_t id = 0; id < functions->len; id++)
        claim_address(entries, &profile_function(expansion->recorded, id)->entry);
    for (uint32_t number = 1; number < inlining->declared->len; number++) {
        const struct declared *declared = inlining_declared(inlining, number);
        expansion->function_of[number] = declared->compiled ? declared->compiled : functions->len;
        if (declared->compiled)
            continue;
        const struct source_scope *scope = declared->scope;
        struct function function = { .entry = inlining_copy(inlining, declared->copy)->code,
                                     .symbol =
                                         (char *)(scope->symbol ? scope->symbol : scope->function),
                                     .name = (char *)scope->function };
        function.entry.function = functions->len;
        while (!claim_address(entries, &function.entry))
            function.entry.offset++;
        g_array_append_val(functions, function);
        g_array_append_val(expansion->declared_of, number);
    }
}

static uint32_t copy_of_site(const struct expansion *expansion, uint32_t site)
{
    const struct profile *profile = expansion->recorded;
    if (regrouped_directive(profile->regrouped, profile_call_site(profile, site)))
        return inlining_copy_of(
            expansion->inlining,
            g_array_index(source_call_frames(profile, site), struct source_frame, 0).scope);
    return g_array_index(expansion->inlining->copy_of_site, uint32_t, site);
}

static uint32_t site_of_copy(const struct expansion *expansion, uint32_t copy)
{
    return expansion->recorded->call_sites->len + copy;
}

static void add_site(struct expansion *expansion, struct code code, uint32_t copy)
{
    code.function = expansion_function_in(expansion, code.function, copy);
    g_array_append_val(expansion->extended->call_sites, code);
}

static void add_sites(struct expansion *expansion)
{
    FOR_EACH_ITEM (const struct inlined_copy, copy, expansion->inlining->copies)
        add_site(expansion, copy->code, copy->outer);
    for (uint32_t site = 0; site < expansion->recorded->call_sites->len; site++)
        add_site(expansion, *profile_call_site(expansion->recorded, site),
                 copy_of_site(expansion, site));
}

static uint32_t add_frame(struct expansion *expansion, uint32_t parent, uint32_t node,
                          struct frame frame)
{
    frame.caller = profile_call_site(expansion->extended, frame.call_site)->function;
    g_array_append_val(expansion->node_of_frame, node);
    return frame_tree_add(&expansion->tree, parent, frame);
}

static uint32_t frame_in(struct expansion *expansion, uint32_t host, uint32_t copy)
{
    GArray *frames = expansion->frames;
    guint n_known = frames->len;
    uint32_t parent = expansion->tree.moved_to[host];
    for (; copy; copy = inlining_copy(expansion->inlining, copy)->outer) {
        uint32_t number = pair_map_number(expansion->numbers, host, copy);
        if (number < n_known) {
            parent = g_array_index(frames, uint32_t, number);
            break;
        }
        struct node node = { host, site_of_copy(expansion, copy),
                             expansion_function_in(expansion, 0, copy) };
        g_array_append_val(expansion->extended->nodes, node);
        g_array_append_val(frames, number);
    }
    for (guint number = frames->len; number-- > n_known;) {
        uint32_t id = expansion->recorded->nodes->len + number;
        const struct node *node = profile_node(expansion->extended, id);
        struct frame frame = { .function = node->function, node->site, .is_inlined = true };
        parent = g_array_index(frames, uint32_t, number) = add_frame(expansion, parent, id, frame);
    }
    return parent;
}

uint32_t expansion_node(struct expansion *expansion, uint32_t host, uint32_t copy)
{
    uint32_t frame = frame_in(expansion, host, copy);
    return g_array_index(expansion->node_of_frame, uint32_t, frame);
}

static uint32_t expand_call(struct frame_tree *to, uint32_t parent, const struct frame_tree *from,
                            uint32_t number, const void *context)
{
    (void)to;
    struct expansion *expansion = (struct expansion *)context;
    struct frame frame = frame_at(from, number);
    uint32_t copy = copy_of_site(expansion, frame.call_site);
    frame.function = expansion_function(expansion, frame.function);
    frame.call_site += site_of_copy(expansion, expansion->inlining->copies->len);
    /* A compiler may inline a function's first tests, and call the rest. */
    if (copy && !frame.is_folded && expansion_function_in(expansion, 0, copy) == frame.function) {
        frame.call_site = site_of_copy(expansion, copy);
        copy = inlining_copy(expansion->inlining, copy)->outer;
    }
    if (copy && parent)
        parent = frame_in(expansion, frame.parent, copy);
    return add_frame(expansion, parent, number, frame);
}

void expansion_init(struct expansion *expansion, const struct profile *recorded,
                    struct profile *extended)
{
    const struct inlining *inlining = inlining_of(recorded->recorded ?: recorded);
    *expansion = (struct expansion){
        recorded,
        inlining,
        extended,
        .function_of = g_new0(uint32_t, inlining->declared->len),
        .declared_of = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .node_of_frame = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(uint32_t)), 1),
        .numbers = pair_map_new(),
        .frames = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .nesting = g_new0(uint8_t, inlining->copies->len),
    };
    add_functions(expansion);
    add_sites(expansion);
    struct frame_tree whole = frame_tree_whole(recorded);
    frame_tree_derive(&expansion->tree, &whole, expand_call, expansion);
}

void expansion_clear(struct expansion *expansion)
{
    frame_tree_clear(&expansion->tree);
    g_free(expansion->function_of);
    g_array_unref(expansion->declared_of);
    g_array_unref(expansion->node_of_frame);
    g_free(expansion->nesting);
}

static struct frame *frame_to_change(const struct expansion *expansion, uint32_t number)
{
    return &g_array_index(expansion->tree.frames, struct frame, number);
}

/* Of the recursive calls below one node, how many come through an inlined function. */
struct passage {
    uint32_t n_calls;
    uint32_t last_call;
};

/* Any of the recursive calls that are folded below one node may stand in another's gap. So an
 * inlined function that makes some of them, but not all, was on the stack for longer than is known.
 */
static void find_bounds(const struct expansion *expansion)
{
    const struct profile *profile = expansion->recorded;
    g_autofree uint32_t *n_folded = g_new0(uint32_t, profile->nodes->len + 1);
    g_autoptr(GHashTable) numbers = pair_map_new();
    g_autoptr(GArray) passages = g_array_new(FALSE, FALSE, sizeof(struct passage));
    for (int has_counts = 0; has_counts < 2; has_counts++) {
        for (uint32_t id = 1; id < profile->nodes->len; id++) {
            if (!profile_node(profile, id)->is_recursive)
                continue;
            uint32_t anchor = id;
            while (anchor && profile_node(profile, anchor)->is_recursive)
                anchor = profile_node(profile, anchor)->parent;
            n_folded[anchor] += !has_counts;
            struct frame *frame = frame_to_change(expansion, expansion->tree.frame_of_node[id]);
            while ((frame = frame_to_change(expansion, frame->parent))->is_inlined) {
                uint32_t number = pair_map_number(numbers, anchor, frame->function);
                struct passage *passage = ARRAY_ITEM(passages, struct passage, number, 0);
                passage->n_calls += !has_counts && passage->last_call != id;
                passage->last_call = id;
                frame->is_bounded = passage->n_calls < n_folded[anchor];
            }
        }
    }
}

/* For each function, a list through `next` of its copies whose own functions can be above it. */
static uint32_t *list_copies(const struct expansion *expansion, uint32_t *next)
{
    guint n_functions = expansion->extended->functions->len;
    g_autofree bool *is_above_call = g_new0(bool, n_functions + 1);
    for (uint32_t number = expansion->tree.n_frames; number-- > 1;) {
        const struct frame *frame = frame_to_change(expansion, number);
        if (frame->is_inlined)
            continue;
        do {
            frame = frame_to_change(expansion, frame->parent);
            is_above_call[frame->function] = true;
        } while (frame->is_inlined);
    }
    uint32_t *first = g_new0(uint32_t, n_functions + 1);
    for (uint32_t copy = 1; copy < expansion->inlining->copies->len; copy++) {
        uint32_t host =
            expansion_function(expansion, inlining_copy(expansion->inlining, copy)->code.function);
        if (is_above_call[expansion_function_in(expansion, 0, copy)]) {
            next[copy] = first[host];
            first[host] = copy;
        }
    }
    return first;
}

/* The profile knows of recursion only among compiled functions. */
static void find_recursion(struct expansion *expansion)
{
    guint n_copies = expansion->inlining->copies->len;
    g_autofree uint32_t *next = g_new0(uint32_t, n_copies);
    g_autofree uint32_t *first = list_copies(expansion, next);
    g_autofree bool *is_ever_alone = g_new0(bool, n_copies);
    g_autofree guint *ends = g_new0(guint, expansion->tree.n_frames);
    g_autofree uint32_t *in_order = frame_tree_walk(&expansion->tree, ends);
    g_autofree guint *open_until = g_new0(guint, expansion->extended->functions->len + 1);
    for (guint place = 1; place < expansion->tree.n_frames; place++) {
        struct frame *frame = frame_to_change(expansion, in_order[place]);
        frame->is_recursive = place < open_until[frame->function];
        if (!frame->is_recursive)
            open_until[frame->function] = ends[in_order[place]];
        for (uint32_t copy = frame->is_inlined ? 0 : first[frame->function]; copy;
             copy = next[copy]) {
            if (place < open_until[expansion_function_in(expansion, 0, copy)])
                expansion->nesting[copy] = NESTED_ALWAYS;
            else
                is_ever_alone[copy] = true;
        }
    }
    for (uint32_t copy = 1; copy < n_copies; copy++)
        if (expansion->nesting[copy] && is_ever_alone[copy])
            expansion->nesting[copy] = NESTED_SOMETIMES;
    expansion->tree.has_whole_stacks = true;
}

void expansion_finish(struct expansion *expansion)
{
    struct frame_tree *tree = &expansion->tree;
    guint n_recorded = expansion->recorded->nodes->len;
    tree->profile = expansion->extended;
    tree->frame_of_node = g_renew(uint32_t, tree->frame_of_node, tree->profile->nodes->len + 1);
    for (guint i = 0; i < expansion->frames->len; i++)
        tree->frame_of_node[n_recorded + i] = g_array_index(expansion->frames, uint32_t, i);
    g_clear_pointer(&expansion->numbers, g_hash_table_unref);
    g_clear_pointer(&expansion->frames, g_array_unref);
    find_bounds(expansion);
    find_recursion(expansion);
}
