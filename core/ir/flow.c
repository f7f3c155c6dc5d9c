/* Each fast path loads all that it needs before its first store, and ends in a tail call or none:
 * a CPU that may not guess past stores would wait for each one's address. */
#include "core/ir/flow.h"

#include "core/arch/arch.h"
#include "core/calls/transfer.h"
#include "core/run/scheduler.h"

#define SLOW_PATH static __attribute__((noinline))
#define FAST_PATH static inline __attribute__((always_inline))

/* Returns the running stack's clock. */
FAST_PATH uint64_t charge(struct machine *machine, const struct stack *stack, struct cell *cell,
                          UWord n_instructions)
{
    uint64_t n_total = machine->ours.n_instructions + n_instructions;
    uint64_t clock = running.clock + n_total;
    uint64_t stack_clock = clock - stack->clock_offset;
    cell_charge(cell, n_total);
    machine->ours.progress = 0;
    running.clock = clock;
    return stack_clock;
}

FAST_PATH void take_over(struct machine *machine, UWord n_instructions)
{
    machine->ours.progress = machine->ours.n_instructions + n_instructions;
    running_absorb(&machine->ours);
}

FAST_PATH void hand_back(struct machine *machine, Addr target)
{
    running_publish(&machine->ours);
    if (RARELY_TRUE(running.pause))
        scheduler_pause_at_exit(machine, target);
}

FAST_PATH Addr exit_sp_at_entry(const struct machine *machine)
{
    return arch_sp(&machine->guest) + ARCH_CALL_PUSH_BYTES;
}

/* These two leave the call to be counted. */
FAST_PATH void push(struct machine *machine, UWord n_instructions, struct cell *callee,
                    Addr return_address)
{
    struct stack *stack = running.stack;
    struct frame *top = stack->top;
    Addr exit_sp = exit_sp_at_entry(machine);
    uint64_t clock = charge(machine, stack, top->cell, n_instructions);
    top[1] = (struct frame){ callee, exit_sp, return_address, clock };
    stack->top = top + 1;
}

FAST_PATH void replace(struct machine *machine, UWord n_instructions, struct cell *callee)
{
    struct frame *top = running.stack->top;
    top->entry_clock = charge(machine, running.stack, top->cell, n_instructions);
    top->cell = callee;
}

FAST_PATH void push_plain(struct machine *machine, UWord n_instructions, const struct route *route)
{
    struct cell *callee = route->last_to;
    push(machine, n_instructions, callee, route->return_address);
    callee->n_calls++;
}

FAST_PATH void replace_plain(struct machine *machine, UWord n_instructions,
                             const struct route *route)
{
    struct cell *callee = route->last_to;
    replace(machine, n_instructions, callee);
    callee->n_calls++;
}

/* An analysis that has heard of a call or a return has seldom changed anything. */
FAST_PATH void hand_back_if_changed(struct machine *machine, const struct lane *lane, Addr target)
{
    if (RARELY_TRUE(running.lane != lane || running.pause))
        hand_back(machine, target);
}

/* Whether the call is like a plain one, but that analyses must hear of it: an allocator's, say. */
FAST_PATH bool is_only_watched(const struct route *route, const struct stack *stack)
{
    return route->kind == ROUTE_TO_ENTRY && !route->is_to_copy && !stack->resolver_depth;
}

FAST_PATH void count_watched(struct machine *machine, const struct route *route)
{
    const struct lane *lane = running.lane;
    struct call_values values = call_values_of(&machine->guest, 0);
    transfer_count_call(code_map_function_by_id((uint32_t)route->edge), &values);
    hand_back_if_changed(machine, lane, route->target);
}

/* Fills the route's cache, if the call is one that the cache may stand for. */
FAST_PATH bool remember(struct route *route, const struct stack *stack)
{
    if (route->kind != ROUTE_TO_ENTRY || route->has_role || stack->resolver_depth)
        return false;
    route->last_from = stack->top->cell;
    route->last_to = contexts_enter(stack->top->cell, route->edge);
    return true;
}

SLOW_PATH void call_in_full(struct machine *machine, UWord n_instructions, struct route *route,
                            bool is_from_stub)
{
    take_over(machine, n_instructions);
    transfer_call(route, is_from_stub, &machine->guest);
    hand_back(machine, route->target);
}

SLOW_PATH void call_slowly(struct machine *machine, UWord n_instructions, struct route *route,
                           bool is_from_stub)
{
    const struct stack *stack = running.stack;
    if (stack->top != stack->last && is_only_watched(route, stack)) {
        push(machine, n_instructions, contexts_enter(stack->top->cell, route->edge),
             route->return_address);
        count_watched(machine, route);
        return;
    }
    call_in_full(machine, n_instructions, route, is_from_stub);
}

/* The stack pointer has left the top frame, with no return. */
SLOW_PATH void call_from_above(struct machine *machine, UWord n_instructions, struct route *route,
                               bool is_from_stub)
{
    const struct stack *stack = running.stack;
    if (stack->top != stack->last &&
        !transfer_abandoned_frame(route->site, exit_sp_at_entry(machine)) && remember(route, stack))
        push_plain(machine, n_instructions, route);
    else
        call_in_full(machine, n_instructions, route, is_from_stub);
}

