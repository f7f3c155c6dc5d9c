#include "tools/leaks/roots.h"

#include "core/base/array.h"
#include "core/calls/threads.h"
#include "core/heap/live_blocks.h"
#include "tools/leaks/data_symbols.h"
#include "tools/leaks/pointers.h"

enum {
    /* Deeper ones belong to the thread. */
    MAX_NAMED_FRAMES = 1024,
    /* A link inside a structure, or a base class, lies within this much of its start. */
    MAX_SURE_OFFSET = 1024,
};

/* A pointer that waits for its turn; the first two are of variables at a fixed place. */
struct held_pointer {
    enum {
        HELD_IN_VARIABLE,
        HELD_IN_DOUBT,
        HELD_ON_STACK,
        HELD_IN_REGISTER,
        HELD_IN_STORAGE,
    } place;
    ThreadId tid;
    uint32_t target;
    Addr address;
    const char *register_name;
};

static struct {
    struct root_list *list;
    bool (*keep)(uint32_t target, UWord offset);
    bool has_room;
    bool has_mappings;
    /* Of the next root. */
    enum precedence precedence;
    struct held_pointer *held;
    size_t n_held;
    size_t held_capacity;
} search;

static bool is_same_root(const struct root *a, const struct root *b)
{
    return a->kind == b->kind && a->number == b->number && a->object == b->object &&
           a->address == b->address && a->name == b->name;
}

static void yield(enum precedence precedence)
{
    if (precedence > search.precedence)
        search.precedence = precedence;
}

static void take(struct root root, uint32_t target, UWord offset)
{
    struct pool *roots = &search.list->roots;
    search.has_room = search.has_room && platform_has_room(0);
    if (!search.has_room || !search.keep(target, offset))
        return;
    struct listed_root *last = roots->n_items ? pool_at(roots, roots->n_items - 1) : NULL;
    if (!last || search.precedence || !is_same_root(&root, &last->root)) {
        last = pool_add(roots);
        *last = (struct listed_root){ root, search.precedence };
    }
    last->n_pointers++;
    search.precedence = YIELDS_AS_BEFORE;
}

static void list_data(const struct data_place *place, uint32_t target)
{
    struct root root = { place->symbol ? ROOT_VARIABLE : ROOT_DATA, 0, place->object->id };
    if (place->symbol) {
        root.address = place->symbol->start;
        root.name = place->symbol->name;
    }
    if (place->tid) {
        root.kind = ROOT_THREAD_VARIABLE;
        root.number = threads_find(place->tid)->number;
    }
    take(root, target, place->offset - root.address);
}

static void hold(struct held_pointer pointer)
{
    if (search.n_held == search.held_capacity)
        search.has_room &= platform_has_room(2 * search.n_held * sizeof pointer);
    if (!search.has_room)
        return;
    search.held = array_reserve("owners.held", search.held, sizeof pointer, &search.held_capacity,
                                search.n_held + 1);
    search.held[search.n_held++] = pointer;
}

/* Lists those of the globals, and puts those of the threads aside. */
static void sort_pointer(const struct pointer *pointer)
{
    struct data_place place = data_symbols_find(pointer->address);
    struct held_pointer held = { HELD_ON_STACK, pointer->tid, pointer->target, pointer->address,
                                 pointer->register_name };
    /* The stack may reach into what is taken for the thread's storage. */
    if (place.tid && (place.symbol || pointer->holder == HOLDER_MEMORY)) {
        held.place = place.symbol ? HELD_IN_VARIABLE : HELD_IN_STORAGE;
        held.tid = place.tid;
    } else if (pointer->holder == HOLDER_REGISTER) {
        held.place = HELD_IN_REGISTER;
    }
    UWord offset = pointer->value - live_blocks[pointer->target].address;
    if (!held.tid && place.object && (offset > MAX_SURE_OFFSET || offset % sizeof(Addr)))
        held.place = HELD_IN_DOUBT;
    if (held.place == HELD_IN_DOUBT || (held.tid && threads_find(held.tid)))
        hold(held);
    else if (place.object)
        list_data(&place, pointer->target);
    else
        search.has_mappings = true;
}

static void list_mapping(const struct pointer *pointer)
{
    struct data_place place = data_symbols_find(pointer->address);
    if (pointer->holder == HOLDER_MEMORY && !place.object && !place.tid)
        take((struct root){ ROOT_MAPPING }, pointer->target, 0);
}

