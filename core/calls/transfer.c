#include "core/calls/transfer.h"

#include "core/arch/fault_cause.h"
#include "core/calls/debugger.h"
#include "core/calls/goroutines.h"
#include "core/calls/landing.h"
#include "core/calls/running.h"
#include "core/code/perf_map.h"
#include "core/valgrind/client_memory.h"

enum {
    /* A jump that finds the stack pointer this close below its frame has not changed stacks. */
    MAX_JUMPER_FRAME_BYTES = 4096,
    /* A return may pop arguments too. */
    MAX_POPPED_BYTES = 256,
    /* A frame that is further below the stack pointer lies on another stack. */
    MAX_ABANDONED_BYTES = 1 << 16,
    /* In generated code of unknown extent: the reach of a switch, and the size of an interpreter.
     */
    MAX_SWITCH_BYTES = 1 << 14,
    MAX_INTERPRETER_BYTES = 1 << 18,
};

static struct function *top_function(void)
{
    return code_map_function_by_id(cell_function(running.stack->top->cell));
}

static void push(struct cell *cell, Addr exit_sp, Addr return_address)
{
    stack_push(running.stack,
               (struct frame){ cell, exit_sp, return_address, running_clock_of(running.stack) });
}

inline __attribute__((always_inline)) void transfer_tell_modules(const struct function *callee,
                                                                 const struct call_values *values)
{
    for (uint32_t slots = callee->role_slots; slots; slots &= slots - 1) {
        int slot = __builtin_ctz(slots);
        modules[slot]->entered(callee, callee->roles[slot], values);
    }
}

/* Tells the modules before counting, because one of them may change the call's lane. */
inline __attribute__((always_inline)) void transfer_count_call(const struct function *callee,
                                                               const struct call_values *values)
{
    transfer_tell_modules(callee, values);
    cell_count_call(running.stack->top->cell);
}

static void count_call_to(Addr copy_entry, const VexGuestArchState *guest)
{
    struct call_values values = call_values_of(guest, copy_entry);
    transfer_count_call(top_function(), &values);
}

static void count_call(const VexGuestArchState *guest)
{
    count_call_to(0, guest);
}

static void count_routed_call(const struct route *route, const VexGuestArchState *guest)
{
    count_call_to(route->is_to_copy ? route->target : 0, guest);
}

static void push_callee(const struct route *route, const VexGuestArchState *guest)
{
    struct stack *stack = running.stack;
    struct cell *cell = stack->top->cell;
    bool is_call = route->kind == ROUTE_TO_ENTRY && !stack->resolver_depth;
    push(is_call ? contexts_enter(cell, route->edge) : cell, arch_sp(guest) + ARCH_CALL_PUSH_BYTES,
         route->return_address);
    if (is_call)
        count_routed_call(route, guest);
}

/* False if the route only leads into a stub, which will say where it really goes. */
static bool follow(struct route *route, bool is_from_stub)
{
    if (route->kind == ROUTE_UNRESOLVED)
        routes_resolve(route, is_from_stub);
    if (route->kind == ROUTE_TO_STUB)
        running.stack->stub_site = route->site;
    return route->kind != ROUTE_TO_STUB;
}

const struct frame *transfer_abandoned_frame(const struct call_site *site, Addr exit_sp)
{
    const struct stack *stack = running.stack;
    for (const struct frame *frame = stack->top;
         frame > stack->frames + 1 && exit_sp - frame->exit_sp <= MAX_ABANDONED_BYTES; frame--)
        if (frame->exit_sp == exit_sp && frame->return_address == site->return_address)
            return frame;
    return NULL;
}

void transfer_call(struct route *route, bool is_from_stub, const VexGuestArchState *guest)
{
    if (!follow(route, is_from_stub))
        return;
    const struct frame *abandoned =
        transfer_abandoned_frame(route->site, arch_sp(guest) + ARCH_CALL_PUSH_BYTES);
    if (abandoned) {
        while (running.stack->top >= abandoned)
            stack_pop(running.stack, NULL);
        running_align_top();
    }
    push_callee(route, guest);
}

