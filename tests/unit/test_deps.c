/* Random programs, through the analysis of dependences and through a model that keeps every access
 * with its whole stack. */
#include "tests/unit/unit.h"
#include "tools/deps/budget.h"
#include "tools/deps/compaction.h"
#include "tools/deps/conflicts.h"
#include "tools/deps/constants.h"
#include "tools/deps/findings.h"
#include "tools/deps/folding.h"
#include "tools/deps/loops.h"

#include <glib.h>

enum {
    N_SEEDS = 60,
    N_STEPS = 6000,
    N_FUNCTIONS = 4,
    N_LINES = 8,
    N_STATEMENTS = N_FUNCTIONS * N_LINES,
    N_THREADS = 2,
    MAX_DEPTH = 5,
    /* Lines 1 to 6 of each function are a loop, and lines 3 and 4 one inside it. */
    N_LOOPS = 2,
    N_BYTES = 96,
    /* Across the border of two shadow pages. */
    MEMORY = 64 * SHADOW_PAGE_BYTES - N_BYTES / 2,
    STACK = 1 << 30,
};

static const struct {
    int first;
    int last;
} loops[N_LOOPS] = { { 1, 6 }, { 3, 4 } };

struct model_frame {
    int function;
    int line;
    /* Numbers that no other call, execution of a line, run or iteration has. */
    int call;
    int task;
    int run[N_LOOPS];
    int iteration[N_LOOPS];
    uint64_t serial;
    uint64_t path;
    /* Of the current task: when it could start, and what it has cost on its critical path. */
    uint64_t ready;
    uint64_t cost;
};

struct model_thread {
    int depth;
    struct model_frame frames[MAX_DEPTH];
    struct history *history;
};

struct model_byte {
    /* Copies of the thread, as it was at each access. */
    const struct model_thread *writer;
    GPtrArray *readers;
};

/* The last index is 1 + the loop that carries it, or 0; and after those, any of them. */
typedef uint64_t dependence_counts[N_DEP_KINDS][N_STATEMENTS][N_LINES][N_LOOPS + 2];

static struct model {
    GRand *random;
    uint32_t first_thread;
    struct statement statements[N_STATEMENTS];
    struct block blocks[N_STATEMENTS];
    struct model_thread threads[N_THREADS];
    struct model_thread *running;
    struct model_byte bytes[N_BYTES];
    GPtrArray *accesses;
    int n_numbers;
    /* By task. */
    GHashTable *finishes;
    dependence_counts counts;
    dependence_counts last_access;
    uint64_t serial[N_FUNCTIONS];
    uint64_t path[N_FUNCTIONS];
} model;

static int below(int limit)
{
    return g_rand_int_range(model.random, 0, limit);
}

static struct model_frame *top(void)
{
    return &model.running->frames[model.running->depth - 1];
}

static void end_line(void)
{
    uint64_t finish = top()->ready + top()->cost;
    g_hash_table_insert(model.finishes, GINT_TO_POINTER(top()->task), GSIZE_TO_POINTER(finish));
    top()->path = MAX(top()->path, finish);
}

static void begin_line(int line)
{
    struct model_frame *frame = top();
    for (int i = 0; i < N_LOOPS; i++) {
        bool is_inside = line >= loops[i].first && line <= loops[i].last;
        if (!is_inside || !frame->run[i])
            frame->run[i] = is_inside ? ++model.n_numbers : 0;
        if (line == loops[i].first)
            frame->iteration[i] = ++model.n_numbers;
    }
    frame->line = line;
    frame->task = ++model.n_numbers;
    frame->ready = frame->cost = 0;
    uint32_t n_instructions = 1 + (uint32_t)below(9);
    for (int i = 0; i < model.running->depth; i++) {
        model.running->frames[i].serial += n_instructions;
        model.running->frames[i].cost += n_instructions;
    }
    int number = frame->function * N_LINES + line;
    const struct piece piece = {
        &model.statements[number], &model.blocks[number], true, below(2), n_instructions, STACK,
    };
    if (line == 0 || !history_try_step(&piece))
        history_step(&piece);
}

static void call(void)
{
    int function = below(N_FUNCTIONS);
    model.running->depth++;
    *top() = (struct model_frame){ function, .call = ++model.n_numbers };
    history_call((uint32_t)function, (uint32_t)model.running->depth, STACK);
    begin_line(0);
}

