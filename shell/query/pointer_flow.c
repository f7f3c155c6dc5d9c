#include "shell/query/pointer_flow.h"

#include "shell/base/arrays.h"
#include "shell/base/pair_map.h"
#include "shell/profile/entries.h"
#include "shell/profile/field_paths.h"
#include "shell/profile/function_names.h"
#include "shell/profile/operand_types.h"
#include "shell/profile/source.h"

#include <dwarf.h>
#include <string.h>

enum {
    MAX_INSTRUCTIONS = 400,
    MAX_CALLEE_INSTRUCTIONS = 100,
};

static const uint8_t argument_registers[] = { RDI, RSI, RDX, RCX, R8, R9 };

struct pointer_flows {
    const struct profile *profile;
    /* From a call's object and offset to one of its nodes. */
    GHashTable *calls;
    /* From a call site and an offset to its flow. */
    GHashTable *known;
};

struct walk {
    struct pointer_flows *flows;
    struct pointer_flow *flow;
    struct typed_code code;
    struct debug_info *info;
    /* Of the call. */
    int line;
    /* It is of a function that was given the pointer, and asks only whether that returns it. */
    bool is_in_callee;
};

static void *key_of(uint32_t number, uint64_t offset)
{
    return GSIZE_TO_POINTER((uint64_t)number << 32 | (uint32_t)offset);
}

static void add_clue(struct walk *walk, enum clue_kind kind, const struct data_type *type,
                     int32_t offset)
{
    FOR_EACH_ITEM (const struct type_clue, clue, walk->flow->clues)
        if (clue->kind == kind && clue->type == type && clue->offset == offset)
            return;
    if (type && offset != NO_POINTER)
        g_array_append_vals(walk->flow->clues, &(struct type_clue){ kind, type, offset }, 1);
}

static void add_variables(struct walk *walk, const GArray *variables, int32_t offset)
{
    FOR_EACH_ITEM (const struct placed_variable, variable, variables) {
        const struct typed_place *place = &variable->place;
        enum clue_kind kind = variable->is_constructed ? CLUE_CONSTRUCTOR
                              : variable->is_passed    ? CLUE_VIEW
                                                       : CLUE_RECEIVER;
        if (!variable->is_indirect)
            add_clue(walk, kind, field_path_of_pointer(place->type, place->offset).pointee,
                     holders_moved(offset, variable->addend));
    }
}

static GArray *variables_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct placed_variable));
}

static void see_register(struct walk *walk, const struct variable_places *places, uint64_t address,
                         unsigned dwarf_number, int32_t offset)
{
    g_autoptr(GArray) variables = variables_new();
    if (places)
        variable_places_in_register(places, address, dwarf_number, variables);
    add_variables(walk, variables, offset);
}

/* Whether the type points to its like, as the links that lists embed in their items do. */
static bool is_link(const struct data_type *type)
{
    FOR_EACH_ITEM (const struct type_member, member, type_members(type))
        if (member->type->kind == TYPE_POINTER && data_type_target(member->type) == type)
            return true;
    return false;
}

static void see_store(struct walk *walk, uint64_t address, struct operand operand, int32_t offset)
{
    struct typed_place place = operand_types_find(&walk->code, address, operand);
    const struct data_type *type =
        place.type ? field_path_of_pointer(place.type, place.offset).pointee : NULL;
    if (type)
        add_clue(walk, is_link(type) ? CLUE_LINK : CLUE_RECEIVER, type, offset);
}

/* An inlined constructor often has no place for `this`, but it writes to the block. */
static void see_write(struct walk *walk, uint64_t address)
{
    g_autoptr(GArray) frames = source_frames_new();
    struct source_frame compiled = { 0 };
    if (walk->info)
        debug_info_frames(walk->info, address, frames, &compiled);
    g_array_append_val(frames, compiled);
    for (guint i = 0; i + 1 < frames->len; i++) {
        const struct source_frame *frame = &g_array_index(frames, struct source_frame, i);
        if (frame[1].line == walk->line)
            add_clue(walk, CLUE_CONSTRUCTOR, variable_places_constructed(walk->info, frame->copy),
                     0);
    }
}

