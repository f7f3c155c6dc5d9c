#include "shell/profile/operand_types.h"

#include "shell/base/arrays.h"
#include "shell/profile/binaries.h"
#include "shell/profile/field_paths.h"
#include "shell/profile/global_variables.h"
#include "shell/profile/register_origins.h"

#include <string.h>

enum {
    MAX_STEPS = 64,
    MAX_INSTRUCTIONS_TO_STORE = 32,
    /* No variable lies below this, but many numbers do. */
    LOWEST_ADDRESS = 0x1000,
};

/* Where a pointer leads. */
struct target {
    const struct data_type *type;
    int64_t offset;
    /* An unknown number of elements was added. */
    bool is_indexed;
    /* It is a variable, so no others of its type follow it. */
    bool is_single;
    uint32_t stride;
};

void typed_code_init(struct typed_code *typed, const struct profile *profile,
                     const struct code *code)
{
    *typed = (struct typed_code){ profile, *code,
                                  moves_code(binaries_program(profile, code->object), code->offset),
                                  variable_places_of(profile, code) };
}

void typed_code_clear(struct typed_code *typed)
{
    g_clear_pointer(&typed->origins, g_hash_table_unref);
}

bool typed_code_has(const struct typed_code *typed, uint64_t address)
{
    Dwarf_Addr own_address = 0;
    Dwarf_Die own;
    Dwarf_Die other;
    struct debug_info *info = binaries_debug_info(typed->profile, &typed->code, &own_address);
    return !info || !debug_info_function(info, own_address, &own) ||
           (debug_info_function(info, address, &other) && other.addr == own.addr);
}

static bool is_inside(void *typed, uint64_t address)
{
    return typed_code_has(typed, address);
}

static struct register_origin origin_of(struct typed_code *typed, uint64_t address, unsigned number)
{
    if (!typed->origins)
        typed->origins = register_origins_find(
            &typed->bytes, profile_function(typed->profile, typed->code.function)->entry.offset,
            is_inside, typed);
    const struct register_origin *all =
        g_hash_table_lookup(typed->origins, GSIZE_TO_POINTER(address));
    return all ? all[number] : (struct register_origin){ 0 };
}

static struct target behind(const struct placed_variable *variable)
{
    if (variable->is_indirect)
        return (struct target){ variable->place.type, (int64_t)variable->place.offset,
                                .is_single = true };
    struct field_path path = field_path_of_pointer(variable->place.type, variable->place.offset);
    return (struct target){ path.pointee, -variable->addend };
}

/* Of several views of one object, the largest says most. */
static struct target best_of(const GArray *variables)
{
    struct target best = { 0 };
    FOR_EACH_ITEM (const struct placed_variable, variable, variables) {
        struct target target = behind(variable);
        if (target.type && target.type->size_bytes > (best.type ? best.type->size_bytes : 1))
            best = target;
    }
    return best;
}

static GArray *variables_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct placed_variable));
}

static struct target by_variable(const struct typed_code *typed, uint64_t address, unsigned number)
{
    g_autoptr(GArray) variables = variables_new();
    if (number != RSP)
        variable_places_in_register(typed->places, address, register_in_dwarf(number), variables);
    return best_of(variables);
}

