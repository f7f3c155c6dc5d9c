#include "shell/query/allocation_wrappers.h"

#include "shell/base/pair_map.h"
#include "shell/profile/function_names.h"

#include <dwarf.h>
#include <string.h>

enum {
    MAX_INSTRUCTIONS_PER_CALL = 50,
    MAX_INLINED_BYTES = 128,
    MAX_NESTING = 4,
};

struct candidate {
    const struct stack_place *place;
    double mean_bytes;
    bool has_other_sizes;
};

struct function_facts {
    bool is_allocator;
    uint64_t n_calls;
    uint64_t n_instructions;
    /* The nodes that it calls, as a list. */
    uint32_t first_callee;
};

struct node_facts {
    uint64_t n_calls;
    uint32_t next_callee;
};

struct inquiry {
    const struct profile *profile;
    struct function_facts *functions;
    struct node_facts *nodes;
    GPtrArray *found;
};

bool allocation_wrappers_is_named(const char *function)
{
    static GRegex *regex;
    if (g_once_init_enter(&regex))
        g_once_init_leave(&regex, g_regex_new("(malloc|calloc|realloc)\\w*$|alloc(ate)?$",
                                              G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL));
    return g_regex_match(regex, function, 0, NULL);
}

/* The tag of what its type comes down to; 0 for void. */
static int type_of(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute link;
    bool has_type = dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &link), type) &&
                    dwarf_peel_type(type, type) == 0;
    return has_type ? dwarf_tag(type) : 0;
}

static bool points_at_bytes(Dwarf_Die *pointer)
{
    Dwarf_Die target;
    int tag = type_of(pointer, &target);
    return !tag || (tag == DW_TAG_base_type && dwarf_bytesize(&target) == 1);
}

static bool has_wrapper_types(Dwarf_Die function)
{
    Dwarf_Attribute link;
    Dwarf_Die type;
    Dwarf_Die die;
    /* An optimised copy may lack some variables. */
    dwarf_formref_die(dwarf_attr(&function, DW_AT_abstract_origin, &link), &function);
    if (type_of(&function, &type) != DW_TAG_pointer_type || !points_at_bytes(&type))
        return false;
    bool has_size = false;
    for (int end = dwarf_child(&function, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = type_of(&die, &type);
        if (tag == DW_TAG_pointer_type && dwarf_tag(&die) == DW_TAG_variable &&
            !points_at_bytes(&type))
            return false;
        has_size |= tag == DW_TAG_base_type && dwarf_tag(&die) == DW_TAG_formal_parameter;
    }
    return has_size;
}

static bool is_allocating(const struct inquiry *inquiry, uint32_t function)
{
    const char *name = g_intern_string(names_function(inquiry->profile, function));
    return inquiry->functions[function].is_allocator ||
           g_ptr_array_find(inquiry->found, name, NULL);
}

static bool is_helper(const char *name)
{
    return strstr(name, "memset") || strstr(name, "usable_size") ||
           strstr(name, "errno_location") || strstr(name, "pthread_mutex_");
}

static bool calls_only_allocators(const struct inquiry *inquiry, const struct stack_place *place)
{
    const struct profile *profile = inquiry->profile;
    for (uint32_t id = inquiry->functions[place->code.function].first_callee; id;
         id = inquiry->nodes[id].next_callee) {
        const struct node *node = profile_node(profile, id);
        if (!node->parent || is_allocating(inquiry, node->function) ||
            is_helper(names_function(profile, node->function)))
            continue;
        FOR_EACH_ITEM (const struct source_frame, frame, source_call_frames(profile, node->site))
            if (frame->function == place->source.function)
                return false;
    }
    return true;
}

static bool is_short_call(const struct inquiry *inquiry, uint32_t function)
{
    const struct function_facts *facts = &inquiry->functions[function];
    uint64_t n_allocations = 0;
    for (uint32_t id = facts->first_callee; id; id = inquiry->nodes[id].next_callee) {
        uint32_t callee = profile_node(inquiry->profile, id)->function;
        if (callee != function && is_allocating(inquiry, callee))
            n_allocations += inquiry->nodes[id].n_calls;
    }
    return facts->n_calls && n_allocations <= facts->n_calls &&
           facts->n_instructions / facts->n_calls <= MAX_INSTRUCTIONS_PER_CALL;
}

static bool is_short_copy(Dwarf_Die *copy)
{
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    Dwarf_Addr size_bytes = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(copy, next, &base, &start, &end)) > 0;)
        size_bytes += end - start;
    return size_bytes <= MAX_INLINED_BYTES;
}

