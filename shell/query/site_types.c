#include "shell/query/site_types.h"

#include "shell/base/arrays.h"
#include "shell/profile/binaries.h"
#include "shell/profile/field_paths.h"
#include "shell/profile/function_names.h"
#include "shell/profile/moves.h"
#include "shell/query/block_sizes.h"
#include "shell/query/container_types.h"
#include "shell/query/pointer_flow.h"

#include <string.h>

enum {
    MAX_CALLERS = 8,
    MAX_DEPTH = 32,
    /* `new[]` keeps a count in a word, or in as much as the elements are aligned to. */
    MIN_COUNT_BYTES = 8,
};

struct site_types {
    uint64_t n_updates;
    GHashTable *sizes;
    struct pointer_flows *flows;
    /* From a node to its struct site_typing. */
    GHashTable *known;
};

/* How well a type explains the sizes. */
enum fit {
    FIT_NONE,
    FIT_BYTES,
    FIT_START,
    FIT_SEVERAL,
    FIT_WHOLE,
};

struct candidate {
    struct site_typing typing;
    enum fit fit;
    bool is_constructed;
    bool is_chunk;
};

struct inquiry {
    const struct block_sizes *sizes;
    /* Of struct candidate. */
    GArray *candidates;
    /* Where the pointer leads that the function at hand was given. */
    int64_t offset;
    /* The code names the blocks' one size, so no length was added to that of a type. */
    bool has_constant_size;
    /* A function that knows no type has kept the block, and may hand out only a part of it. */
    bool may_be_chunk;
    bool is_new;
    bool is_new_array;
};

static bool is_bytes(const struct data_type *type)
{
    return type->kind == TYPE_SCALAR && type->size_bytes == 1;
}