static struct typed_place settle(struct target target)
{
    int64_t size_bytes = target.type ? (int64_t)target.type->size_bytes : 0;
    struct type_member array;
    if (size_bytes <= 0)
        return (struct typed_place){ 0 };
    bool is_open = field_path_flexible_array(target.type, &array);
    /* Otherwise, what lies outside a struct is of another one, which has that as a member. */
    bool is_array = !target.is_single && !is_open &&
                    (target.is_indexed || target.stride || !data_type_has_members(target.type));
    if (is_array)
        target.offset = (target.offset % size_bytes + size_bytes) % size_bytes;
    if (target.offset < 0 || (target.offset >= size_bytes && !is_open))
        return (struct typed_place){ 0 };
    uint64_t offset = (uint64_t)target.offset;
    const char *text = field_path_of_pointer(target.type, offset).text;
    if ((target.is_indexed && !is_array && !strstr(text, "[]")) ||
        (target.stride && text != field_path_of_pointer(target.type, offset + target.stride).text))
        return (struct typed_place){ 0 };
    return (struct typed_place){ target.type, offset };
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than MAX_STEPS. */
static struct target of_register(struct typed_code *typed, uint64_t address, unsigned number);

static struct target of_operand(struct typed_code *typed, uint64_t address, struct operand operand)
{
    struct target target = { 0 };
    struct global_variable global;
    g_autoptr(GArray) variables = variables_new();
    if (operand.base == RSP || operand.base == RBP)
        variable_places_in_slot(typed->places, address, register_in_dwarf(operand.base),
                                operand.displacement, variables);
    FOR_EACH_ITEM (const struct placed_variable, variable, variables)
        if (!variable->is_indirect)
            target = (struct target){ variable->place.type, (int64_t)variable->place.offset,
                                      .is_single = true };
    if (!target.type && operand.base < N_REGISTERS && operand.base != RSP) {
        target = of_register(typed, address, operand.base);
        if (!target.type && operand.index < N_REGISTERS && !operand.scale_log2)
            target = of_register(typed, address, operand.index);
        target.offset += operand.displacement;
    }
    /* Code that is not position-independent adds a register to a variable's address. */
    if (!target.type && operand.base >= N_REGISTERS && operand.displacement >= LOWEST_ADDRESS &&
        global_variable_at(typed->profile, typed->code.object, (uint64_t)operand.displacement,
                           &global))
        target = (struct target){ global.type, operand.displacement - (int64_t)global.address,
                                  .is_single = true };
    target.is_indexed |= operand.index < N_REGISTERS;
    return target;
}

static struct target loaded_by(struct typed_code *typed, const struct move *move)
{
    g_autoptr(GArray) variables = variables_new();
    const struct operand *operand = &move->operand;
    if ((operand->base == RSP || operand->base == RBP) && operand->index == X86_NO_REGISTER)
        variable_places_in_slot(typed->places, move->address, register_in_dwarf(operand->base),
                                operand->displacement, variables);
    if (variables->len)
        return best_of(variables);
    struct typed_place place = settle(of_operand(typed, move->address, *operand));
    return (struct target){ place.type ? field_path_of_pointer(place.type, place.offset).pointee
                                       : NULL };
}

static struct target returned_by(const struct typed_code *typed, const struct move *call)
{
    Dwarf_Die function;
    struct debug_info *info = binaries_debug_info(typed->profile, &typed->code, &(Dwarf_Addr){ 0 });
    const struct data_type *type = debug_info_function(info, call->destination, &function)
                                       ? data_type_of(info, &function)
                                       : NULL;
    return (struct target){ type && type->kind == TYPE_POINTER ? data_type_target(type) : NULL };
}

/* A result with no type, such as a new block, takes that of the place where it is soon stored. */
static struct target stored_after(struct typed_code *typed, const struct move *call)
{
    struct move move = *call;
    for (int i = 0; i < MAX_INSTRUCTIONS_TO_STORE; i++) {
        move = moves_at(&typed->bytes, move.next);
        if (move.kind == MOVE_JUMP || move.kind >= MOVE_RETURN)
            break;
        struct register_origin origin = move.kind == MOVE_STORE
                                            ? origin_of(typed, move.address, move.source)
                                            : (struct register_origin){ 0 };
        if (origin.address != call->address || origin.addend || origin.stride)
            continue;
        struct typed_place place = settle(of_operand(typed, move.address, move.operand));
        if (place.type)
            return (struct target){ field_path_of_pointer(place.type, place.offset).pointee };
    }
    return (struct target){ 0 };
}

static struct target made_by(struct typed_code *typed, const struct move *move)
{
    struct target target = { 0 };
    switch (move->kind) {
    case MOVE_LOAD:
        return loaded_by(typed, move);
    case MOVE_ADDRESS:
        return of_operand(typed, move->address, move->operand);
    case MOVE_COPY:
        return of_operand(typed, move->address, (struct operand){ move->source, X86_NO_REGISTER });
    case MOVE_CALL:
        target = returned_by(typed, move);
        return target.type ? target : stored_after(typed, move);
    case MOVE_ADD:
        target = of_register(typed, move->address, move->target);
        if (!target.type)
            target = move->source < N_REGISTERS ? of_register(typed, move->address, move->source)
                                                : loaded_by(typed, move);
        target.is_indexed = true;
        return target;
    default:
        return target;
    }
}

static struct target of_register(struct typed_code *typed, uint64_t address, unsigned number)
{
    struct target target = by_variable(typed, address, number);
    if (target.type || typed->n_steps++ > MAX_STEPS)
        return target;
    struct register_origin origin = origin_of(typed, address, number);
    if (!origin.address)
        return target;
    struct move move = moves_at(&typed->bytes, origin.address);
    target = by_variable(typed, origin.is_passed ? origin.address : move.next, origin.target);
    if (!target.type && !origin.is_passed)
        target = made_by(typed, &move);
    target.offset += origin.addend;
    target.stride = origin.stride ?: target.stride;
    return target;
}
/* NOLINTEND(misc-no-recursion) */

struct typed_place operand_types_find(struct typed_code *typed, uint64_t address,
                                      struct operand operand)
{
    typed->n_steps = 0;
    return typed->places ? settle(of_operand(typed, address, operand)) : (struct typed_place){ 0 };
}

bool operand_types_find_slot(struct typed_code *typed, uint64_t address, unsigned number,
                             struct operand *slot)
{
    struct register_origin origin = origin_of(typed, address, number);
    struct move move = moves_at(&typed->bytes, origin.address);
    if (move.kind == MOVE_COPY)
        move.operand = (struct operand){ move.source, X86_NO_REGISTER };
    *slot = move.operand;
    return !origin.is_passed && !origin.addend && !origin.stride &&
           (move.kind == MOVE_COPY || move.kind == MOVE_ADDRESS);
}
