/* The stacks of the heap's blocks as the view shows them: source frames, innermost first, less the
 * wrappers and what is hidden. A block's stack is that above its allocator's node, and `under=`
 * does not cut it. Stacks share their outer parts, so each call is read once. */
#pragma once

#include "shell/base/arrays.h"
#include "shell/query/frame_patterns.h"

enum {
    /* How many compiled functions tell the callers of a block in brief. */
    N_NEAR_CALLERS = 4
};

/* One source frame of one call. */
struct stack_place {
    struct source_frame source;
    struct code code;
    /* Equal for those that read the same. */
    uint32_t number;
    bool is_hidden;
    /* By --alloc-fn; and as one of the standard library's. */
    bool is_named_wrapper;
    bool is_standard_wrapper;
    /* For stack_is_own. */
    bool is_judged;
    bool is_own;
};

/* NULL is the empty one. The view owns them all. */
struct stack {
    struct stack_place *place;
    const struct stack *outer;
    /* Equal for stacks that read the same. */
    uint32_t number;
    /* Frames between this one and the next may be left out. */
    bool is_folded;
};

/* It reads nothing until it is asked. The patterns must outlive it. */
struct stack_view *stack_view_new(const struct profile *profile, const struct view_options *options,
                                  struct frame_patterns *patterns);
void stack_view_free(struct stack_view *view);

/* Where `hide=` and `keep=` leave nothing, it is `[hidden]`. */
const struct stack *stack_of(struct stack_view *view, uint32_t node);

static inline uint32_t stack_number(const struct stack *stack)
{
    return stack ? stack->number : 0;
}

/* Its first frame. */
static inline struct source_frame stack_frame(const struct stack *stack)
{
    struct source_frame frame = stack->place->source;
    frame.is_folded = stack->is_folded;
    return frame;
}

/* From its first frame that is not inlined; but never less than its last. */
static inline const struct stack *stack_compiled_part(const struct stack *stack)
{
    while (stack && stack->outer && stack->place->source.is_inlined)
        stack = stack->outer;
    return stack;
}

/* Whether its first frame is the user's code; and the part from the first such frame, or NULL. */
bool stack_is_own(struct stack_view *view, const struct stack *stack);
const struct stack *stack_own_part(struct stack_view *view, const struct stack *stack);
/* Whether the user has asked to see the wrappers. */
bool stack_view_shows_wrappers(const struct stack_view *view);
/* Whether any function, or one of that name, is left out at the top of a stack. */
bool stack_view_hides_wrappers(const struct stack_view *view);
bool stack_view_hides_wrapper(const struct stack_view *view, const char *name);

/* `s17`, interned: the earliest node of all sites with that stack, whatever is selected. Nodes keep
 * their numbers while a profile grows. The sum of a tree has that node's lasting id instead. */
const char *stack_site_id(struct stack_view *view, uint32_t node);
/* The node of the site with that id, in this view or another; or 0. */
uint32_t stack_find_site(struct stack_view *view, const char *id);

/* The outermost node that --alloc-fn folds out of that stack; else the allocator's own.
 * It reads no debug information. */
uint32_t stack_allocating_call(struct stack_view *view, uint32_t allocator);
