#include "shell/query/checker_stacks.h"

#include "shell/base/arrays.h"
#include "shell/profile/demangle.h"
#include "shell/profile/function_names.h"
#include "shell/query/frame_tree.h"

struct checker_stacks {
    const struct profile *profile;
    /* A call site's number, to its frames. */
    GHashTable *by_site;
};

struct checker_stacks *checker_stacks_new(const struct profile *profile)
{
    struct checker_stacks *stacks = g_new(struct checker_stacks, 1);
    *stacks =
        (struct checker_stacks){ profile, g_hash_table_new_full(NULL, NULL, NULL,
                                                                (GDestroyNotify)g_array_unref) };
    return stacks;
}

void checker_stacks_free(struct checker_stacks *stacks)
{
    g_hash_table_unref(stacks->by_site);
    g_free(stacks);
}

static void add_name(struct checker_frame *frame, const char *name)
{
    name = name && *name ? g_intern_string(name) : NULL;
    for (size_t i = 0; name && i < MAX_FRAME_NAMES && frame->names[i] != name; i++) {
        if (!frame->names[i]) {
            frame->names[i] = name;
            return;
        }
    }
}

static const char *signature_from(const char *symbol, const char *otherwise)
{
    g_autofree char *signature = symbol && *symbol ? demangle(symbol, true) : g_strdup(otherwise);
    return g_intern_string(signature);
}

static struct checker_frame compiled_frame(const struct profile *profile, const struct code *code)
{
    static const char *const below_main[] = { "__libc_start_main", "__libc_start_call_main",
                                              "generic_start_main", "_start", NULL };
    const char *symbol = profile_function(profile, code->function)->symbol;
    const char *name = names_function(profile, code->function);
    struct checker_frame frame = { .signature = signature_from(symbol, name),
                                   .object = profile_object(profile, code->object)->path };
    const struct symbol_table *table =
        code->object == NO_OBJECT ? NULL : binaries_symbols(profile, code->object, false);
    guint n_aliases = 0;
    const struct symbol *aliases =
        table ? symbol_table_find(table, code->offset, &n_aliases) : NULL;
    if (g_strv_contains(below_main, name))
        add_name(&frame, "(below main)");
    for (guint i = 0; i < n_aliases && i < MAX_FRAME_NAMES - 3; i++) {
        g_autofree char *plain = symbol_plain_name(&aliases[i]);
        add_name(&frame, plain);
    }
    add_name(&frame, symbol);
    if (frame.names[0])
        add_name(&frame, name);
    return frame;
}

static struct checker_frame inlined_frame(const struct profile *profile, const struct code *code,
                                          const struct source_frame *source)
{
    const char *symbol = source->scope ? source->scope->symbol : NULL;
    struct checker_frame frame = { .signature = signature_from(symbol, source->function),
                                   .object = profile_object(profile, code->object)->path };
    add_name(&frame, source->copy ? dwarf_diename(source->copy) : NULL);
    add_name(&frame, symbol);
    add_name(&frame, source->function);
    return frame;
}

static const GArray *frames_of_site(struct checker_stacks *stacks, uint32_t site)
{
    const struct profile *profile = stacks->profile;
    GArray *frames = g_hash_table_lookup(stacks->by_site, GUINT_TO_POINTER(site));
    if (frames)
        return frames;
    frames = g_array_new(FALSE, FALSE, sizeof(struct checker_frame));
    g_hash_table_insert(stacks->by_site, GUINT_TO_POINTER(site), frames);
    const struct code *code = profile_call_site(profile, site);
    FOR_EACH_ITEM (const struct source_frame, source, source_call_frames(profile, site)) {
        struct checker_frame frame = source->is_inlined ? inlined_frame(profile, code, source)
                                                        : compiled_frame(profile, code);
        frame.file = source->file;
        frame.line = source->line;
        frame.is_gone =
            g_hash_table_contains(profile->answers.scans.tail_calls, GUINT_TO_POINTER(site));
        g_array_append_val(frames, frame);
    }
    return frames;
}

/* Memcheck's own versions of some allocators call another, which then stands first or alone. */
static void add_allocator(GArray *stack, const struct profile *profile, uint32_t function)
{
    static const struct {
        const char *name;
        const char *callee;
        const char *either;
    } passing_on[] = {
        { "realloc", "malloc", "*alloc" },          { "posix_memalign", "memalign", "*memalign" },
        { "aligned_alloc", "memalign", "*align*" }, { "memalign", "aligned_alloc", "*align*" },
        { "valloc", "memalign", "*al*" },
    };
    if (function_is_pseudo(function))
        return;
    struct checker_frame frame =
        compiled_frame(profile, &profile_function(profile, function)->entry);
    for (size_t i = 0; i < G_N_ELEMENTS(passing_on); i++) {
        if (!g_str_equal(names_function(profile, function), passing_on[i].name))
            continue;
        frame = (struct checker_frame){ { passing_on[i].either, passing_on[i].name,
                                          passing_on[i].callee },
                                        frame.signature,
                                        frame.object };
        g_array_append_val(stack, frame);
        frame.is_gone = true;
        break;
    }
    g_array_append_val(stack, frame);
}

GArray *checker_stack_of(struct checker_stacks *stacks, uint32_t node)
{
    const struct profile *profile = stacks->profile;
    struct frame_tree tree = frame_tree_whole(profile);
    GArray *stack = g_array_new(FALSE, FALSE, sizeof(struct checker_frame));
    add_allocator(stack, profile, profile_node(profile, node)->function);
    bool has_gap = false;
    for (struct frame callee = frame_at(&tree, node);
         callee.parent && !function_is_pseudo(callee.caller);
         callee = frame_at(&tree, callee.parent)) {
        guint first = stack->len;
        const GArray *frames = frames_of_site(stacks, callee.call_site);
        g_array_append_vals(stack, frames->data, frames->len);
        if (stack->len > first)
            g_array_index(stack, struct checker_frame, first).follows_gap = has_gap;
        has_gap = callee.is_recursive || frame_follows_gap(&tree, callee);
        if (!frame_follows_gap(&tree, callee))
            continue;
        uint32_t above = frame_at(&tree, callee.parent).function;
        struct checker_frame bare =
            compiled_frame(profile, &profile_function(profile, above)->entry);
        bare.follows_gap = true;
        g_array_append_val(stack, bare);
    }
    return stack;
}
