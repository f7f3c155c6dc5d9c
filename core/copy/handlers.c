#include "core/copy/handlers.h"

#include "core/code/basic_blocks.h"
#include "core/copy/callees.h"
#include "core/copy/gates.h"
#include "core/copy/guards.h"
#include "core/copy/logging.h"
#include "core/copy/postponed.h"
#include "core/copy/space.h"
#include "core/copy/ticks.h"
#include "core/copy/writer.h"
#include "core/ir/flow.h"

#define HOT_PATH static inline __attribute__((always_inline))

enum {
    /* Valgrind's slices are counted in its checks, of which copied code makes none. */
    INSTRUCTIONS_PER_CHECK = 32,
};

static struct cell no_cell;
struct shared_state shared = { .uncounted = &no_cell };
bool logs_accesses;
bool ticks_often;
uint32_t (*tags_accesses)(Addr instruction);

static struct {
    /* As the run began. Less means that somebody has cut the slice short. */
    UInt n_checks;
    uint64_t end_clock;
    struct bases *bases;
    const uint64_t *counters;
} slice;

HOT_PATH void take_over(void)
{
    struct stack *stack = running.stack;
    stack->top = shared.top;
    shared.uncounted->n_calls++;
    shared.uncounted = &no_cell;
    shared.top->cell->self_instructions += shared.progress;
    running.clock = shared.clock + shared.progress + stack->clock_offset;
    if (postponed_has_any())
        postponed_pass_on();
}

static bool use_bank(void)
{
    const struct machine *machine = shared.machine;
    slice.counters = machine->ours.counters;
    shared.fs_base = machine->guest.guest_FS_CONST;
    return registers_set_bases(slice.bases, (struct bases){ machine->guest.guest_FS_CONST,
                                                            ticks_base_of(slice.counters) });
}

static bool leave(Addr target)
{
    shared.machine->guest.guest_RIP = target;
    return false;
}

HOT_PATH bool may_go_on(void)
{
    return !running.pause && !pieces_are_spoiled && running.clock <= slice.end_clock &&
           shared.machine->guest.host_EvC_COUNTER == slice.n_checks;
}

HOT_PATH bool hand_back(const void *next, Addr target)
{
    if (RARELY_TRUE(shared.machine->ours.counters != slice.counters) && !use_bank())
        return leave(target);
    struct stack *stack = running.stack;
    callees_prepare(stack);
    shared.top = stack->top;
    shared.last = stack->last;
    shared.progress = 0;
    shared.clock = running.clock - stack->clock_offset;
    shared.deadline = slice.end_clock - stack->clock_offset;
    shared.next = next;
    return true;
}

/* No address of the program's has the bit of a single piece. */
static const struct piece *piece_at(Addr target, bool is_called)
{
    if (target & PIECE_SINGLE)
        return NULL;
    return is_called ? writer_callee(target) : writer_piece(target);
}

static bool go_to(Addr target)
{
    const struct piece *piece = may_go_on() ? piece_at(target, false) : NULL;
    return piece && piece->n_instructions ? hand_back(space_unpack(piece->host), target)
                                          : leave(target);
}

/* NULL if the run must end. */
static struct gate *open_gate(struct gate *origin, Addr target)
{
    struct gate *gate = gates_claim(origin, target);
    if (!gate || gate->host)
        return gate;
    bool is_call = origin->site->kind == SITE_CALL;
    const struct piece *piece = piece_at(target, is_call);
    if (!piece)
        return NULL;
    gate->host = is_call ? piece->entry : piece->host;
    if (is_call && gate->is_direct)
        x86_aim(space_unpack(gate->landing), space_unpack(gate->host));
    return gate;
}

HOT_PATH struct gate *gate_for(struct gate *origin, Addr target)
{
    if (!may_go_on())
        return NULL;
    return origin->target == target && origin->host ? origin : open_gate(origin, target);
}

/* Leaves the next such transfer to the routines, if flow.c would take it with no more than a new
 * cell, and word to modules that can wait. */
