#include "core/calls/landing.h"

#include "core/arch/arch.h"
#include "core/code/code_map.h"
#include "core/run/running.h"

struct landing {
    Addr sp;
    /* NULL if the code is nobody's yet, as a cold landing pad is. */
    const struct function *function;
};

static bool runs(const struct frame *frame, const struct function *function)
{
    return !function || cell_function(frame->cell) == function->id;
}

/* The innermost frame that the stack pointer leaves alive; the pseudo-function's if none. */
static const struct frame *surviving_frame(const struct stack *stack, Addr sp)
{
    const struct frame *frame = stack->top;
    while (frame > stack->frames && frame->exit_sp <= sp)
        frame--;
    return frame;
}

static bool holds(const struct stack *stack, const struct landing *landing)
{
    const struct frame *frame = surviving_frame(stack, landing->sp);
    return frame > stack->frames && runs(frame, landing->function);
}

/* A stack that lies wholly above the stack pointer must not claim it. */
static bool unwinds_to(const struct stack *stack, const void *context)
{
    const struct landing *landing = context;
    return stack->top->exit_sp <= landing->sp && holds(stack, landing);
}

static void unwind(Addr sp)
{
    struct stack *stack = running.stack;
    for (const struct frame *survivor = surviving_frame(stack, sp); stack->top > survivor;)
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
    const struct frame *survivor = surviving_frame(stack, landing->sp);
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

bool landing_find(Addr target, const VexGuestArchState *guest)
{
    Addr sp = arch_sp(guest);
    struct stack *resumed = stack_parked_at(sp);
    if (resumed && resumed->top->return_address == target) {
        switch_to_parked(resumed);
        stack_pop(resumed, guest);
        running_align_top();
        return true;
    }
    struct place place = code_map_find(target);
    struct landing landing = { sp, code_map_function(&place) };
    if (!(place_is_entry(&place) ? starts_over(sp) : choose_stack(&landing)))
        return false;
    unwind(sp);
    return true;
}