static struct candidate judge(const struct inquiry *inquiry, const struct pointer_flow *flow,
                              const struct type_clue *clue)
{
    const struct block_sizes *sizes = inquiry->sizes;
    const struct data_type *type = data_type_element(clue->type);
    uint64_t start = (uint64_t)clue->offset;
    struct type_member array;
    /* Other pointers to bytes than to the start and the end may lead to a member. */
    bool is_of_all = clue->kind != CLUE_VIEW &&
                     (clue->offset == inquiry->offset || (start && start == sizes->only_bytes) ||
                      (flow->is_returned && clue->offset == flow->returned_offset));
    if (type && is_bytes(type) && is_of_all && !(inquiry->is_new && inquiry->has_constant_size))
        return (struct candidate){ { type, BLOCK_ARRAY }, FIT_BYTES };
    bool has_count = type && inquiry->is_new_array && type->kind == TYPE_STRUCT &&
                     start == MAX(MIN_COUNT_BYTES, type_members_alignment(type));
    if (!type || (clue->offset != inquiry->offset && !has_count) || clue->offset == SOME_OFFSET)
        return (struct candidate){ 0 };
    uint64_t end = start + type->size_bytes;
    if (type->size_bytes && sizes->only_bytes == end)
        return (struct candidate){ { type, BLOCK_SINGLE, start }, FIT_WHOLE };
    if (inquiry->may_be_chunk || (inquiry->is_new && inquiry->has_constant_size))
        return (struct candidate){ 0 };
    if (field_path_last_array(type, &array))
        return (struct candidate){ { type, BLOCK_FLEXIBLE, start },
                                   block_sizes_fit(sizes, start + array.offset, 1) ? FIT_SEVERAL
                                                                                   : FIT_NONE };
    bool may_be_array = clue->kind == CLUE_RECEIVER || inquiry->is_new_array ||
                        (clue->kind == CLUE_LINK && !inquiry->has_constant_size);
    if (may_be_array && block_sizes_fit(sizes, start, type->size_bytes) &&
        sizes->least_bytes >= end)
        return (struct candidate){ { type, BLOCK_ARRAY, start }, FIT_SEVERAL };
    if (clue->kind != CLUE_VIEW && clue->kind != CLUE_LINK && type->kind == TYPE_STRUCT &&
        type->size_bytes && !inquiry->has_constant_size && block_sizes_fit(sizes, end, 1))
        return (struct candidate){ { type, BLOCK_WITH_TAIL, start }, FIT_START };
    return (struct candidate){ 0 };
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than MAX_DEPTH. */
static bool starts_with(const struct data_type *outer, const struct data_type *inner, int depth)
{
    if (!outer || depth > MAX_DEPTH)
        return false;
    if (data_type_key(outer) == data_type_key(inner))
        return true;
    if (outer->kind == TYPE_ARRAY)
        return starts_with(data_type_target(outer), inner, depth + 1);
    FOR_EACH_ITEM (const struct type_member, member, type_members(outer))
        if (!member->offset && starts_with(member->type, inner, depth + 1))
            return true;
    return false;
}
/* NOLINTEND(misc-no-recursion) */

/* The best fit, unless an equally good one contradicts it. */
static struct site_typing choose(const GArray *candidates)
{
    struct candidate best = { 0 };
    FOR_EACH_ITEM (const struct candidate, other, candidates)
        if (other->fit > best.fit ||
            (other->fit == best.fit && starts_with(other->typing.type, best.typing.type, 0)))
            best = *other;
    /* A header that is followed by more explains an array of its first member, too. */
    FOR_EACH_ITEM (const struct candidate, other, candidates)
        if (best.fit == FIT_SEVERAL && other->fit == FIT_START &&
            starts_with(other->typing.type, best.typing.type, 0))
            best = *other;
    /* So does a chunk of bytes with a fixed size explain the first object that is cut from it. */
    FOR_EACH_ITEM (const struct candidate, other, candidates)
        if (best.fit < FIT_WHOLE && best.typing.shape != BLOCK_FLEXIBLE && other->is_chunk)
            best = *other;
    bool is_constructed = false;
    FOR_EACH_ITEM (const struct candidate, other, candidates) {
        if (other->fit != best.fit || best.fit == FIT_BYTES)
            continue;
        if (!starts_with(best.typing.type, other->typing.type, 0))
            return (struct site_typing){ 0 };
        is_constructed |= other->is_constructed &&
                          data_type_key(other->typing.type) == data_type_key(best.typing.type);
    }
    /* A pointer to such a class may well lead to another of the same size. */
    if (best.fit && !is_constructed && type_members_are_dynamic(best.typing.type))
        return (struct site_typing){ 0 };
    return best.typing;
}

static bool has_elements(const GArray *candidates, int64_t offset)
{
    FOR_EACH_ITEM (const struct candidate, candidate, candidates)
        if (candidate->fit > FIT_BYTES && candidate->typing.start_bytes == (uint64_t)offset)
            return true;
    return false;
}

/* A wrapper's own view of the block is not its caller's. */
static void leave_wrapper(struct inquiry *inquiry, int64_t returned_offset)
{
    for (guint i = inquiry->candidates->len; i-- > 0;)
        if (returned_offset != inquiry->offset ||
            g_array_index(inquiry->candidates, struct candidate, i).fit == FIT_BYTES)
            g_array_remove_index(inquiry->candidates, i);
}

static bool names_size(const struct profile *profile, uint32_t node, uint64_t size_bytes)
{
    const struct code *call = profile_call_site(profile, profile_node(profile, node)->site);
    struct code_bytes code = moves_code(binaries_program(profile, call->object), call->offset);
    return !code.first || moves_mention(&code, call->offset, size_bytes);
}

static struct site_typing of_elements(const struct block_sizes *sizes, const struct data_type *type,
                                      uint64_t start_bytes)
{
    type = data_type_element(type);
    /* clang only declares a class that the library defines, such as std::string. */
    if (!type || (type->size_bytes && !block_sizes_fit(sizes, start_bytes, type->size_bytes)))
        return (struct site_typing){ 0 };
    bool is_single = sizes->only_bytes == start_bytes + type->size_bytes;
    return (struct site_typing){ type, is_single ? BLOCK_SINGLE : BLOCK_ARRAY, start_bytes };
}

/* After a byte for each element comes one group of them more, which has 8 or 16. Small tables of
 * elements with odd sizes have padding too. */
static bool fits_table(const struct block_sizes *sizes, const struct data_type *element)
{
    uint64_t size_bytes = element->size_bytes;
    return size_bytes % 4 || block_sizes_fit(sizes, 16, size_bytes + 1) ||
           block_sizes_fit(sizes, 8, size_bytes + 1);
}

static struct site_typing by_pointer(const struct profile *profile, struct site_types *types,
                                     const struct block_sizes *sizes, uint32_t node)
{
    const char *allocator = names_function(profile, profile_node(profile, node)->function);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    struct inquiry inquiry = { sizes, candidates, .is_new = g_str_equal(allocator, "operator new"),
                               .is_new_array = g_str_equal(allocator, "operator new[]") };
    for (int i = 0; i < MAX_CALLERS && node != ROOT_NODE; i++) {
        const struct pointer_flow *flow = pointer_flow_of(types->flows, node, inquiry.offset);
        const struct data_type *element = container_type_allocated(profile, node);
        if (element && inquiry.offset != SOME_OFFSET && !inquiry.may_be_chunk && !flow->is_kept)
            return of_elements(sizes, element, (uint64_t)inquiry.offset);
        inquiry.has_constant_size |=
            sizes->only_bytes &&
            names_size(profile, node, sizes->only_bytes - (uint64_t)inquiry.offset);
        FOR_EACH_ITEM (const struct type_clue, clue, flow->clues) {
            struct candidate candidate = judge(&inquiry, flow, clue);
            candidate.is_constructed = clue->kind == CLUE_CONSTRUCTOR;
            candidate.is_chunk = candidate.fit == FIT_BYTES && clue->kind == CLUE_RECEIVER &&
                                 flow->is_kept && inquiry.has_constant_size;
            if (candidate.fit)
                g_array_append_val(candidates, candidate);
        }
        const struct node *call = profile_node(profile, node);
        if (flow->is_returned && flow->returns_void && !flow->is_kept)
            leave_wrapper(&inquiry, flow->returned_offset);
        /* The caller is not known where recursion was folded. */
        if (!flow->is_returned || flow->returned_offset < 0 || call->is_recursive)
            break;
        if (flow->returned_offset != inquiry.offset && candidates->len && !flow->returns_void)
            break;
        inquiry.may_be_chunk |= flow->is_kept && !has_elements(candidates, flow->returned_offset);
        inquiry.offset = flow->returned_offset;
        node = call->parent;
    }
    return choose(candidates);
}

static struct site_typing infer(const struct profile *profile, struct site_types *types,
                                uint32_t node)
{
    const struct block_sizes *sizes = g_hash_table_lookup(types->sizes, GUINT_TO_POINTER(node));
    if (!sizes || node == ROOT_NODE || profile->has_pages_as_heap)
        return (struct site_typing){ 0 };
    struct container_type container = container_type_of(profile, node);
    if (container.has_tail && container.element)
        return (struct site_typing){ fits_table(sizes, container.element) ? container.element
                                                                          : NULL,
                                     BLOCK_TABLE };
    if (container.element || container.is_library)
        return of_elements(sizes, container.element, 0);
    if (!types->flows)
        types->flows = pointer_flows_new(profile);
    return by_pointer(profile, types, sizes, node);
}

static void types_free(void *item)
{
    struct site_types *types = item;
    g_hash_table_unref(types->sizes);
    g_hash_table_unref(types->known);
    g_clear_pointer(&types->flows, pointer_flows_free);
    g_free(types);
}

struct site_typing site_typing_of(const struct profile *profile, uint32_t node)
{
    profile = profile->recorded ?: profile;
    GData **derived = (GData **)&profile->derived;
    struct site_types *types = g_datalist_get_data(derived, "site types");
    if (!types || types->n_updates != profile->n_updates) {
        types = g_new(struct site_types, 1);
        *types = (struct site_types){ profile->n_updates, block_sizes_gather(profile),
                                      .known = g_hash_table_new_full(NULL, NULL, NULL, g_free) };
        g_datalist_set_data_full(derived, "site types", types, types_free);
    }
    struct site_typing *typing = g_hash_table_lookup(types->known, GUINT_TO_POINTER(node));
    if (!typing) {
        typing = g_new(struct site_typing, 1);
        *typing = infer(profile, types, node);
        g_hash_table_insert(types->known, GUINT_TO_POINTER(node), typing);
    }
    return *typing;
}

const struct data_type *site_type(const struct profile *profile, uint32_t node)
{
    struct site_typing typing = site_typing_of(profile, node);
    return typing.start_bytes || typing.shape >= BLOCK_WITH_TAIL ? NULL : typing.type;
}
