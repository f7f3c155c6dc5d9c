#include "core/copy/transfers.h"

#include "core/copy/borrowing.h"
#include "core/copy/gates.h"
#include "core/copy/parking.h"
#include "core/copy/space.h"
#include "core/copy/ticks.h"
#include "core/x86/assemble.h"

static uint8_t **const hot = &space_next[ZONE_HOT];
static uint8_t **const cold = &space_next[ZONE_COLD];

static struct {
    const struct run *run;
    struct function *function;
    /* Aimed once the whole run is there. */
    struct link jumps[MAX_RUN_STEPS + 1];
    size_t n_jumps;
} transfers;

void transfers_begin(const struct run *run, struct function *function)
{
    transfers.run = run;
    transfers.function = function;
    transfers.n_jumps = 0;
}

static void aim_later(const uint8_t *jump_end, Addr target)
{
    transfers.jumps[transfers.n_jumps++] = (struct link){ target, space_pack(jump_end) };
}

static void aim_jumps(void)
{
    for (size_t i = 0; i < transfers.n_jumps; i++) {
        struct link link = transfers.jumps[i];
        const struct piece *piece = pieces_find(link.target);
        x86_aim(space_unpack(link.jump_end), piece ? space_unpack(piece->host) : *cold);
        if (!piece)
            pieces_put_link(cold, link);
    }
}

static struct gate *add_gate(const struct step *step, enum call_site_kind kind)
{
    struct place place = run_place(transfers.run, step->address);
    struct gate *gate = gates_add(
        routes_site(&place, step->instruction.length, transfers.function, kind, step_end(step)));
    if (kind == SITE_CALL)
        gate->return_address = step_end(step);
    else
        gate->bias = step->address - place.offset;
    return gate;
}

static void put_gate(uint8_t **at, const struct gate *gate)
{
    x86_put_constant(at, R11, gate->origin);
}

static void add_hazard(struct hazard state)
{
    state.host = space_pack(*hot);
    pieces_add_hazard(state);
}

/* The result can be loaded into %r10. */
static struct x86_operand put_within_reach(uint8_t **at, struct x86_operand operand)
{
    if (operand.base != X86_RIP || space_reaches((Addr)operand.displacement))
        return operand;
    x86_put_constant(at, R10, (uint64_t)operand.displacement);
    operand.base = R10;
    operand.displacement = 0;
    return operand;
}

static void put_stub_target(uint8_t **at, const struct step *step, struct gate *gate)
{
    gate->is_through_stub = gate->is_guarded = true;
    x86_put(at, X86_LOAD, R10, put_within_reach(at, x86_variable((const void *)step->stub_slot)));
}

static void put_computed_target(const struct step *step, struct gate *gate, struct hazard state)
{
    struct x86_operand operand = x86_operand_of(&step->instruction, step_end(step));
    gate->is_guarded = operand.base == X86_RIP;
    operand = put_within_reach(hot, operand);
    if (operand.is_memory)
        add_hazard(state);
    x86_put(hot, X86_LOAD, R10, operand);
}

static void put_call(const struct step *step, const struct piece *piece, struct hazard state)
{
    struct gate *gate = add_gate(step, SITE_CALL);
    gate->n_instructions = piece->n_instructions;
    gate->counter = (uint32_t)ticks_counter(piece->block).displacement;
    if (step->stub_slot) {
        put_stub_target(hot, step, gate);
    } else if (step->instruction.kind == X86_CALL) {
        gate->is_direct = true;
        gate->target = step_target(step);
    } else {
        put_computed_target(step, gate, state);
    }
    put_gate(hot, gate);
    add_hazard(state);
    x86_put_call(hot, gate->is_direct    ? routines_call
                      : gate->is_guarded ? routines_call_guarded
                                         : routines_call_any);
    /* A real call, so that the CPU predicts the return. The first one aims it. */
    if (gate->is_direct)
        x86_put_call(hot, *hot);
    else
        x86_put_unary(hot, X86_CALL_THROUGH, x86_variable(&shared.callee));
    gate->landing = space_pack(*hot);
    /* What the return has left there is ours. */
    x86_put(hot, X86_MMX_STORE, MM_ADDRESS, x86_beside(RSP, -(int64_t)sizeof(Addr)));
    parking_put_usual(hot, &state);
}

bool transfers_is_real_call(const struct step *step)
{
    if (step->instruction.kind != X86_CALL || step->instruction.displacement)
        return step->instruction.kind == X86_CALL || step->instruction.kind == X86_CALL_INDIRECT;
    struct place next = code_map_find(step_end(step));
    return place_is_entry(&next);
}

static struct x86_operand label_field(size_t offset)
{
    return x86_memory(X86_NO_REGISTER, R11, 3, (int64_t)((Addr)routines_labels + offset));
}