static void leave(void)
{
    end_line();
    const struct model_frame *ended = top();
    int outer = --model.running->depth - 1;
    while (outer >= 0 && model.running->frames[outer].function != ended->function)
        outer--;
    if (outer >= 0) {
        model.running->frames[outer].cost -= ended->serial - ended->path;
    } else {
        model.serial[ended->function] += ended->serial;
        model.path[ended->function] += ended->path;
    }
    history_return();
}

static void go_on(void)
{
    int next = top()->line + 1;
    for (int i = 0; i < N_LOOPS; i++)
        if (top()->line == loops[i].last && below(3) == 0)
            next = loops[i].first;
    if (next == N_LINES && model.running->depth > 1) {
        leave();
    } else if (next < N_LINES) {
        /* The outermost loop goes round to the end of the test. */
        end_line();
        begin_line(model.running->depth == 1 && next == N_LINES - 1 ? loops[0].first : next);
    }
}

static void count_once(enum dep_kind kind, const struct model_frame *from,
                       const struct model_frame *to, int carrier)
{
    int statement = from->function * N_LINES + from->line;
    uint64_t *last = &model.last_access[kind][statement][to->line][carrier];
    model.counts[kind][statement][to->line][carrier] += *last != model.accesses->len;
    *last = model.accesses->len;
}

static void relate(enum dep_kind kind, const struct model_thread *earlier)
{
    if (!earlier || earlier->history != model.running->history)
        return;
    int common = 0;
    while (common + 1 < MIN(earlier->depth, model.running->depth) &&
           earlier->frames[common + 1].call == model.running->frames[common + 1].call)
        common++;
    const struct model_frame *from = &earlier->frames[common];
    struct model_frame *to = &model.running->frames[common];
    if (from->task == to->task)
        return;
    int carrier = 0;
    for (int i = N_LOOPS; i-- > 0;)
        if (to->run[i] && from->run[i] == to->run[i] && from->iteration[i] != to->iteration[i])
            carrier = i + 1;
    count_once(kind, from, to, carrier);
    count_once(kind, from, to, N_LOOPS + 1);
    uint64_t finish =
        GPOINTER_TO_SIZE(g_hash_table_lookup(model.finishes, GINT_TO_POINTER(from->task)));
    to->ready = MAX(to->ready, finish);
}

static void touch(bool is_write)
{
    int size = below(8) ? 1 << below(5) : 1 + below(30);
    int start = below(N_BYTES - size + 1);
    start -= below(4) ? start % size : 0;
    const struct model_thread *access = g_memdup2(model.running, sizeof *access);
    g_ptr_array_add(model.accesses, (void *)access);
    for (struct model_byte *byte = &model.bytes[start]; byte < &model.bytes[start + size]; byte++) {
        relate(is_write ? DEP_WAW : DEP_RAW, byte->writer);
        for (guint i = 0; is_write && i < byte->readers->len; i++)
            relate(DEP_WAR, byte->readers->pdata[i]);
        if (is_write) {
            g_ptr_array_set_size(byte->readers, 0);
            byte->writer = access;
        } else {
            g_ptr_array_add(byte->readers, (void *)access);
        }
    }
    history_record();
    (is_write ? conflicts_write : conflicts_read)(MEMORY + (uintptr_t)start, (uintptr_t)size, STACK,
                                                  0);
}

/* As realloc does: the bytes at the new place have the past of the old ones, which have none. */
static void move(void)
{
    int size = 1 + below(N_BYTES / 4);
    int from = below(N_BYTES / 4);
    int to = N_BYTES / 2 + below(N_BYTES / 4);
    for (int i = 0; i < size; i++) {
        GPtrArray *spare = model.bytes[to + i].readers;
        g_ptr_array_set_size(spare, 0);
        model.bytes[to + i] = model.bytes[from + i];
        model.bytes[from + i] = (struct model_byte){ NULL, spare };
    }
    shadow_move(MEMORY + (uintptr_t)from, MEMORY + (uintptr_t)to, (uintptr_t)size);
}

static void switch_to(int thread)
{
    model.running = &model.threads[thread];
    history_switch(model.running->history, model.first_thread + (uint32_t)thread);
}

static uint32_t describe(uintptr_t address, struct placing *placing)
{
    (void)address, (void)placing;
    return through_of(THROUGH_OTHER, 0);
}

static bool is_read_only(uintptr_t address)
{
    return address >= STACK;
}

