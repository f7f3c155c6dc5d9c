#include "core/heap/homes.h"

#include "core/calls/running.h"
#include "core/code/globals.h"
#include "core/heap/block_index.h"
#include "core/heap/lifecycle.h"

enum {
    /* A search by the starts of blocks spares most programs the index, which slows their heap. */
    NEAR_BYTES = 4096,
    /* Memory that nothing names is taken in pieces of this size. */
    NAMELESS_BYTES = 1 << 20,
};

struct search {
    Addr address;
    uint32_t found;
};

static void consider(uint32_t number, void *context)
{
    struct search *search = context;
    const struct live_block *block = &live_blocks[number];
    if (search->address - block->address < block->size_bytes &&
        (!search->found || block->size_bytes < live_blocks[search->found].size_bytes))
        search->found = number;
}

static uint32_t find_block(Addr address)
{
    if (live_blocks_are_given_up())
        return NO_BLOCK;
    if (block_index_is_held())
        return block_index_find(address);
    struct search search = { address, NO_BLOCK };
    for (Addr reach = 64; !search.found && reach <= NEAR_BYTES && reach < address; reach *= 8)
        live_blocks_visit(address - reach, address + 1, consider, &search);
    if (!search.found && block_index_try_hold())
        return block_index_find(address);
    return search.found;
}

static bool find_in_heap(Addr address, struct residence *found)
{
    uint32_t number = find_block(address);
    if (!number)
        return false;
    const struct live_block *block = &live_blocks[number];
    *found = (struct residence){
        { HOME_HEAP, block->site->cell->node }, block->address, number, block->birth
    };
    return true;
}

static bool find_in_data(Addr address, struct residence *found)
{
    struct global global;
    if (!globals_find(address, &global))
        return false;
    *found = (struct residence){ { HOME_GLOBAL, global.object->id, global.offset, global.name },
                                 global.start };
    return true;
}

/* The one below any signal handlers. NULL before the thread has run. */
static const struct stack *own_stack(const struct thread *thread)
{
    const struct stack *stack = thread ? thread->stack : NULL;
    while (stack && stack->interrupted)
        stack = stack->interrupted;
    return stack;
}

static bool find_in_frames(const struct thread *thread, Addr address, struct residence *found)
{
    const struct stack *stack = own_stack(thread);
    if (!stack ||
        VG_(thread_get_stack_max)(thread->tid) - address >= VG_(thread_get_stack_size)(thread->tid))
        return false;
    const struct frame *frame = stack->top;
    while (frame > stack->frames && frame->exit_sp <= address)
        frame--;
    if (frame == stack->frames)
        return false;
    *found = (struct residence){ { HOME_STACK, cell_function(frame->cell), thread->number },
                                 frame->exit_sp,
                                 (uint32_t)(frame - stack->frames),
                                 thread->tid };
    return true;
}

static bool find_on_stacks(Addr address, struct residence *found)
{
    uint32_t n_left = threads_count();
    for (ThreadId tid = 1; n_left && tid < VG_N_THREADS; tid++) {
        const struct thread *thread = threads_find(tid);
        n_left -= thread != NULL;
        if (find_in_frames(thread, address, found))
            return true;
    }
    return false;
}

struct residence homes_find(Addr address)
{
    Addr piece = address / NAMELESS_BYTES * NAMELESS_BYTES;
    struct residence found = { { HOME_OTHER, 0, piece }, piece };
    /* Only a block of an announced pool lies in one of the others. */
    if (block_index_is_held() && find_in_heap(address, &found))
        return found;
    if (!find_in_data(address, &found) && !find_on_stacks(address, &found))
        find_in_heap(address, &found);
    return found;
}

bool homes_still_stands(const struct residence *residence)
{
    if (residence->home.kind == HOME_HEAP) {
        if (live_blocks_are_given_up())
            return true;
        const struct live_block *block = &live_blocks[residence->index];
        return block->site && block->address == residence->start &&
               block->birth == residence->stamp;
    }
    if (residence->home.kind != HOME_STACK)
        return true;
    const struct stack *stack = own_stack(threads_find((ThreadId)residence->stamp));
    const struct frame *frame =
        stack && residence->index <= stack_depth(stack) ? &stack->frames[residence->index] : NULL;
    return frame && frame->exit_sp == residence->start &&
           cell_function(frame->cell) == residence->home.number;
}

void homes_encode(struct encoder *out, const struct home *home, Word offset)
{
    encode_number(out, home->kind);
    encode_number(out, home->number);
    encode_number(out, home->base);
    encode_string(out, home->name ? home->name : "");
    encode_number(out, offset < 0 ? 2 * (uint64_t)~offset + 1 : 2 * (uint64_t)offset);
}
