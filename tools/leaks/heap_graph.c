#include "tools/leaks/heap_graph.h"

#include "core/base/array.h"
#include "core/calls/threads.h"
#include "core/heap/live_blocks.h"
#include "tools/leaks/data_symbols.h"
#include "tools/leaks/pointers.h"

enum {
    /* Further ones are all ROOT_OTHERS. */
    MAX_ROOTS = 1 << 16,
    /* Deeper ones belong to the thread. */
    MAX_NAMED_FRAMES = 1024,
    /* Its own, besides the flow graph's. */
    N_COLUMNS = 3,
};

/* A pointer that a thread holds, in the order in which these get their turn. */
struct held_pointer {
    enum {
        HELD_IN_VARIABLE,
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
    struct heap_graph *graph;
    /* By block; 0 until it is found. */
    uint32_t *nodes;
    uint32_t root_node;
    bool has_room;
    bool has_mappings;
    /* Pointers to nodes before the first of these, or between the other two, own nothing. */
    uint32_t globals_end;
    uint32_t thread_start;
    uint32_t frame_start;
    struct held_pointer *held;
    size_t n_held;
    size_t held_capacity;
} search;

static bool is_borrowed(uint32_t node)
{
    return node < search.globals_end || (node >= search.thread_start && node < search.frame_start);
}

/* Returns the block's node if that is new, and else 0. */
static uint32_t follow(uint32_t from, uint32_t target, UWord offset)
{
    struct heap_graph *graph = search.graph;
    uint32_t node = search.nodes[target];
    if (node) {
        if (!is_borrowed(node))
            search.has_room &= flow_graph_add_edge(&graph->flow, from, node);
        return 0;
    }
    /* Its pieces speak for themselves. */
    if (live_blocks[target].has_pieces)
        return 0;
    node = search.nodes[target] = flow_graph_add_node(&graph->flow, from);
    graph->items[node] = target;
    graph->links[node] = (uint32_t)(offset / sizeof(Addr));
    return node;
}

static Addr first_word(const struct live_block *block)
{
    return VG_ROUNDUP(block->address, sizeof(Addr));
}

/* A link reaches 32 GiB into a block. */
static Addr end_of_words(const struct live_block *block)
{
    const uint64_t most_bytes = (uint64_t)UINT32_MAX * sizeof(Addr);
    uint64_t size_bytes = block->size_bytes;
    return block->address + (UWord)(size_bytes < most_bytes ? size_bytes : most_bytes);
}

/* It needs no stack: a node's link tells where to go on in its parent. */
static void explore(uint32_t top)
{
    const struct heap_graph *graph = search.graph;
    uint32_t node = top;
    Addr next = first_word(&live_blocks[graph->items[node]]);
    while (search.has_room) {
        const struct live_block *block = &live_blocks[graph->items[node]];
        uint32_t target = pointers_next(&next, end_of_words(block));
        if (target) {
            uint32_t found = follow(node, target, next - first_word(block));
            node = found ? found : node;
            next = found ? first_word(&live_blocks[target]) : next + sizeof(Addr);
        } else if (node == top) {
            return;
        } else {
            UWord link = graph->links[node];
            node = graph->flow.parents[node];
            next = first_word(&live_blocks[graph->items[node]]) + (link + 1) * sizeof(Addr);
        }
    }
}

static bool is_same_root(const struct root *a, const struct root *b)
{
    return a->kind == b->kind && a->number == b->number && a->object == b->object &&
           a->address == b->address && a->name == b->name;
}

static void follow_from_root(struct root root, uint32_t target, UWord offset)
{
    struct heap_graph *graph = search.graph;
    if (!search.has_room || (search.nodes[target] && is_borrowed(search.nodes[target])))
        return;
    uint32_t n_roots = graph->roots.n_items;
    if (n_roots >= MAX_ROOTS - 1)
        root = (struct root){ ROOT_OTHERS };
    if (!n_roots || !is_same_root(&root, pool_at(&graph->roots, n_roots - 1))) {
        *(struct root *)pool_add(&graph->roots) = root;
        search.root_node = flow_graph_add_node(&graph->flow, 0);
        graph->items[search.root_node] = n_roots;
    }
    uint32_t found = follow(search.root_node, target, offset);
    if (found)
        explore(found);
}

static void follow_from_data(const struct data_place *place, uint32_t target)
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
    follow_from_root(root, target, place->offset - root.address);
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

/* Follows those of the globals, and puts those of the threads aside. */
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
    if (held.tid && threads_find(held.tid))
        hold(held);
    else if (place.object)
        follow_from_data(&place, pointer->target);
    else
        search.has_mappings = true;
}