static bool is_wrapper(const struct inquiry *inquiry, const struct stack_place *place)
{
    const struct source_frame *frame = &place->source;
    Dwarf_Addr address = 0;
    Dwarf_Die die;
    struct debug_info *info = binaries_debug_info(inquiry->profile, &place->code, &address);
    bool has_types =
        frame->is_inlined ? frame->copy != NULL : info && debug_info_function(info, address, &die);
    if (has_types ? !has_wrapper_types(frame->is_inlined ? *frame->copy : die)
                  : frame->is_inlined || !allocation_wrappers_is_named(frame->function))
        return false;
    return calls_only_allocators(inquiry, place) &&
           (frame->is_inlined ? is_short_copy(frame->copy)
                              : is_short_call(inquiry, place->code.function));
}

/* Of struct candidate: the first function of each stack that is no wrapper so far. */
static GArray *find_candidates(const struct heap_usage *usage, const GArray *stacks,
                               GPtrArray *found)
{
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    g_autoptr(GHashTable) numbers = pair_map_new();
    FOR_EACH_ITEM (const struct heap_stack, site, stacks) {
        struct holding allocated = site->figures.allocated;
        const struct stack *stack = stack_of(usage->stacks, site->node);
        while (stack && g_ptr_array_find(found, stack->place->source.function, NULL))
            stack = stack->outer;
        if (!stack || !stack->outer || allocated.blocks <= 0 || stack->place->is_standard_wrapper)
            continue;
        double mean_bytes = (double)allocated.bytes / (double)allocated.blocks;
        uint32_t number = pair_map_number(numbers, 0, stack->place->number);
        struct candidate *candidate =
            ARRAY_ITEM(candidates, struct candidate, number, stack->place, mean_bytes);
        candidate->has_other_sizes |= candidate->mean_bytes != mean_bytes;
    }
    return candidates;
}

static void gather_facts(struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    struct function_facts *functions = inquiry->functions;
    FOR_EACH_ITEM (const struct heap_site, site, profile->heap_sites)
        functions[profile_node(profile, site->node)->function].is_allocator = true;
    for (uint32_t id = 1; id < profile->nodes->len; id++) {
        uint32_t caller = profile_call_site(profile, profile_node(profile, id)->site)->function;
        inquiry->nodes[id].next_callee = functions[caller].first_callee;
        functions[caller].first_callee = id;
    }
    FOR_EACH_ITEM (const struct cost_row, row, profile->rows[ROWS_COSTS]) {
        inquiry->nodes[row->node].n_calls += row->n_calls;
        functions[profile_node(profile, row->node)->function].n_calls += row->n_calls;
    }
    /* The cost of the lazy resolver stands on a block of one instruction, the call. */
    FOR_EACH_ITEM (const struct basic_block_row, row, profile->rows[ROWS_BASIC_BLOCKS]) {
        const struct basic_block *block = profile_basic_block(profile, row->block);
        if (block->n_instructions > 1)
            functions[block->start.function].n_instructions += row->count * block->n_instructions;
    }
}

GPtrArray *allocation_wrappers_find(const struct heap_usage *usage, const GArray *stacks)
{
    const struct profile *profile = usage->profile;
    g_autofree struct function_facts *functions =
        g_new0(struct function_facts, profile->functions->len + 1);
    g_autofree struct node_facts *nodes = g_new0(struct node_facts, profile->nodes->len);
    struct inquiry inquiry = { profile, functions, nodes, g_ptr_array_new() };
    gather_facts(&inquiry);
    for (guint round = 0, n_before = 0;
         round < MAX_NESTING && (!round || inquiry.found->len > n_before); round++) {
        n_before = inquiry.found->len;
        g_autoptr(GArray) candidates = find_candidates(usage, stacks, inquiry.found);
        FOR_EACH_ITEM (const struct candidate, candidate, candidates) {
            const char *name = candidate->place->source.function;
            if (candidate->has_other_sizes && !g_ptr_array_find(inquiry.found, name, NULL) &&
                is_wrapper(&inquiry, candidate->place))
                g_ptr_array_add(inquiry.found, (void *)name);
        }
    }
    return inquiry.found;
}