SLOW_PATH void call_from_new_context(struct machine *machine, UWord n_instructions,
                                     struct route *route, bool is_from_stub)
{
    const struct stack *stack = running.stack;
    if (RARELY_TRUE(stack->top->exit_sp <= exit_sp_at_entry(machine)))
        call_from_above(machine, n_instructions, route, is_from_stub);
    else if (stack->top != stack->last && remember(route, stack))
        push_plain(machine, n_instructions, route);
    else
        call_slowly(machine, n_instructions, route, is_from_stub);
}

FAST_PATH void call_by(struct machine *machine, UWord n_instructions, struct route *route,
                       bool is_from_stub)
{
    const struct stack *stack = running.stack;
    if (LIKELY_TRUE(route->last_from == stack->top->cell && stack->top != stack->last &&
                    cell_is_listed(stack->top->cell)))
        push_plain(machine, n_instructions, route);
    else
        call_from_new_context(machine, n_instructions, route, is_from_stub);
}

SLOW_PATH void call_new_target(struct machine *machine, UWord n_instructions,
                               struct call_site *site, Addr target, bool is_from_stub)
{
    call_by(machine, n_instructions, routes_look_up(site, target), is_from_stub);
}

FAST_PATH void call(struct machine *machine, UWord n_instructions, struct call_site *site,
                    Addr target, bool is_from_stub)
{
    if (LIKELY_TRUE(site->last_route->target == target))
        call_by(machine, n_instructions, site->last_route, is_from_stub);
    else
        call_new_target(machine, n_instructions, site, target, is_from_stub);
}

SLOW_PATH void return_slowly(struct machine *machine, UWord n_instructions, Addr target)
{
    struct stack *stack = running.stack;
    const struct frame *top = stack->top;
    if (top->return_address == target && top->exit_sp == arch_sp(&machine->guest) &&
        top > stack->frames + 1 && !stack->resolver_depth) {
        const struct lane *lane = running.lane;
        charge(machine, stack, top->cell, n_instructions);
        stack_pop(stack, &(UWord){ arch_result(&machine->guest) });
        running_align_top();
        hand_back_if_changed(machine, lane, target);
        return;
    }
    take_over(machine, n_instructions);
    transfer_return(target, &machine->guest);
    hand_back(machine, target);
}

SLOW_PATH void jump_slowly(struct machine *machine, UWord n_instructions, struct call_site *site,
                           Addr target, bool is_from_stub)
{
    const struct stack *stack = running.stack;
    const struct frame *top = stack->top;
    if (target == top->return_address && arch_sp(&machine->guest) == top->exit_sp) {
        flow_return(machine, n_instructions, target);
        return;
    }
    struct route *route = routes_find(site, target);
    bool is_frame_gone = exit_sp_at_entry(machine) == top->exit_sp;
    if (is_frame_gone && (route->last_from == top->cell || remember(route, stack))) {
        replace_plain(machine, n_instructions, route);
    } else if (is_frame_gone && is_only_watched(route, stack)) {
        replace(machine, n_instructions, contexts_enter(top->cell, route->edge));
        count_watched(machine, route);
    } else if (route->kind == ROUTE_WITHIN) {
        charge(machine, stack, top->cell, n_instructions);
    } else {
        take_over(machine, n_instructions);
        transfer_jump(route, is_from_stub, &machine->guest);
        hand_back(machine, target);
    }
}

FAST_PATH void jump(struct machine *machine, UWord n_instructions, struct call_site *site,
                    Addr target, bool is_from_stub)
{
    const struct frame *top = running.stack->top;
    const struct route *route = site->last_route;
    if (LIKELY_TRUE(route->target == target && route->last_from == top->cell &&
                    exit_sp_at_entry(machine) == top->exit_sp && target != top->return_address &&
                    cell_is_listed(top->cell)))
        replace_plain(machine, n_instructions, route);
    else
        jump_slowly(machine, n_instructions, site, target, is_from_stub);
}

void flow_call(struct machine *machine, UWord n_instructions, struct route *route)
{
    call_by(machine, n_instructions, route, false);
}

void flow_call_indirect(struct machine *machine, UWord n_instructions, struct call_site *site,
                        Addr target)
{
    call(machine, n_instructions, site, target, false);
}

void flow_jump(struct machine *machine, UWord n_instructions, struct call_site *site, Addr target)
{
    jump(machine, n_instructions, site, target, false);
}

void flow_leave_stub(struct machine *machine, UWord n_instructions, Addr target)
{
    struct call_site *site = machine->ours.stub_site;
    if (LIKELY_TRUE(site->kind == SITE_CALL))
        call(machine, n_instructions, site, target, true);
    else
        jump(machine, n_instructions, site, target, true);
}

void flow_enter_resolver(struct machine *machine, UWord n_instructions, Addr target)
{
    take_over(machine, n_instructions);
    transfer_to_resolver(&machine->guest);
    hand_back(machine, target);
}

void flow_return(struct machine *machine, UWord n_instructions, Addr target)
{
    struct stack *stack = running.stack;
    struct frame *top = stack->top;
    if (RARELY_TRUE(top->exit_sp != arch_sp(&machine->guest) || top->needs_care ||
                    top->return_address != target)) {
        return_slowly(machine, n_instructions, target);
        return;
    }
    charge(machine, stack, top->cell, n_instructions);
    stack->top = top - 1;
}
