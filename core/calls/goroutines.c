#include "core/calls/goroutines.h"

#include "core/arch/arch.h"
#include "core/calls/running.h"
#include "core/code/code_map.h"
#include "core/valgrind/client_memory.h"

/* The stacks of those that do not run. One that has ended stays until Go uses its record again. */
static struct table waiting;

/* Go's internal ABI, since 1.17, keeps the running goroutine's record in a register. */
static Addr record_in(const VexGuestArchState *guest)
{
#if defined(VGA_amd64)
    return guest->guest_R14;
#else
    (void)guest;
    return 0;
#endif
}

/* A record starts with the bounds of its stack, which every function's prologue relies on. */
static bool read_goroutine(Addr record, struct goroutine *goroutine)
{
    Addr bounds[2];
    if (!client_read(record, bounds, sizeof bounds))
        return false;
    *goroutine = (struct goroutine){ record, bounds[0], bounds[1] };
    return true;
}

static bool is_on_its_stack(const struct goroutine *goroutine, Addr sp)
{
    return sp > goroutine->stack_start && sp <= goroutine->stack_end;
}

static size_t waiting_hash(const void *item)
{
    return hash_pair(((const struct stack *)item)->goroutine.record, 0);
}

/* The frames above it are the scheduler's. */
static const struct frame *last_own_frame(const struct stack *stack)
{
    const struct frame *frame = stack->top;
    while (frame > stack->frames && !is_on_its_stack(&stack->goroutine, frame->exit_sp))
        frame--;
    return frame;
}

static void drop_scheduler(struct stack *stack)
{
    for (const struct frame *last = last_own_frame(stack); stack->top > last;)
        stack_pop(stack, NULL);
}

/* Its thread goes on in the scheduler, with a stack of only those frames. */
static struct stack *take_from_thread(struct stack **holder)
{
    struct stack *stack = *holder;
    struct stack *scheduler = *holder = stack_new(stack->frames->cell);
    for (const struct frame *frame = last_own_frame(stack) + 1; frame <= stack->top; frame++)
        stack_push(scheduler, *frame);
    scheduler->clock_offset = stack->clock_offset;
    scheduler->stopped_ip = stack->stopped_ip;
    scheduler->stopped_sp = stack->stopped_sp;
    drop_scheduler(stack);
    return stack;
}

/* The thread that a goroutine left may not have found another yet. NULL if it is nowhere. */
static struct stack *take(Addr record)
{
    TABLE_FOR_MATCHES (struct stack, stack, &waiting, hash_pair(record, 0)) {
        if (stack->goroutine.record == record) {
            table_remove(&waiting, stack);
            return stack;
        }
    }
    for (ThreadId tid = 1, n_seen = 0; n_seen < threads_count() && tid < VG_N_THREADS; tid++) {
        struct thread *thread = threads_find(tid);
        n_seen += thread != NULL;
        for (struct stack **holder = thread ? &thread->stack : NULL; holder && *holder;
             holder = &(*holder)->interrupted)
            if ((*holder)->goroutine.record == record)
                return take_from_thread(holder);
    }
    return NULL;
}

/* Go copies a stack so that its frames keep their distance from the end. */
static void follow_move(struct stack *stack, const struct goroutine *now)
{
    Addr distance = now->stack_end - stack->goroutine.stack_end;
    for (struct frame *frame = stack->top; distance && frame > stack->frames; frame--)
        if (is_on_its_stack(&stack->goroutine, frame->exit_sp))
            frame->exit_sp += distance;
    stack->goroutine = *now;
}

/* Every switch is the last jump of this function. */
static bool is_switching(const struct stack *stack)
{
    const char *name = code_map_function_by_id(cell_function(stack->top->cell))->names[0];
    return name && name[0] == 'g' && VG_(strcmp)(name, "gogo") == 0;
}

bool goroutines_follow(Addr target, const VexGuestArchState *guest)
{
    struct goroutine now;
    if (!is_switching(running.stack) || !read_goroutine(record_in(guest), &now) ||
        !is_on_its_stack(&now, arch_sp(guest))) {
        /* One that collects garbage may shrink its own stack, with no switch. */
        Addr record = running.stack->goroutine.record;
        if (record && read_goroutine(record, &now))
            follow_move(running.stack, &now);
        return false;
    }
    if (!waiting.buckets)
        table_init(&waiting, waiting_hash);
    struct stack *left = running.stack;
    if (left->goroutine.record) {
        drop_scheduler(left);
        table_add(&waiting, left);
    }
    struct stack *known = take(now.record);
    struct place place = code_map_find(target);
    bool is_new = !known || !stack_depth(known) || place_is_entry(&place);
    if (is_new) {
        running_start_stack(PSEUDO_COROUTINE);
        running.stack->goroutine = now;
    } else {
        follow_move(known, &now);
        running_use_stack(known);
    }
    /* The scheduler never returns. */
    if (!left->goroutine.record)
        stack_free(left);
    if (is_new)
        stack_free(known);
    return is_new;
}