/* A switch or a computed goto finds its label by a key, and anything else misses. */
static void put_search_for_label(const struct gate *gate)
{
    struct x86_operand salt = x86_variable(space_add_constant(gates_salt(gate)));
    borrowing_put_save_of_flags(hot);
    x86_put(hot, X86_ADD, R10, salt);
    x86_put(hot, X86_LOAD_16, R11, x86_register(R10));
    x86_put(hot, X86_ADD, R11, x86_register(R11));
    x86_put(hot, X86_COMPARE, R10, label_field(offsetof(struct label, key)));
    x86_put_branch(hot, X86_IF_NOT_ZERO, *cold);
    x86_put(hot, X86_LOAD, R10, label_field(offsetof(struct label, host)));
    borrowing_put_restore_of_flags(hot);
    parking_put_usual(hot, (struct hazard[]){ parking_bare_state() });
    x86_put_unary(hot, X86_JUMP_THROUGH, x86_register(R10));

    x86_put(cold, X86_SUBTRACT, R10, salt);
    borrowing_put_restore_of_flags(cold);
    put_gate(cold, gate);
    x86_put_jump(cold, routines_jump_any);
}

static void put_indirect_jump(const struct step *step, struct hazard state)
{
    struct gate *gate = add_gate(step, SITE_INDIRECT_JUMP);
    put_computed_target(step, gate, state);
    if (transfers.run->place.region && !gate->is_guarded) {
        put_search_for_label(gate);
        return;
    }
    put_gate(hot, gate);
    x86_put_jump(hot, gate->is_guarded ? routines_jump_guarded : routines_jump_any);
}

static bool leaves_function(Addr target)
{
    const struct region *region = transfers.run->place.region;
    if (region &&
        run_place(transfers.run, target).offset - region->start < region->end - region->start)
        return false;
    struct place place = code_map_find(target);
    const struct function *function = code_map_function(&place);
    return function && function != transfers.function;
}

/* The stub's instructions are the jumper's, on the line of the jump. */
static void put_jump_through_stub(uint8_t **at, const struct step *step)
{
    struct gate *gate = add_gate(step, SITE_DIRECT_JUMP);
    struct x86_operand counter = ticks_counter(
        (uint32_t)(routes_add_stub_counter(gate->site)->stub_counter_offset / sizeof(uint64_t)));
    ticks_put_clock(at, step->n_stub_instructions);
    x86_put(at, X86_MMX_LOAD, MM_SCRATCH, counter);
    x86_put(at, X86_MMX_ADD, MM_SCRATCH, ticks_number(step->n_stub_instructions));
    x86_put(at, X86_MMX_STORE, MM_SCRATCH, counter);
    put_stub_target(at, step, gate);
    put_gate(at, gate);
    x86_put_jump(at, routines_jump_guarded);
}

static void put_tail_call(uint8_t **at, const struct step *step, Addr target)
{
    struct gate *gate = add_gate(step, SITE_DIRECT_JUMP);
    gate->is_direct = true;
    gate->target = target;
    put_gate(at, gate);
    x86_put_jump(at, routines_jump);
}

static void put_direct_jump(const struct step *step, struct hazard state)
{
    parking_put_usual(hot, &state);
    Addr target = step_target(step);
    bool is_conditional = step->instruction.kind == X86_BRANCH;
    unsigned condition = step->instruction.opcode % 16U;
    if (!step->stub_slot && !leaves_function(target)) {
        aim_later(is_conditional ? x86_put_branch(hot, condition, *hot) : x86_put_jump(hot, *hot),
                  target);
        return;
    }
    if (is_conditional)
        x86_put_branch(hot, condition, *cold);
    parking_put_bare(is_conditional ? cold : hot, &state);
    if (step->stub_slot)
        put_jump_through_stub(is_conditional ? cold : hot, step);
    else
        put_tail_call(is_conditional ? cold : hot, step, target);
}

void transfers_put(const struct step *step, const struct piece *piece, struct hazard state)
{
    if (step->instruction.kind == X86_BRANCH || step->instruction.kind == X86_JUMP) {
        put_direct_jump(step, state);
        return;
    }
    parking_put_bare(hot, &state);
    switch (step->instruction.kind) {
    case X86_JUMP_INDIRECT:
        put_indirect_jump(step, state);
        break;
    case X86_RETURN:
        add_hazard(state);
        x86_put(hot, X86_LOAD, R11, x86_beside(RSP, 0));
        if (!state.is_counted)
            x86_put_constant(hot, R10, (uint64_t)ticks_counter(piece->block).displacement);
        x86_put_jump(hot, state.is_counted ? routines_return : routines_count_and_return);
        break;
    default:
        if (transfers_is_real_call(step)) {
            put_call(step, piece, state);
            break;
        }
        add_hazard(state);
        x86_put_unary(hot, X86_PUSH, x86_variable(space_add_constant(step_end(step))));
        parking_put_usual(hot, &state);
    }
}

void transfers_end(const struct step *last, bool leaves_copied_code)
{
    uint8_t kind = last->instruction.kind;
    Addr next = step_end(last);
    bool is_call = kind == X86_CALL || kind == X86_CALL_INDIRECT;
    if (leaves_copied_code) {
        pieces_put_link(hot, (struct link){ next, .purpose = LINK_LEAVES });
    } else if (step_goes_on(last) && !is_call && leaves_function(next)) {
        parking_put_bare(hot, (struct hazard[]){ parking_usual_state() });
        put_tail_call(hot, last, next);
    } else if (step_goes_on(last)) {
        aim_later(x86_put_jump(hot, *hot), next);
    }
    aim_jumps();
}
