/* Shadow stacks: one for each thread, running signal handler and coroutine.
 *
 * A frame stands for one on the program's stack. A tail call replaces its cell with the callee's,
 * whose path still holds the jumper. The first frame is the pseudo-function's, and stays. */
#pragma once

#include "core/calls/contexts.h"
#include "core/module.h"

struct frame {
    struct cell *cell;
    /* The stack pointer once it has returned. */
    Addr exit_sp;
    Addr return_address;
    /* The stack's clock when the frame's current function was entered. */
    uint64_t entry_clock;
    /* Where an engine goes on after the return, in its own terms; or 0. */
    uint32_t landing;
    /* Negative when leaving the frame takes more than a pop; else 0. Values other than
     * FRAME_NEEDS_CARE are an engine's own. */
    int32_t needs_care;
};

enum {
    FRAME_NEEDS_CARE = -1,
    WATCH_NOTE_BYTES = 104,
    /* Start-up code may pop what it finds on a new stack. */
    FIRST_FRAME_SLACK_BYTES = 256,
};

/* A module's wish to hear of a frame's end. */
struct watch {
    /* `result` is NULL if the frame was unwound instead of returning. */
    void (*ended)(const struct watch *watch, const UWord *result);
    /* The module keeps a struct of its own here. */
    uint64_t note[WATCH_NOTE_BYTES / sizeof(uint64_t)];
    uint32_t depth;
    /* The same module's next watch down the stack, counted from 1. */
    uint32_t outer;
    unsigned slot;
};

/* See goroutines.h. */
struct goroutine {
    Addr record;
    Addr stack_start;
    Addr stack_end;
};

struct stack {
    struct table_link link;
    struct frame *top;
    struct frame *last;
    struct frame *frames;
    /* While it runs, its clock is the process's less this. Else this is its clock. */
    uint64_t clock_offset;
    /* Instructions that it ran with collection on, up to its last change of lane. */
    uint64_t n_collected;

    /* The contexts_generation in which the frames' landings hold. */
    uint64_t generation;

    struct watch *watches;
    size_t n_watches;
    size_t watches_capacity;
    uint32_t innermost_watch[MAX_MODULES];
    /* Each module's own. */
    void *attached[MAX_MODULES];

    /* What a signal handler or a call from gdb goes back to. */
    struct stack *interrupted;
    /* For a call from gdb: the registers before it, as a VexGuestArchState. Else NULL. */
    UChar *saved_guest;
    /* The site that last went into a PLT stub. */
    struct call_site *stub_site;
    /* While a symbol is bound lazily: the depth of the resolver's frame, else 0. */
    uint32_t resolver_depth;
    struct call_site *resolver_site;
    /* The cell of the resolver's frames. Its cost is moved to the caller. */
    struct cell resolver_cell;

    /* Where the scheduler last stopped it. A difference means that somebody moved it. */
    Addr stopped_ip;
    Addr stopped_sp;
    /* As last seen; zero for any other stack. */
    struct goroutine goroutine;
};

struct stack *stack_new(struct cell *root);
/* Unwinds it, and frees it with the stacks that it interrupted. */
void stack_free(struct stack *stack);

static inline uint32_t stack_depth(const struct stack *stack)
{
    return (uint32_t)(stack->top - stack->frames);
}

static inline enum pseudo_function stack_kind(const struct stack *stack)
{
    return cell_function(stack->frames->cell);
}

void stack_push(struct stack *stack, struct frame frame);
/* Ends the top frame's watches first, with `result`. */
void stack_pop(struct stack *stack, const UWord *result);

/* Popping a frame above this one does no more than lower the top. */
static inline const struct frame *stack_last_watched(const struct stack *stack)
{
    uint32_t depth = stack->n_watches ? stack->watches[stack->n_watches - 1].depth : 0;
    return stack->frames + (depth > stack->resolver_depth ? depth : stack->resolver_depth);
}

/* Watches the top frame for the module in `slot`. Valid until the next watch begins or ends. */
struct watch *stack_watch(struct stack *stack, unsigned slot,
                          void (*ended)(const struct watch *, const UWord *));

/* NULL if the module has none on this stack. */
static inline struct watch *stack_innermost_watch(const struct stack *stack, unsigned slot)
{
    return stack->innermost_watch[slot] ? &stack->watches[stack->innermost_watch[slot] - 1] : NULL;
}

/* Parked stacks are those that the program has switched away from. Any thread may resume one. */
void stack_park(struct stack *stack);
void stack_unpark(struct stack *stack);
/* The parked stack whose top frame returns with this stack pointer, or NULL. */
struct stack *stack_parked_at(Addr exit_sp);
/* A parked stack that `fits`, or NULL. Of many, only those within 8 MiB below `sp` are tried. */
struct stack *stack_search_parked(Addr sp, bool (*fits)(const struct stack *, const void *),
                                  const void *context);
