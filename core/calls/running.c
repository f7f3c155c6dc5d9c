#include "core/calls/running.h"

#include "core/calls/routes.h"
#include "core/code/basic_blocks.h"

struct running running;

unsigned running_bank(void)
{
    return running.stack->resolver_depth ? SCRAP_BANK : running.lane->bank;
}

/* Lazy binding is the caller's own cost, on the line of the call. */
static void charge_resolver_to_caller(struct stack *stack)
{
    uint64_t n_instructions = stack->resolver_cell.self_instructions;
    stack->resolver_cell.self_instructions = 0;
    cell_charge(contexts_in_lane(&stack->resolver_cell, running.lane->id), n_instructions);
    size_t counter = stack->resolver_site->stub_counter_offset / sizeof(uint64_t);
    basic_blocks_use_bank(running.lane->bank)[counter] += n_instructions;
}

void running_absorb(struct registers *registers)
{
    struct stack *stack = running.stack;
    cell_charge(stack->top->cell, registers->n_instructions);
    running.clock += registers->n_instructions;
    registers->n_instructions = 0;
    stack->stub_site = registers->stub_site;
    if (RARELY_TRUE(stack->resolver_cell.self_instructions))
        charge_resolver_to_caller(stack);
}

void running_publish(struct registers *registers)
{
    registers->counters = basic_blocks_use_bank(running_bank());
    registers->stub_site = running.stack->stub_site;
}

void running_align_top(void)
{
    struct frame *top = running.stack->top;
    if (LIKELY_TRUE(top->cell->lane == running.lane->id) || running.stack->resolver_depth)
        return;
    top->cell = contexts_in_lane(top->cell, running.lane->id);
    top->needs_care = FRAME_NEEDS_CARE;
}

static uint64_t collected_in_lane(void)
{
    bool is_collecting = running.lane && running.lane->key.is_collecting;
    return is_collecting ? running.clock - running.lane_start_clock : 0;
}

static void leave_lane(void)
{
    running.n_collected_before_lane += collected_in_lane();
    if (running.thread)
        running.thread->n_collected += collected_in_lane();
    if (running.stack)
        running.stack->n_collected += collected_in_lane();
    running.lane_start_clock = running.clock;
}

/* `stack` may be NULL. The same subtraction turns an offset into a clock, and back. */
static void switch_stack(struct stack *stack)
{
    leave_lane();
    if (running.stack)
        running.stack->clock_offset = running.clock - running.stack->clock_offset;
    running.stack = stack;
    if (stack)
        stack->clock_offset = running.clock - stack->clock_offset;
}

void running_choose_lane(void)
{
    if (!running.thread)
        return;
    leave_lane();
    struct lane_key key = { running.thread->number, true };
    FOR_EACH_MODULE (each, choose_lane)
        (*each)->choose_lane(running.thread, &key);
    const struct lane *before = running.lane;
    running.lane = lanes_find(&key);
    running_align_top();
    if (running.lane == before)
        return;
    FOR_EACH_MODULE (each, lane_changed)
        (*each)->lane_changed();
}

void running_use_stack(struct stack *stack)
{
    switch_stack(running.thread->stack = stack);
    running_choose_lane();
}

void running_start_stack(enum pseudo_function root)
{
    /* Any lane will do, since using the stack moves it to the right one. */
    running_use_stack(stack_new(contexts_root(root, running.lane ? running.lane->id : 0)));
}

void running_use_thread(struct thread *thread)
{
    switch_stack(NULL);
    running.thread = thread;
    if (thread && thread->stack)
        running_use_stack(thread->stack);
    else if (thread)
        running_start_stack(PSEUDO_THREAD);
}

void running_interrupt(enum pseudo_function root)
{
    struct stack *interrupted = running.stack;
    running_start_stack(root);
    running.stack->interrupted = interrupted;
}

void running_end_interruption(void)
{
    struct stack *ended = running.stack;
    while (ended->n_watches)
        stack_pop(ended, NULL);
    running_use_stack(ended->interrupted);
    ended->interrupted = NULL;
    stack_free(ended);
}

struct function *running_owner_of(const struct place *place, struct function *before)
{
    /* The resolver's frames all stand for the caller, so they do not say whose code this is. */
    return running.stack->resolver_depth && !place->region ? code_map_nearest(place)
                                                           : code_map_owner(place, before);
}

const struct cell *running_cell(void)
{
    const struct stack *stack = running.stack;
    return stack->resolver_depth ? contexts_in_lane(stack->top->cell, running.lane->id)
                                 : stack->top->cell;
}

uint64_t running_clock_of(const struct stack *stack)
{
    return stack == running.stack ? running.clock - stack->clock_offset : stack->clock_offset;
}

uint64_t running_collected_on(const struct stack *stack)
{
    return stack->n_collected + (stack == running.stack ? collected_in_lane() : 0);
}

uint64_t running_collected(void)
{
    return running.n_collected_before_lane + collected_in_lane();
}

uint64_t running_collected_by(const struct thread *thread)
{
    return thread->n_collected + (thread == running.thread ? collected_in_lane() : 0);
}

void running_restart_clock(void)
{
    leave_lane();
    running.stack->clock_offset -= running.clock;
    running.clock = running.lane_start_clock = running.n_collected_before_lane = 0;
}

void running_after_save(void)
{
    /* A save can come from a helper, with generated code still holding the bank. */
    if (running.stack)
        basic_blocks_use_bank(running_bank());
}
