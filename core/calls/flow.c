#include "core/calls/flow.h"

#include "core/arch/arch.h"
#include "core/calls/transfer.h"
#include "core/run/scheduler.h"

#define SLOW_PATH static __attribute__((noinline))

static inline void charge(struct machine *machine, const struct stack *stack, UWord n_instructions)
{
    uint64_t n_total = machine->ours.n_instructions + n_instructions;
    machine->ours.progress = 0;
    stack->top->cell->self_instructions += n_total;
    running.clock += n_total;
}

static inline Addr exit_sp_at_entry(const struct machine *machine)
{
    return arch_sp(&machine->guest) + ARCH_CALL_PUSH_BYTES;
}

static inline void push_plain(struct stack *stack, const struct route *route, Addr exit_sp)
{
    route->last_to->n_calls++;
    *++stack->top = (struct frame){ route->last_to, exit_sp, route->return_address, exit_sp,
                                    running.clock - stack->clock_offset };
}

static inline void hand_back(struct machine *machine, Addr target)
{
    running_publish(&machine->ours);
    if (RARELY_TRUE(running.pause))
        scheduler_pause_at_exit(machine, target);
}

/* Fills the route's cache, if the call is one that the cache may stand for. */
static inline bool remember(struct route *route, const struct stack *stack)
{
    if (route->kind != ROUTE_TO_ENTRY || route->has_role || stack->resolver_depth)
        return false;
    route->last_from = stack->top->cell;
    route->last_to = contexts_enter(stack->top->cell, route->edge);
    return true;
}

SLOW_PATH void call_slowly(struct machine *machine, struct route *route, bool is_from_stub)
{
    struct stack *stack = running.stack;
    if (stack->top != stack->last && remember(route, stack)) {
        push_plain(stack, route, exit_sp_at_entry(machine));
        return;
    }
    running_absorb(&machine->ours);
    transfer_call(route, is_from_stub, &machine->guest);
    hand_back(machine, route->target);
}

static inline void call(struct machine *machine, struct stack *stack, struct route *route,
                        bool is_from_stub)
{
    if (LIKELY_TRUE(route->last_from == stack->top->cell && stack->top != stack->last))
        push_plain(stack, route, exit_sp_at_entry(machine));
    else
        call_slowly(machine, route, is_from_stub);
}

SLOW_PATH void jump_slowly(struct machine *machine, struct route *route, bool is_from_stub)
{
    running_absorb(&machine->ours);
    transfer_jump(route, is_from_stub, &machine->guest);
    hand_back(machine, route->target);
}

SLOW_PATH void return_slowly(struct machine *machine, Addr target)
{
    running_absorb(&machine->ours);
    transfer_return(target, &machine->guest);
    hand_back(machine, target);
}

static inline void go_back(struct machine *machine, struct stack *stack, Addr target)
{
    struct frame *top = stack->top;
    if (LIKELY_TRUE(top->plain_exit_sp == arch_sp(&machine->guest) &&
                    top->return_address == target))
        stack->top = top - 1;
    else
        return_slowly(machine, target);
}

static inline void jump(struct machine *machine, struct stack *stack, struct site *site,
                        Addr target, bool is_from_stub)
{
    struct frame *top = stack->top;
    if (target == top->return_address && arch_sp(&machine->guest) == top->exit_sp) {
        go_back(machine, stack, target);
        return;
    }
    struct route *route = routes_find(site, target);
    if (exit_sp_at_entry(machine) == top->exit_sp &&
        (route->last_from == top->cell || remember(route, stack))) {
        top->cell = route->last_to;
        top->cell->n_calls++;
        top->entry_clock = running.clock - stack->clock_offset;
    } else if (route->kind != ROUTE_WITHIN) {
        jump_slowly(machine, route, is_from_stub);
    }
}

void flow_call(struct machine *machine, UWord n_instructions, struct route *route)
{
    struct stack *stack = running.stack;
    charge(machine, stack, n_instructions);
    call(machine, stack, route, false);
}

void flow_call_indirect(struct machine *machine, UWord n_instructions, struct site *site,
                        Addr target)
{
    struct stack *stack = running.stack;
    charge(machine, stack, n_instructions);
    call(machine, stack, routes_find(site, target), false);
}

void flow_jump(struct machine *machine, UWord n_instructions, struct site *site, Addr target)
{
    struct stack *stack = running.stack;
    charge(machine, stack, n_instructions);
    jump(machine, stack, site, target, false);
}

void flow_leave_stub(struct machine *machine, UWord n_instructions, Addr target)
{
    struct stack *stack = running.stack;
    struct site *site = machine->ours.stub_site;
    charge(machine, stack, n_instructions);
    if (LIKELY_TRUE(site->kind == SITE_CALL))
        call(machine, stack, routes_find(site, target), true);
    else
        jump(machine, stack, site, target, true);
}

void flow_enter_resolver(struct machine *machine, UWord n_instructions, Addr target)
{
    charge(machine, running.stack, n_instructions);
    running_absorb(&machine->ours);
    transfer_to_resolver(&machine->guest);
    hand_back(machine, target);
}

void flow_return(struct machine *machine, UWord n_instructions, Addr target)
{
    struct stack *stack = running.stack;
    charge(machine, stack, n_instructions);
    go_back(machine, stack, target);
}