static void replace_top(uint64_t edge)
{
    struct frame *top = running.stack->top;
    top->cell = contexts_enter(top->cell, edge);
    top->entry_clock = running_clock_of(running.stack);
}

/* Puts the first function on a stack that has none. */
static void begin(Addr target, const VexGuestArchState *guest, bool is_call)
{
    struct stack *stack = running.stack;
    struct place place = code_map_find(target);
    bool can_return = is_call && place_is_entry(&place) && stack_kind(stack) != PSEUDO_THREAD;
    uint64_t edge = edge_of(stack_kind(stack), code_map_callee(&place)->id);
    push(contexts_enter(stack->top->cell, edge),
         arch_sp(guest) + (can_return ? ARCH_CALL_PUSH_BYTES : FIRST_FRAME_SLACK_BYTES), 0);
    if (is_call)
        count_call(guest);
}

/* The top frame goes on at `target`, which need not be in its function. With a `site`, the
 * program jumped there, and that is a call unless it goes back to a function that jumped away.
 * True if it went into the middle of a function that was not on the frame. */
static bool arrive(Addr target, const struct call_site *site, const VexGuestArchState *guest)
{
    struct stack *stack = running.stack;
    if (!stack_depth(stack)) {
        begin(target, guest, false);
        return false;
    }
    struct place place = code_map_find(target);
    struct function *function = code_map_function(&place);
    if (!function || function == top_function() || stack->resolver_depth)
        return false;
    bool is_entry = place_is_entry(&place);
    struct cell *jumper =
        is_entry ? NULL : contexts_find_above(stack->top->cell, stack->top[-1].cell, function->id);
    if (jumper) {
        stack->top->cell = jumper;
        return false;
    }
    replace_top(edge_of((site ? site : routes_nominal_site(top_function()))->id, function->id));
    if (is_entry)
        count_call(guest);
    else if (site)
        cell_count_call(stack->top->cell);
    return !is_entry;
}

static bool is_in_top_frame(Addr sp)
{
    Addr exit_sp = running.stack->top->exit_sp;
    return sp <= exit_sp - ARCH_CALL_PUSH_BYTES && exit_sp - sp <= MAX_JUMPER_FRAME_BYTES;
}

/* The stack pointer has left the top frame: by longjmp, an exception or a switch of stacks. */
static void land(Addr target, const VexGuestArchState *guest)
{
    if (goroutines_follow(target, guest)) {
        begin(target, guest, true);
    } else if (landing_find(target, guest)) {
        arrive(target, NULL, guest);
    } else {
        stack_park(running.stack);
        running_start_stack(PSEUDO_COROUTINE);
        begin(target, guest, true);
    }
}

static void leave_resolver(Addr target, const VexGuestArchState *guest)
{
    struct stack *stack = running.stack;
    struct route *route = routes_find(stack->resolver_site, target);
    stack_pop(stack, NULL);
    running_align_top();
    if (stack->resolver_site->kind == SITE_CALL)
        transfer_call(route, true, guest);
    else if (follow(route, true) && route->kind == ROUTE_TO_ENTRY) {
        replace_top(route->edge);
        count_call(guest);
    }
}

static bool is_resolver_on_top(void)
{
    return running.stack->resolver_depth &&
           running.stack->resolver_depth == stack_depth(running.stack);
}

/* Where a call leaves the stack pointer alone, so does a longjmp back into the caller. */
static bool jumps_into_caller(const struct route *route, Addr sp)
{
    const struct frame *top = running.stack->top;
    if (route->kind != ROUTE_ELSEWHERE || sp != top->exit_sp)
        return false;
    struct place place = code_map_find(route->target);
    const struct function *function = code_map_function(&place);
    return function && function->id == cell_function(top[-1].cell);
}

