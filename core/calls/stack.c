#include "core/calls/stack.h"

#include "core/base/array.h"
#include "core/calls/routes.h"

enum {
    FIRST_FRAMES = 16,
    /* Parked stacks are filed by the zone that their top is in. */
    ZONE_LOG2 = 13,
    SEARCHED_ZONES = 1024,
};

static struct table parked;

struct stack *stack_new(struct cell *root)
{
    struct stack *stack = platform_alloc("stack", sizeof *stack);
    stack->top = stack->frames = platform_alloc("stack.frames", FIRST_FRAMES * sizeof *stack->top);
    stack->last = stack->frames + FIRST_FRAMES - 1;
    *stack->top = (struct frame){ .cell = root, .exit_sp = (Addr)-1 };
    stack->stub_site = routes_nominal_site(code_map_function_by_id(cell_function(root)));
    return stack;
}

void stack_free(struct stack *stack)
{
    while (stack) {
        while (stack->n_watches)
            stack_pop(stack, NULL);
        FOR_EACH_MODULE (each, stack_ended)
            (*each)->stack_ended(stack);
        struct stack *interrupted = stack->interrupted;
        platform_free(stack->frames);
        platform_free(stack->watches);
        platform_free(stack->saved_guest);
        platform_free(stack);
        stack = interrupted;
    }
}

void stack_push(struct stack *stack, struct frame frame)
{
    if (stack->top == stack->last) {
        size_t n_frames = stack_depth(stack) + 1;
        stack->frames =
            platform_resize("stack.frames", stack->frames, 2 * n_frames * sizeof *stack->frames);
        stack->top = stack->frames + n_frames - 1;
        stack->last = stack->top + n_frames;
    }
    *++stack->top = frame;
}

void stack_pop(struct stack *stack, const UWord *result)
{
    uint32_t depth = stack_depth(stack);
    INVARIANT(depth > 0);
    while (stack->n_watches && stack->watches[stack->n_watches - 1].depth == depth) {
        const struct watch *watch = &stack->watches[--stack->n_watches];
        stack->innermost_watch[watch->slot] = watch->outer;
        watch->ended(watch, result);
    }
    if (stack->resolver_depth == depth)
        stack->resolver_depth = 0;
    stack->top--;
}

struct watch *stack_watch(struct stack *stack, unsigned slot,
                          void (*ended)(const struct watch *, const UWord *))
{
    stack->watches = array_reserve("stack.watches", stack->watches, sizeof *stack->watches,
                                   &stack->watches_capacity, stack->n_watches + 1);
    struct watch *watch = &stack->watches[stack->n_watches++];
    watch->ended = ended;
    watch->depth = stack_depth(stack);
    watch->outer = stack->innermost_watch[slot];
    watch->slot = slot;
    stack->innermost_watch[slot] = (uint32_t)stack->n_watches;
    stack->top->needs_care = FRAME_NEEDS_CARE;
    return watch;
}

static size_t parked_hash(const void *item)
{
    return hash_pair(((const struct stack *)item)->top->exit_sp >> ZONE_LOG2, 0);
}

void stack_park(struct stack *stack)
{
    if (!parked.buckets)
        table_init(&parked, parked_hash);
    /* The memory holds this stack now, so the one that was parked there is finished. */
    struct stack *finished = stack_parked_at(stack->top->exit_sp);
    if (finished) {
        stack_unpark(finished);
        stack_free(finished);
    }
    table_add(&parked, stack);
}

void stack_unpark(struct stack *stack)
{
    table_remove(&parked, stack);
}

struct stack *stack_parked_at(Addr exit_sp)
{
    if (!parked.n_items)
        return NULL;
    TABLE_FOR_MATCHES (struct stack, stack, &parked, hash_pair(exit_sp >> ZONE_LOG2, 0))
        if (stack->top->exit_sp == exit_sp)
            return stack;
    return NULL;
}

struct stack *stack_search_parked(Addr sp, bool (*fits)(const struct stack *, const void *),
                                  const void *context)
{
    bool are_few = parked.mask < SEARCHED_ZONES;
    for (size_t i = 0; parked.n_items && i <= parked.mask && i < SEARCHED_ZONES; i++)
        TABLE_FOR_MATCHES (struct stack, stack, &parked,
                           are_few ? i : hash_pair((sp >> ZONE_LOG2) - i, 0))
            if (fits(stack, context))
                return stack;
    return NULL;
}