HOT_PATH void learn(struct gate *gate, struct cell *from)
{
    const struct route *route = gate->site->last_route;
    struct cell *to = shared.top->cell;
    bool is_noted = route->last_from != from && route->has_role && route->kind == ROUTE_TO_ENTRY &&
                    !route->is_to_copy && to->edge == route->edge && to->lane == from->lane &&
                    postponed_suits(code_map_function_by_id(cell_function(to))) &&
                    !running.stack->resolver_depth && to == contexts_enter(from, route->edge);
    bool is_plain = route->last_from == from && route->last_to == to;
    if (!(is_plain || is_noted) || route->target != gate->target ||
        from->callees.generation != callees_generation)
        return;
    if (gate->edge == NO_EDGE)
        gate->place = callees_new_place(gate->site->function->id);
    gate->edge = to->edge;
    callees_add(from, gate->place, (struct cell *)((Addr)to - (is_noted ? CALLEE_MARK : 0)));
}

/* A call has changed the lane, as one that releases a lock does. Its caller catches up now, which
 * spares a call of C at the return; and at the caller's own, if that comes back to this lane. */
static void align_caller(void)
{
    struct stack *stack = running.stack;
    struct frame *caller = stack->top - 1;
    if (caller <= stack_last_watched(stack))
        return;
    caller->cell = contexts_in_lane(caller->cell, running.lane->id);
    caller->needs_care = caller[-1].cell->lane == running.lane->id ? 0 : FRAME_NEEDS_CARE;
    stack->top->needs_care = 0;
    if (caller->cell->callees.generation != callees_generation)
        callees_open(caller->cell);
}

bool handlers_call(void)
{
    struct machine *machine = shared.machine;
    struct gate *origin = space_unpack(shared.subject);
    Addr target = origin->is_direct ? origin->target : shared.target;
    Addr *slot = (Addr *)machine->guest.guest_RSP;
    Addr way_back = *slot;
    *slot = origin->return_address;
    struct cell *from = shared.top->cell;
    const struct lane *lane = running.lane;
    take_over();
    if (origin->is_through_stub) {
        machine->ours.stub_site = origin->site;
        flow_leave_stub(machine, 0, target);
    } else {
        flow_call_indirect(machine, 0, origin->site, target);
    }
    struct gate *gate = gate_for(origin, target);
    if (!gate || !hand_back(routines_go_back, target))
        return leave(target);
    if (RARELY_TRUE(running.lane != lane))
        align_caller();
    struct frame *top = shared.top;
    if (top->return_address == origin->return_address && top->exit_sp == (Addr)(slot + 1) &&
        top[-1].cell->callees.generation == callees_generation) {
        top->landing = origin->landing;
        learn(gate, from);
    }
    *slot = way_back;
    shared.target = origin->return_address;
    shared.callee = space_unpack(gate->host);
    return true;
}

static bool jump_within(const struct gate *origin, Addr target)
{
    if (!go_to(target))
        return false;
    if (!origin->is_guarded)
        gates_add_label(origin, target, shared.next);
    return true;
}

bool handlers_jump(void)
{
    struct machine *machine = shared.machine;
    struct gate *origin = space_unpack(shared.subject);
    Addr target = origin->is_direct ? origin->target : shared.target;
    struct cell *from = shared.top->cell;
    const struct lane *lane = running.lane;
    take_over();
    if (gates_stays_within(origin, target))
        return jump_within(origin, target);
    if (origin->is_through_stub) {
        machine->ours.stub_site = origin->site;
        flow_leave_stub(machine, 0, target);
    } else {
        flow_jump(machine, 0, origin->site, target);
    }
    struct gate *gate = gate_for(origin, target);
    if (!gate || !hand_back(space_unpack(gate->host), target))
        return leave(target);
    if (RARELY_TRUE(running.lane != lane))
        align_caller();
    learn(gate, from);
    return true;
}

bool handlers_return(void)
{
    struct machine *machine = shared.machine;
    Addr target = shared.target;
    uint32_t landing = shared.top->return_address == target ? shared.top->landing : 0;
    Addr *slot = (Addr *)machine->guest.guest_RSP;
    machine->guest.guest_RSP = (Addr)(slot + 1);
    take_over();
    flow_return(machine, 0, target);
    if (!landing || !may_go_on())
        return go_to(target);
    if (!hand_back(routines_go_back, target))
        return false;
    machine->guest.guest_RSP = (Addr)slot;
    *slot = landing;
    return true;
}

bool handlers_link(void)
{
    struct link link = *(const struct link *)space_unpack(shared.subject);
    Addr target = link.purpose == LINK_RENEWS ? link.target & ~PIECE_SINGLE : link.target;
    take_over();
    if (link.purpose == LINK_RENEWS)
        pieces_discard(target, target + 1);
    if (link.purpose == LINK_LEAVES || target != link.target)
        return leave(target);
    if (link.jump_end && may_go_on())
        writer_link(space_unpack(link.jump_end), target);
    return go_to(target);
}