static bool is_word(const struct data_type *type, Dwarf_Die *entry)
{
    if (!type)
        return !dwarf_hasattr_integrate(entry, DW_AT_type);
    uint64_t encoding = entry_number((Dwarf_Die *)&type->die, DW_AT_encoding, 0);
    return type->kind == TYPE_POINTER ||
           (type->kind == TYPE_SCALAR && type->size_bytes <= sizeof(uint64_t) &&
            encoding != DW_ATE_float && encoding != DW_ATE_complex_float);
}

/* The parameters, as far as each surely takes one register. */
static void see_callee(struct walk *walk, const struct holders *holders, uint32_t number)
{
    const struct profile *profile = walk->flows->profile;
    const struct function *callee = profile_function(profile, number);
    Dwarf_Addr address = 0;
    Dwarf_Die function;
    /* A copy that the compiler has specialised may lack some. */
    const char *suffix = strchr(callee->symbol, '.');
    if (binaries_is_system(profile, callee->entry.object) &&
        !g_str_has_prefix(callee->symbol, "_Z"))
        return;
    struct debug_info *info = binaries_debug_info(profile, &callee->entry, &address);
    if (!info || callee->other_symbols || !debug_info_function(info, address, &function) ||
        entry_is_fortran(&function) || !is_word(data_type_of(info, &function), &function))
        return;
    const struct data_type *class = variable_places_constructed(info, &function);
    if (class)
        add_clue(walk, CLUE_CONSTRUCTOR, class, holders->registers[RDI]);
    size_t place = 0;
    Dwarf_Die declaration = debug_info_declaration(function);
    FOR_EACH_CHILD (die, &declaration) {
        if (dwarf_tag(&die) != DW_TAG_formal_parameter)
            continue;
        const struct data_type *type = data_type_of(info, &die);
        if (suffix || place == G_N_ELEMENTS(argument_registers) || !is_word(type, &die))
            break;
        add_clue(walk, CLUE_VIEW, data_type_target(type),
                 holders->registers[argument_registers[place++]]);
    }
}

static void see_return(struct walk *walk, int32_t offset)
{
    Dwarf_Die function;
    if (offset == NO_POINTER || walk->flow->is_returned)
        return;
    if (walk->info && debug_info_function(walk->info, walk->code.code.offset, &function)) {
        const struct data_type *type = data_type_of(walk->info, &function);
        /* The register only happens to hold it. */
        if (!type || (type->kind == TYPE_SCALAR && type->size_bytes < entry_word_bytes(&function)))
            return;
        walk->flow->returns_void = type->kind == TYPE_POINTER && !data_type_target(type);
        add_clue(walk, CLUE_RECEIVER, field_path_of_pointer(type, 0).pointee, offset);
    }
    walk->flow->is_returned = true;
    walk->flow->returned_offset = offset;
}

static bool returns_first_argument(const char *name)
{
    static const char *const stems[] = { "memcpy", "memmove", "memset", "strcpy", "strncpy" };
    name += strspn(name, "_");
    for (size_t i = 0; i < G_N_ELEMENTS(stems); i++)
        if (g_str_has_prefix(name, stems[i]) && strchr("_", name[strlen(stems[i])]))
            return true;
    return false;
}

/* The function that the instruction called; 0 if it never did. */
static uint32_t callee_at(const struct walk *walk, uint64_t address)
{
    void *node = g_hash_table_lookup(walk->flows->calls, key_of(walk->code.code.object, address));
    return node ? profile_node(walk->flows->profile, GPOINTER_TO_UINT(node))->function : 0;
}

/* NOLINTBEGIN(misc-no-recursion): a walk in a callee starts no other. */
static void walk_from(struct walk *walk, struct holders holders, guint max_instructions);

/* Some functions only hand the pointer back, to tell the compiler something of it. */
static int32_t returned_by(const struct walk *caller, struct holders holders, uint32_t callee)
{
    const struct profile *profile = caller->flows->profile;
    const struct code *entry = &profile_function(profile, callee)->entry;
    if (caller->is_in_callee || binaries_is_system(profile, entry->object))
        return NO_POINTER;
    g_autoptr(GArray) clues = g_array_new(FALSE, FALSE, sizeof(struct type_clue));
    struct pointer_flow flow = { clues };
    struct walk walk = { caller->flows,
                         &flow,
                         { profile, *entry,
                           moves_code(binaries_program(profile, entry->object), entry->offset) },
                         binaries_debug_info(profile, entry, &(Dwarf_Addr){ 0 }),
                         .is_in_callee = true };
    holders.address = entry->offset;
    holders.n_slots = 0;
    holders_assign(&holders, (uint16_t)~CALLER_SAVED, RAX, NO_POINTER);
    walk_from(&walk, holders, MAX_CALLEE_INSTRUCTIONS);
    return flow.is_returned ? (int32_t)flow.returned_offset : NO_POINTER;
}