static void add_loops(struct block *blocks)
{
    for (int i = 0; i < N_LOOPS; i++) {
        struct loop *loop = loops_new(&blocks[loops[i].first]);
        loop->outer = blocks[loops[i].first].loop;
        loop->depth = (uint32_t)i + 1;
        for (int line = loops[i].first; line <= loops[i].last; line++)
            blocks[line].loop = loop;
    }
}

static void start(uint32_t seed)
{
    model = (struct model){ g_rand_new_with_seed(unit_seed(seed)), seed * N_THREADS,
                            .accesses = g_ptr_array_new_with_free_func(g_free),
                            .finishes = g_hash_table_new(NULL, NULL) };
    for (uint32_t i = 0; i < N_STATEMENTS; i++)
        model.statements[i] = (struct statement){ i, true, i % N_LINES == 0 };
    for (int i = 0; i < N_BYTES; i++)
        model.bytes[i].readers = g_ptr_array_new();
    for (int i = 0; i < N_STATEMENTS; i += N_LINES)
        add_loops(&model.blocks[i]);
    flows_init(describe);
    constants_init(is_read_only);
    present.is_collecting = true;
    for (int thread = 0; thread < N_THREADS; thread++) {
        model.threads[thread].history = history_new();
        switch_to(thread);
        call();
    }
}

static void run(int writes_in_100)
{
    for (int step = 0; step < N_STEPS; step++) {
        int choice = below(1000);
        if (choice < 450)
            touch(below(100) < writes_in_100);
        else if (choice < 490 && model.running->depth < MAX_DEPTH)
            call();
        else if (choice < 975)
            go_on();
        else if (choice < 985)
            folding_collect();
        else if (choice < 990)
            compaction_run();
        else if (choice < 993)
            move();
        else
            switch_to(below(N_THREADS));
    }
    for (int thread = 0; thread < N_THREADS; thread++)
        for (switch_to(thread); model.running->depth;)
            leave();
}

static int carrier_of(const struct flow *flow)
{
    for (int i = 0; i < N_LOOPS; i++) {
        const struct loop *loop =
            model.blocks[flow->key.to / N_LINES * N_LINES + (uint32_t)loops[i].first].loop;
        if (loop && flow->key.loop == loop->id + 1)
            return i + 1;
    }
    return 0;
}

/* Returns how many dependences were carried by an inner loop. */
static uint64_t compare(void)
{
    static dependence_counts found;
    memset(found, 0, sizeof found);
    uint64_t n_carried = 0;
    for (uint32_t i = 0; i < findings_count_flows(); i++) {
        const struct flow *flow = findings_flow_at(i);
        if (flow->key.thread < model.first_thread)
            continue;
        assert_int_equal(flow->key.from / N_LINES, flow->key.to / N_LINES);
        uint64_t *counts = found[flow->key.kind][flow->key.from][flow->key.to % N_LINES];
        counts[carrier_of(flow)] += flow->count;
        counts[N_LOOPS + 1] += flow->count - flow->n_repeats;
        n_carried += carrier_of(flow) == N_LOOPS ? flow->count : 0;
    }
    assert_memory_equal(found, model.counts, sizeof found);

    for (uint32_t function = 0; function < N_FUNCTIONS; function++) {
        for (uint32_t thread = 0; thread < N_THREADS; thread++) {
            const struct figures *figures =
                findings_figures(model.first_thread + thread, SUBJECT_FUNCTION, function);
            model.serial[function] -= figures->ended[DEP_SERIAL];
            model.path[function] -= figures->ended[DEP_PATH];
        }
        assert_int_equal(model.serial[function], 0);
        assert_int_equal(model.path[function], 0);
    }
    return n_carried;
}

static void stop(void)
{
    history_clear_all();
    shadow_clear();
    for (int i = 0; i < N_BYTES; i++)
        g_ptr_array_unref(model.bytes[i].readers);
    g_ptr_array_unref(model.accesses);
    g_hash_table_unref(model.finishes);
    g_rand_free(model.random);
}

UNIT_TEST(deps_agree_with_a_model_that_keeps_everything)
{
    uint64_t n_carried = 0;
    for (uint32_t seed = 1; seed <= N_SEEDS; seed++) {
        start(seed);
        /* With few writes, lists of readers grow long and are folded. */
        run(seed % 2 ? 40 : 3);
        n_carried += compare();
        stop();
    }
    assert_true(n_carried > N_SEEDS);
}