/* Makes it as if the block had been counted, but none of its instructions. */
static void stop_short(void)
{
    struct machine *machine = shared.machine;
    const struct hazard *hazard = pieces_find_hazard(shared.subject);
    const struct piece *piece = pieces_holding(shared.subject);
    ULong *registers = &machine->guest.guest_RAX;
    /* The third is borrowed last, and may be one of the others. */
    for (size_t i = N_SPILLS; i-- > 0;) {
        if (hazard->spilled[i] == X86_NO_REGISTER)
            continue;
        if (hazard->is_logging && i == SPILL_FIRST)
            shared.log = (struct logged_access *)registers[hazard->spilled[i]] + hazard->n_logged;
        registers[hazard->spilled[i]] = shared.spills[i];
    }
    if (hazard->has_bare_entry)
        shared.log[-1].kind = 0;
    if (hazard->has_saved_flags)
        shared.flags = guards_mend_flags(shared.flags);
    uint64_t n_turns = hazard->is_repeating ? shared.scratch - machine->guest.guest_RCX : 0;
    if (hazard->is_repeating)
        logging_end_strings(hazard->n_logged,
                            (int64_t)(shared.flags & DIRECTION_FLAG ? -n_turns : n_turns));
    shared.progress += n_turns - (hazard->is_timed ? piece->n_instructions : 0U);
    machine->ours.counters[piece->block] += n_turns + !hazard->is_counted;
    machine->ours.open_block = piece->block + 1;
    machine->guest.guest_RIP = piece_start(piece) + hazard->offset_bytes;
    take_over();
}

void handlers_dismiss_fault(struct machine *machine)
{
    struct place stop = code_map_find(machine->guest.guest_RIP);
    machine->ours.progress =
        basic_blocks_cut_short(machine->ours.open_block - 1, running_bank(), &stop);
    running_absorb(&machine->ours);
    running_publish(&machine->ours);
}

static bool go_on_after_stop(void)
{
    handlers_dismiss_fault(shared.machine);
    return go_to(shared.machine->guest.guest_RIP);
}

bool handlers_go_on_after_fault(void)
{
    handlers_fault();
    return go_on_after_stop();
}

bool handlers_tick(void)
{
    /* The clock is about to go back to what has run of the block. */
    slice.end_clock = shared.machine->guest.host_EvC_COUNTER = 0;
    stop_short();
    return go_on_after_stop();
}

/* Nothing that can wait is able to move the banks, or to stop the program. */
bool handlers_empty_log(void)
{
    postponed_pass_on();
    return true;
}

bool handlers_fault(void)
{
    /* The hazard says whether they were parked. */
    shared.machine->guest.guest_R11 = shared.at_fault[0];
    shared.machine->guest.guest_R10 = shared.at_fault[1];
    stop_short();
    return false;
}

/* The slice ends, as after a guard of VEX's code. */
bool handlers_trip(void)
{
    struct machine *machine = shared.machine;
    handlers_fault();
    handlers_dismiss_fault(machine);
    machine->ours.left_before = machine->guest.guest_RIP;
    machine->guest.host_EvC_COUNTER = 0;
    return false;
}

enum outcome handlers_run(struct machine *machine, Addr address, struct bases *bases)
{
    shared.machine = machine;
    running_absorb(&machine->ours);
    machine->ours.progress = 0;
    uint64_t start_clock = running.clock;
    UInt *n_checks = &machine->guest.host_EvC_COUNTER;
    slice.n_checks = *n_checks;
    slice.end_clock = start_clock + (uint64_t)*n_checks * INSTRUCTIONS_PER_CHECK;
    slice.bases = bases;
    const struct piece *piece = writer_piece(address);
    if (!piece || !piece->n_instructions)
        return OUTCOME_DECLINED;
    if (!use_bank())
        return OUTCOME_FORBIDDEN;
    hand_back(space_unpack(piece->host), address);
    running.defers_pause = true;
    registers_load(machine);
    routines_run();
    registers_store(machine);
    running.defers_pause = false;
    uint64_t n_used = (running.clock - start_clock) / INSTRUCTIONS_PER_CHECK;
    *n_checks = n_used < *n_checks ? *n_checks - (UInt)n_used : 0;
    return OUTCOME_RAN;
}