/* As glibc's mempcpy does into memmove. A callee that is new on the path always will be. */
static void jump_into_function(struct route *route, const VexGuestArchState *guest)
{
    const struct cell *from = running.stack->top->cell;
    /* An interpreter that was generated comes here for each of its instructions. */
    bool is_nobodys =
        route->is_to_generated && !perf_map_count_lines() && stack_depth(running.stack);
    if (is_nobodys || !arrive(route->target, route->site, guest))
        return;
    struct cell *to = running.stack->top->cell;
    if (to->parent == from->node && to->anchor == to->node) {
        route->last_from = from;
        route->last_to = to;
    }
}

static bool is_within(Addr address, Addr other, Addr distance_bytes)
{
    return address - other + distance_bytes < 2 * distance_bytes;
}

/* The page that holds the top frame's return address needs no check. */
static bool read_top_of_stack(Addr sp, Addr *word)
{
    const struct frame *top = running.stack->top;
    if (!top->return_address || sp % sizeof *word ||
        VG_PGROUNDDN(sp) != VG_PGROUNDDN(top->exit_sp - 1))
        return client_read(sp, word, sizeof *word);
    *word = *(const Addr *)sp;
    return true;
}

/* Generated code that has no name yet has no known entries. But a jump there with a return address
 * on top of the stack is a call: so the JVM's interpreter and adapters enter a compiled method. */
static bool jump_as_call(const struct route *route, const VexGuestArchState *guest)
{
    const struct frame *top = running.stack->top;
    const struct call_site *site = route->site;
    Addr exit_sp = arch_sp(guest) + ARCH_CALL_PUSH_BYTES;
    Addr word = 0;
    if (!ARCH_CALL_PUSH_BYTES || !route->is_to_generated || site->kind != SITE_INDIRECT_JUMP ||
        running.stack->resolver_depth || !read_top_of_stack(arch_sp(guest), &word))
        return false;
    bool is_tail_call = exit_sp == top->exit_sp;
    bool is_from_generated = site->place.object->id == NO_OBJECT;
    bool is_call = is_tail_call
                       ? word == top->return_address &&
                             !(is_from_generated &&
                               is_within(route->target, site->place.offset, MAX_SWITCH_BYTES))
                       : is_from_generated && word &&
                             (word == top->return_address ||
                              is_within(word, site->place.offset, MAX_INTERPRETER_BYTES));
    if (!is_call)
        return false;
    struct place place = code_map_find(route->target);
    if (place.region)
        return false;
    uint64_t edge = edge_of(site->id, code_map_callee(&place)->id);
    if (is_tail_call)
        replace_top(edge);
    else
        push(contexts_enter(top->cell, edge), exit_sp, word);
    count_call(guest);
    return true;
}

void transfer_jump(struct route *route, bool is_from_stub, const VexGuestArchState *guest)
{
    const struct stack *stack = running.stack;
    if (is_resolver_on_top()) {
        leave_resolver(route->target, guest);
        return;
    }
    if (!follow(route, is_from_stub) || route->kind == ROUTE_WITHIN)
        return;
    Addr sp = arch_sp(guest);
    bool may_leave_frame =
        is_from_stub ? route->kind == ROUTE_ELSEWHERE : route->site->kind == SITE_INDIRECT_JUMP;
    /* Even a direct jump goes back, if the return address was popped. */
    bool may_go_back = may_leave_frame || ARCH_CALL_PUSH_BYTES != 0;
    if ((may_leave_frame && !is_in_top_frame(sp)) ||
        (may_go_back && jumps_into_caller(route, sp))) {
        land(route->target, guest);
    } else if (route->kind == ROUTE_ELSEWHERE) {
        if (!jump_as_call(route, guest))
            jump_into_function(route, guest);
    } else if (!stack->resolver_depth) {
        replace_top(route->edge);
        count_routed_call(route, guest);
    }
}

/* A call over some data, only to learn its address, leaves a frame that nothing returns from. */
static void drop_idle_frames(Addr target, Addr sp)
{
    struct stack *stack = running.stack;
    const struct frame *frame = stack->top;
    while (frame > stack->frames && frame->return_address != target &&
           frame->cell == frame[-1].cell)
        frame--;
    if (frame == stack->top || frame->return_address != target || frame->exit_sp != sp)
        return;
    while (stack->top > frame)
        stack_pop(stack, NULL);
}

