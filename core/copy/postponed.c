#include "core/copy/postponed.h"

#include "core/calls/transfer.h"
#include "core/copy/logging.h"

static _Alignas(sizeof(struct postponed)) struct postponed notes[MAX_POSTPONED];

bool postponed_suits(const struct function *function)
{
    for (uint32_t slots = function->role_slots; slots; slots &= slots - 1) {
        int slot = __builtin_ctz(slots);
        if (!modules[slot]->can_wait || !modules[slot]->can_wait(function->roles[slot]))
            return false;
    }
    return true;
}

void postponed_reset(void)
{
    shared.postponed = notes;
    shared.postponed_limit = notes + MAX_POSTPONED;
    logging_reset();
}

/* Another frame may have the place by now. A watch knows its frame only by its depth. */
static inline void replay(struct stack *stack, const struct postponed *note)
{
    struct frame *frame = stack->top = note->frame;
    struct cell *present_cell = frame->cell;
    int32_t present_care = frame->needs_care;
    running.clock = note->clock + stack->clock_offset;
    if (note->cell) {
        struct call_values values;
        for (size_t i = 0; i < N_ITEMS(note->values); i++)
            values.registers[i] = note->values[i];
        values.copy_entry = 0;
        frame->cell = note->cell;
        transfer_tell_modules(code_map_function_by_id(cell_function(note->cell)), &values);
    } else {
        stack_pop(stack, note->values);
    }
    frame->cell = present_cell;
    frame->needs_care = present_care;
}

/* Passes on one note or more, and returns the next. */
static const struct postponed *pass_on_some(struct stack *stack, const struct postponed *first)
{
    FOR_EACH_MODULE (each, take_whole_calls) {
        const struct postponed *next = (*each)->take_whole_calls(first, shared.postponed);
        if (next != first)
            return next;
    }
    replay(stack, first);
    return first + 1;
}

__attribute__((flatten)) void postponed_pass_on(void)
{
    struct stack *stack = running.stack;
    uint64_t clock = running.clock;
    const struct logged_access *told = shared.first_logged;
    for (const struct postponed *note = notes; note < shared.postponed;) {
        if (note->log != told)
            logging_pass_on(told, note->log);
        note = pass_on_some(stack, note);
        told = note[-1].log;
    }
    stack->top = shared.top;
    running.clock = clock;
    if (shared.log != told)
        logging_pass_on(told, shared.log);
    postponed_reset();
}