/* A stack is taken from its outermost frame on. */
static Int compare_held(const void *first, const void *second)
{
    const struct held_pointer *a = first;
    const struct held_pointer *b = second;
    if (a->place != b->place && (a->place < HELD_ON_STACK || b->place < HELD_ON_STACK))
        return a->place < b->place ? -1 : 1;
    if (a->tid != b->tid || a->place != b->place)
        return (a->tid != b->tid ? a->tid < b->tid : a->place < b->place) ? -1 : 1;
    if (a->place == HELD_IN_REGISTER)
        return VG_(strcmp)(a->register_name, b->register_name);
    return (a->address < b->address) - (a->address > b->address);
}

/* Where the frames of one thread end, from the outermost. */
struct frame_bounds {
    uint32_t first;
    uint32_t n_frames;
    bool is_whole;
    Addr ends[MAX_NAMED_FRAMES + 1];
};

static void add_stack(struct frame_bounds *bounds, const struct thread *thread,
                      const struct stack *stack)
{
    for (const struct frame *frame = stack->frames + 1; frame <= stack->top; frame++) {
        bounds->ends[bounds->n_frames] = frame->exit_sp;
        if (bounds->n_frames == MAX_NAMED_FRAMES) {
            bounds->is_whole = false;
            return;
        }
        const struct function *function = code_map_function_by_id(cell_function(frame->cell));
        struct place place = { function->object, function->offset };
        if (frame < stack->top)
            place = code_map_find(frame[1].return_address - 1);
        else if (stack == thread->stack)
            place = code_map_find(VG_(get_IP)(thread->tid));
        *(struct root_frame *)pool_add(&search.list->frames) =
            (struct root_frame){ thread->number, function->id, place.object->id, place.offset };
        bounds->ends[++bounds->n_frames] = 0;
    }
}

static void add_frames(struct frame_bounds *bounds, const struct thread *thread)
{
    bounds->first = search.list->frames.n_items;
    bounds->n_frames = 0;
    bounds->is_whole = true;
    bounds->ends[0] = 0;
    for (const struct stack *done = NULL; done != thread->stack && bounds->is_whole;) {
        const struct stack *stack = thread->stack;
        while (stack->interrupted != done)
            stack = stack->interrupted;
        add_stack(bounds, thread, done = stack);
    }
}

/* Takes one thread's, and returns where the next one's begin. */
static size_t list_thread(size_t first)
{
    static struct frame_bounds bounds;
    const struct thread *thread = threads_find(search.held[first].tid);
    add_frames(&bounds, thread);
    yield(YIELDS_TO_GLOBALS);
    uint32_t n_outer = 0;
    size_t i = first;
    for (; i < search.n_held && search.held[i].tid == thread->tid; i++) {
        const struct held_pointer *held = &search.held[i];
        bool is_in_next = i > first && held->place != held[-1].place;
        for (; held->place == HELD_ON_STACK && n_outer <= bounds.n_frames &&
               held->address < bounds.ends[n_outer];
             n_outer++)
            is_in_next = true;
        if (is_in_next)
            yield(YIELDS_TO_CALLERS);
        struct root root = { ROOT_THREAD, thread->number };
        if (held->place == HELD_ON_STACK && n_outer && n_outer <= bounds.n_frames)
            root = (struct root){ ROOT_SLOT, bounds.first + n_outer - 1,
                                  .address = bounds.ends[n_outer - 1] - held->address };
        else if (held->place == HELD_IN_REGISTER && bounds.is_whole && bounds.n_frames)
            root = (struct root){ ROOT_REGISTER, bounds.first + bounds.n_frames - 1,
                                  .name = held->register_name };
        take(root, held->target, 0);
    }
    return i;
}

bool roots_list(struct root_list *list, bool (*keep)(uint32_t target, UWord offset))
{
    *list = (struct root_list){ { "owners.root", sizeof(struct listed_root) },
                                { "owners.frame", sizeof(struct root_frame) } };
    search = (typeof(search)){ list, keep, .has_room = true };
    data_symbols_begin();
    pointers_from_roots(sort_pointer, true);
    VG_(ssort)(search.held, search.n_held, sizeof *search.held, compare_held);
    size_t next = 0;
    for (unsigned turn = HELD_IN_VARIABLE; turn < HELD_ON_STACK; turn++) {
        for (; next < search.n_held && search.held[next].place == turn; next++) {
            struct data_place place = data_symbols_find(search.held[next].address);
            list_data(&place, search.held[next].target);
        }
        yield(YIELDS_TO_ALL);
    }
    while (next < search.n_held)
        next = list_thread(next);
    yield(YIELDS_TO_GLOBALS);
    if (search.has_mappings)
        pointers_from_roots(list_mapping, true);
    data_symbols_end();
    platform_free(search.held);
    return search.has_room;
}
