#include "core/calls/landing.h"

#include "core/arch/arch.h"
#include "core/calls/running.h"
#include "core/code/code_map.h"

enum {
    /* Arguments that were on the stack at a setjmp, and not at a later call. */
    MAX_PUSHED_BYTES = 256,
    /* A frame that is further than this from its caller's lies on another stack. */
    MAX_STEP_DOWN_BYTES = 1 << 20,
    MAX_STEP_UP_BYTES = 4096,
    SEARCHED_FRAMES = 64,
};

struct landing {
    Addr sp;
    /* NULL if the code is nobody's yet, as a cold landing pad is. */
    const struct function *function;
};

static bool runs(const struct frame *frame, const struct function *function)
{
    return !function || cell_function(frame->cell) == function->id;
}

/* The innermost frame that the landing leaves alive; the pseudo-function's if none. */
static const struct frame *surviving_frame(const struct stack *stack, const struct landing *landing)
{
    const struct frame *frame = stack->top;
    while (frame > stack->frames && frame->exit_sp <= landing->sp)
        frame--;
    const struct frame *outer = frame;
    while (outer > stack->frames && !runs(outer, landing->function) &&
           outer->exit_sp - landing->sp <= MAX_PUSHED_BYTES)
        outer--;
    return outer > stack->frames && runs(outer, landing->function) ? outer : frame;
}

static bool holds(const struct stack *stack, const struct landing *landing)
{
    const struct frame *frame = surviving_frame(stack, landing);
    return frame > stack->frames && runs(frame, landing->function);
}

/* A stack that lies wholly above the stack pointer must not claim it. */
static bool unwinds_to(const struct stack *stack, const void *context)
{
    const struct landing *landing = context;
    return stack->top->exit_sp <= landing->sp && holds(stack, landing);
}

static void unwind(const struct landing *landing)
{
    struct stack *stack = running.stack;
    for (const struct frame *survivor = surviving_frame(stack, landing); stack->top > survivor;)
        stack_pop(stack, NULL);
    running_align_top();
}

static void switch_to_parked(struct stack *stack)
{
    stack_unpark(stack);
    stack_park(running.stack);
    running_use_stack(stack);
}

/* Code of unknown extent can have a large frame, or jump to a label in another function. musl's
 * siglongjmp lands in sigsetjmp, which has returned. */
static bool spans(const struct stack *stack, const struct landing *landing)
{
    const struct frame *survivor = surviving_frame(stack, landing);
    return survivor > stack->frames && (survivor < stack->top || runs(survivor, landing->function));
}

/* A handler may leave by longjmp, past any number of other handlers. */
static bool leave_handlers(const struct landing *landing,
                           bool (*fits)(const struct stack *, const struct landing *))
{
    const struct stack *stack = running.stack->interrupted;
    while (stack && !fits(stack, landing))
        stack = stack->interrupted;
    while (stack && running.stack != stack)
        running_end_interruption();
    return stack != NULL;
}

static bool choose_stack(const struct landing *landing)
{
    if (unwinds_to(running.stack, landing) || leave_handlers(landing, holds))
        return true;
    struct stack *parked = stack_search_parked(landing->sp, unwinds_to, landing);
    if (parked) {
        switch_to_parked(parked);
        return true;
    }
    return spans(running.stack, landing) || leave_handlers(landing, spans);
}

/* musl's loader starts the program by putting the stack pointer back where it found it. */
static bool starts_over(Addr sp)
{
    const struct stack *stack = running.stack;
    return stack_depth(stack) && stack_kind(stack) == PSEUDO_THREAD &&
           stack->frames[1].exit_sp - sp == FIRST_FRAME_SLACK_BYTES;
}

static bool begins_other_stack(const struct frame *frame)
{
    Word step_down = (Word)(frame[-1].exit_sp - frame->exit_sp);
    return step_down > MAX_STEP_DOWN_BYTES || step_down < -MAX_STEP_UP_BYTES;
}

/* A coroutine that is started by a call on its new stack shows what it is when it first leaves. */
static void park_called_coroutine(Addr sp)
{
    struct stack *stack = running.stack;
    const struct frame *first = stack->top;
    for (; first > stack->frames + 1 && !begins_other_stack(first); first--)
        if (stack->top - first == SEARCHED_FRAMES)
            return;
    if (first <= stack->frames + 1 || (sp >= stack->top->exit_sp && sp < first->exit_sp) ||
        stack->resolver_depth)
        return;
    struct stack *coroutine = stack_new(contexts_root(PSEUDO_COROUTINE, running.lane->id));
    coroutine->clock_offset = running_clock_of(stack);
    for (const struct frame *frame = first; frame <= stack->top; frame++)
        stack_push(coroutine, *frame);
    /* As in any first frame: nothing is below it, so its return must not count as expected. */
    coroutine->frames[1].return_address = 0;
    while (stack->top >= first)
        stack_pop(stack, NULL);
    stack_park(coroutine);
}

bool landing_find(Addr target, const VexGuestArchState *guest)
{
    Addr sp = arch_sp(guest);
    park_called_coroutine(sp);
    struct stack *resumed = stack_parked_at(sp);
    if (resumed && resumed->top->return_address == target) {
        switch_to_parked(resumed);
        stack_pop(resumed, &(UWord){ arch_result(guest) });
        running_align_top();
        return true;
    }
    struct place place = code_map_find(target);
    struct landing landing = { sp, code_map_function(&place) };
    if (!(place_is_entry(&place) ? starts_over(sp) : choose_stack(&landing)))
        return false;
    unwind(&landing);
    return true;
}