static void end_call_from_debugger(void)
{
    debugger_restore_registers(running.stack);
    running_end_interruption();
}

void transfer_return(Addr target, const VexGuestArchState *guest)
{
    if (is_resolver_on_top()) {
        leave_resolver(target, guest);
        return;
    }
    struct stack *stack = running.stack;
    Addr sp = arch_sp(guest);
    drop_idle_frames(target, sp);
    bool is_expected = target == stack->top->return_address;
    if (sp - stack->top->exit_sp <= (is_expected ? MAX_POPPED_BYTES : 0) &&
        (sp == stack->top->exit_sp || !stack_parked_at(sp))) {
        stack_pop(stack, &(UWord){ arch_result(guest) });
        running_align_top();
        /* A call from gdb returns to a breakpoint, from where gdb puts the registers back. */
        if (!stack_depth(stack) && stack_kind(stack) == PSEUDO_DEBUGGER)
            end_call_from_debugger();
        else if (!is_expected)
            arrive(target, NULL, guest);
    } else if (is_in_top_frame(sp) && !stack_parked_at(sp)) {
        arrive(target, NULL, guest);
    } else {
        land(target, guest);
    }
}

void transfer_to_resolver(const VexGuestArchState *guest)
{
    struct stack *stack = running.stack;
    /* An ifunc resolver may need binding itself. That is all one wait for the first caller. */
    if (stack->resolver_depth) {
        if (stack->stub_site->kind == SITE_CALL)
            push(stack->top->cell, arch_sp(guest) + ARCH_RESOLVER_PUSH_BYTES,
                 stack->stub_site->return_address);
        return;
    }
    stack->resolver_cell = cell_copy(stack->top->cell);
    stack->resolver_site = stack->stub_site;
    push(&stack->resolver_cell, arch_sp(guest) + ARCH_RESOLVER_PUSH_BYTES, 0);
    stack->resolver_depth = stack_depth(stack);
}

/* Go's signal handlers make a goroutine call a function, to preempt it or to panic. */
static void push_injected_call(const struct place *entry, const VexGuestArchState *guest)
{
    Addr return_address = 0;
    client_read(arch_sp(guest), &return_address, sizeof return_address);
    uint64_t edge = edge_of(routes_nominal_site(top_function())->id, code_map_callee(entry)->id);
    push(contexts_enter(running.stack->top->cell, edge), arch_sp(guest) + ARCH_CALL_PUSH_BYTES,
         return_address);
    count_call(guest);
}

void transfer_resume(Addr ip, const VexGuestArchState *guest)
{
    struct stack *stack = running.stack;
    Addr sp = arch_sp(guest);
    if (!stack_depth(stack)) {
        if (stack_kind(stack) == PSEUDO_SIGNAL)
            fault_cause_correct(guest);
        begin(ip, guest, true);
        return;
    }
    /* gdb has given up on a call before it returned. */
    while (stack_kind(stack) == PSEUDO_DEBUGGER && sp > stack->frames[1].exit_sp) {
        end_call_from_debugger();
        stack = running.stack;
    }
    struct place place = code_map_find(ip);
    bool is_call = place_is_entry(&place) && sp + ARCH_CALL_PUSH_BYTES < stack->top->exit_sp &&
                   sp != stack->stopped_sp;
    if (is_call && stack->goroutine.record && sp + ARCH_CALL_PUSH_BYTES == stack->stopped_sp) {
        push_injected_call(&place, guest);
    } else if (is_call) {
        running_interrupt(PSEUDO_DEBUGGER);
        debugger_save_registers(running.stack, guest);
        begin(ip, guest, true);
    } else if (sp == stack->stopped_sp || code_map_function(&place) == top_function()) {
        arrive(ip, NULL, guest);
    } else if (!place_is_stub(&place)) {
        land(ip, guest);
    }
}