/* Returns what the call's result points at. */
static int32_t see_call(struct walk *walk, const struct holders *holders, uint32_t callee)
{
    bool is_passed = false;
    for (size_t i = 0; i < G_N_ELEMENTS(argument_registers); i++)
        is_passed |= holders->registers[argument_registers[i]] != NO_POINTER;
    if (is_passed && returns_first_argument(names_function(walk->flows->profile, callee)))
        return holders->registers[RDI];
    if (is_passed && !walk->is_in_callee)
        see_callee(walk, holders, callee);
    return is_passed ? returned_by(walk, *holders, callee) : NO_POINTER;
}

/* Returns whether any variable is there. */
static bool see_slot(struct walk *walk, struct holders *holders, uint64_t address,
                     const struct operand *operand)
{
    const struct slot *slot = holders_slot(holders, operand);
    if (!slot || !walk->code.places)
        return false;
    g_autoptr(GArray) variables = variables_new();
    variable_places_in_slot(walk->code.places, address, register_in_dwarf(operand->base),
                            operand->displacement, variables);
    add_variables(walk, variables, slot->offset);
    return variables->len;
}

static void store(struct walk *walk, struct holders *holders, const struct move *move)
{
    const struct operand *operand = &move->operand;
    int32_t offset = move->kind == MOVE_STORE ? holders->registers[move->source] : NO_POINTER;
    holders_put(holders, operand, offset);
    if (holders_in(holders, operand->base) != NO_POINTER && !walk->is_in_callee)
        see_write(walk, move->address);
    if (offset != NO_POINTER && !holders_slot(holders, operand))
        walk->flow->is_kept = true;
    if (offset != NO_POINTER && !see_slot(walk, holders, move->next, operand))
        see_store(walk, move->address, *operand, offset);
}

static void step(struct walk *walk, struct holders holders, GArray *pending)
{
    struct move move = moves_at(&walk->code.bytes, holders.address);
    for (unsigned i = 0; i < N_REGISTERS; i++)
        if (holders.registers[i] != NO_POINTER)
            see_register(walk, walk->code.places, move.address, register_in_dwarf(i),
                         holders.registers[i]);
    uint32_t callee = move.kind >= MOVE_CALL ? callee_at(walk, move.address) : 0;
    int32_t result = callee ? see_call(walk, &holders, callee) : holders_result(&holders, &move);
    if (move.kind == MOVE_RETURN || (callee && move.kind == MOVE_JUMP))
        see_return(walk, callee ? result : holders.registers[RAX]);
    if (move.kind == MOVE_LOAD)
        see_slot(walk, &holders, move.next, &move.operand);
    if (move.writes_operand)
        store(walk, &holders, &move);
    /* A call that never ran may be one that does not return. */
    if (move.kind >= MOVE_RETURN || (move.kind == MOVE_CALL && !callee) ||
        !holders_assign(&holders, move.spoiled, move.kind == MOVE_CALL ? RAX : move.target, result))
        return;
    holders.address = move.next;
    if (move.kind != MOVE_JUMP &&
        (move.kind != MOVE_CALL || typed_code_has(&walk->code, move.next)))
        g_array_append_val(pending, holders);
    holders.address = move.destination;
    if (move.kind != MOVE_CALL && !callee && move.destination &&
        typed_code_has(&walk->code, move.destination))
        g_array_append_val(pending, holders);
}

/* Nearest first, so that the limit cuts off what is far away. */
static void walk_from(struct walk *walk, struct holders holders, guint max_instructions)
{
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(struct holders));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    /* A loop that comes back to the call makes another block. */
    if (!walk->is_in_callee)
        g_hash_table_add(seen, GSIZE_TO_POINTER(walk->code.code.offset));
    g_array_append_val(pending, holders);
    for (guint i = 0; i < pending->len && g_hash_table_size(seen) < max_instructions; i++) {
        holders = g_array_index(pending, struct holders, i);
        if (g_hash_table_add(seen, GSIZE_TO_POINTER(holders.address)))
            step(walk, holders, pending);
    }
}
/* NOLINTEND(misc-no-recursion) */