static void follow_from_mapping(const struct pointer *pointer)
{
    struct data_place place = data_symbols_find(pointer->address);
    if (pointer->holder == HOLDER_MEMORY && !place.object && !place.tid)
        follow_from_root((struct root){ ROOT_MAPPING }, pointer->target, 0);
}

/* A stack is taken from its outermost frame on. */
static Int compare_held(const void *first, const void *second)
{
    const struct held_pointer *a = first;
    const struct held_pointer *b = second;
    if ((a->place == HELD_IN_VARIABLE) != (b->place == HELD_IN_VARIABLE))
        return a->place == HELD_IN_VARIABLE ? -1 : 1;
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
        *(struct root_frame *)pool_add(&search.graph->frames) =
            (struct root_frame){ thread->number, function->id, place.object->id, place.offset };
        bounds->ends[++bounds->n_frames] = 0;
    }
}

static void add_frames(struct frame_bounds *bounds, const struct thread *thread)
{
    bounds->first = search.graph->frames.n_items;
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
static size_t follow_from_thread(size_t first)
{
    static struct frame_bounds bounds;
    const struct thread *thread = threads_find(search.held[first].tid);
    add_frames(&bounds, thread);
    search.thread_start = search.frame_start = search.graph->flow.n_nodes;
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
            search.frame_start = search.graph->flow.n_nodes;
        struct root root = { ROOT_THREAD, thread->number };
        if (held->place == HELD_ON_STACK && n_outer && n_outer <= bounds.n_frames)
            root = (struct root){ ROOT_SLOT, bounds.first + n_outer - 1,
                                  .address = bounds.ends[n_outer - 1] - held->address };
        else if (held->place == HELD_IN_REGISTER && bounds.is_whole && bounds.n_frames)
            root = (struct root){ ROOT_REGISTER, bounds.first + bounds.n_frames - 1,
                                  .name = held->register_name };
        follow_from_root(root, held->target, 0);
    }
    return i;
}

static void follow_all(void)
{
    pointers_from_roots(sort_pointer, true);
    VG_(ssort)(search.held, search.n_held, sizeof *search.held, compare_held);
    size_t next = 0;
    for (; next < search.n_held && search.held[next].place == HELD_IN_VARIABLE; next++) {
        struct data_place place = data_symbols_find(search.held[next].address);
        follow_from_data(&place, search.held[next].target);
    }
    search.globals_end = search.graph->flow.n_nodes;
    while (next < search.n_held)
        next = follow_from_thread(next);
    search.thread_start = search.frame_start;
    if (search.has_mappings)
        pointers_from_roots(follow_from_mapping, true);
}

bool heap_graph_init(struct heap_graph *graph)
{
    uint32_t capacity = live_blocks_end() + MAX_ROOTS;
    if (!platform_has_room(flow_graph_cost_bytes(capacity) + pointers_cost_bytes() +
                           N_COLUMNS * sizeof(uint32_t) * capacity))
        return false;
    *graph = (struct heap_graph){ .roots = { "owners.root", sizeof(struct root) },
                                  .frames = { "owners.frame", sizeof(struct root_frame) } };
    flow_graph_init(&graph->flow, capacity);
    graph->items = flow_graph_new_column(&graph->flow);
    graph->links = flow_graph_new_column(&graph->flow);
    search = (typeof(search)){ graph, flow_graph_new_column(&graph->flow), .has_room = true };
    data_symbols_begin();
    follow_all();
    data_symbols_end();
    platform_free(search.held);
    flow_graph_free_column(&graph->flow, search.nodes);
    if (search.has_room && platform_has_room(2 * sizeof(uint32_t) * capacity))
        return true;
    heap_graph_clear(graph);
    return false;
}

void heap_graph_clear(struct heap_graph *graph)
{
    flow_graph_free_column(&graph->flow, graph->items);
    flow_graph_free_column(&graph->flow, graph->links);
    flow_graph_clear(&graph->flow);
    pool_clear(&graph->roots);
    pool_clear(&graph->frames);
}