/* posix_memalign leaves it where its first argument points, which is most often on the stack. */
static void start_in_memory(struct walk *walk, struct holders *holders, uint64_t call)
{
    struct operand operand = { RDI, X86_NO_REGISTER };
    see_store(walk, call, operand, 0);
    if (operand_types_find_slot(&walk->code, call, RDI, &operand))
        holders_put(holders, &operand, 0);
}

static void follow(struct walk *walk, const struct node *node, int32_t offset)
{
    struct move call = moves_at(&walk->code.bytes, walk->code.code.offset);
    struct holders holders = { call.next };
    bool is_in_memory =
        g_str_has_suffix(names_function(walk->flows->profile, node->function), "posix_memalign");
    holders_assign(&holders, UINT16_MAX, RAX, is_in_memory ? NO_POINTER : offset);
    if (is_in_memory)
        start_in_memory(walk, &holders, call.address);
    else if (call.kind == MOVE_JUMP || call.kind == MOVE_BRANCH)
        see_return(walk, offset);
    if (call.kind == MOVE_CALL)
        walk_from(walk, holders, MAX_INSTRUCTIONS);
}

static void look_after_call(struct walk *walk)
{
    static const struct {
        const char *cpu;
        unsigned result_register;
        unsigned call_bytes;
    } conventions[] = {
        { "x86", 0, 5 }, { "arm", 0, 4 }, { "arm64", 0, 4 }, { "ppc64le", 3, 8 }, { "s390x", 2, 6 }
    };
    for (size_t i = 0; i < G_N_ELEMENTS(conventions); i++)
        if (g_strcmp0(walk->flows->profile->cpu, conventions[i].cpu) == 0)
            see_register(walk, walk->code.places,
                         walk->code.code.offset + conventions[i].call_bytes,
                         conventions[i].result_register, 0);
}

static void flow_free(void *item)
{
    g_array_unref(((struct pointer_flow *)item)->clues);
    g_free(item);
}

struct pointer_flows *pointer_flows_new(const struct profile *profile)
{
    struct pointer_flows *flows = g_new(struct pointer_flows, 1);
    *flows = (struct pointer_flows){ profile, pair_map_new(),
                                     g_hash_table_new_full(pair_map_hash, NULL, NULL, flow_free) };
    g_autofree bool *is_listed = g_new0(bool, profile->call_sites->len + 1);
    for (uint32_t node = ROOT_NODE + 1; node < profile->nodes->len; node++) {
        uint32_t site = profile_node(profile, node)->site;
        const struct code *call = profile_call_site(profile, site);
        if (!is_listed[site] && !function_is_pseudo(profile_node(profile, node)->function))
            g_hash_table_insert(flows->calls, key_of(call->object, call->offset),
                                GUINT_TO_POINTER(node));
        is_listed[site] = true;
    }
    return flows;
}

void pointer_flows_free(struct pointer_flows *flows)
{
    g_hash_table_unref(flows->calls);
    g_hash_table_unref(flows->known);
    g_free(flows);
}

const struct pointer_flow *pointer_flow_of(struct pointer_flows *flows, uint32_t node,
                                           int64_t offset)
{
    const struct profile *profile = flows->profile;
    uint32_t site = profile_node(profile, node)->site;
    struct pointer_flow *flow = g_hash_table_lookup(flows->known, key_of(site, (uint64_t)offset));
    if (flow)
        return flow;
    flow = g_new0(struct pointer_flow, 1);
    flow->clues = g_array_new(FALSE, FALSE, sizeof(struct type_clue));
    g_hash_table_insert(flows->known, key_of(site, (uint64_t)offset), flow);
    const struct code *call = profile_call_site(profile, site);
    struct walk walk = { flows, flow,
                         .info = binaries_debug_info(profile, call, &(Dwarf_Addr){ 0 }) };
    walk.line = g_array_index(source_call_frames(profile, site), struct source_frame, 0).line;
    typed_code_init(&walk.code, profile, call);
    if (walk.code.bytes.first)
        follow(&walk, profile_node(profile, node), (int32_t)offset);
    else
        look_after_call(&walk);
    typed_code_clear(&walk.code);
    /* The entries are of only one of the functions that were folded into this. */
    if (profile_function(profile, call->function)->other_symbols)
        g_array_set_size(flow->clues, 0);
    return flow;
}
