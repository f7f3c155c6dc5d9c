/* `sharing`: the lines of the cache that one thread writes while another could use them. */
#include "core/arch/call_values.h"
#include "core/base/quantity.h"
#include "core/calls/running.h"
#include "core/code/function_name.h"
#include "core/heap/ledger.h"
#include "core/heap/listeners.h"
#include "core/record/notes.h"
#include "core/run/switches.h"
#include "core/valgrind/client_memory.h"
#include "core/valgrind/system.h"
#include "tools/sharing/conflicts.h"
#include "tools/sharing/line_findings.h"
#include "tools/sharing/line_probes.h"

enum {
    MIN_LIMIT_BYTES = 4 << 20,
    /* A thread's own variables lie just above its stack, and are reused with it. */
    ABOVE_STACK_BYTES = 16 << 10,
};

enum role {
    ROLE_NONE,
    ROLE_CREATE,
    ROLE_JOIN,
    ROLE_TRY_JOIN,
    ROLE_BARRIER,
};

struct call_note {
    enum role role;
    UWord argument;
};

static struct {
    unsigned slot;
    bool is_on;
    uint64_t limit_bytes;
} sharing = { .limit_bytes = sizeof(void *) == 8 ? UINT64_C(4) << 30 : UINT64_C(1) << 30 };

static struct strand *running_strand(void)
{
    return running.thread ? running.thread->attached[sharing.slot] : NULL;
}

static void on_meeting(enum meeting what, UWord key)
{
    if (running_strand())
        order_meet(running_strand(), what, key);
}

static uint8_t role_of(const struct function *function)
{
    static const struct {
        const char *symbol;
        enum role role;
    } known[] = {
        { "pthread_create", ROLE_CREATE },
        { "pthread_join", ROLE_JOIN },
        { "pthread_tryjoin_np", ROLE_TRY_JOIN },
        { "pthread_timedjoin_np", ROLE_TRY_JOIN },
        { "pthread_clockjoin_np", ROLE_TRY_JOIN },
        { "thrd_create", ROLE_CREATE },
        { "thrd_join", ROLE_JOIN },
        { "pthread_barrier_wait", ROLE_BARRIER },
    };
    if (!sharing.is_on || !function->names[0])
        return ROLE_NONE;
    for (const char *const *name = function->names; *name; name++)
        for (size_t i = 0; i < N_ITEMS(known); i++)
            if (VG_(strcmp)(*name, known[i].symbol) == 0)
                return (uint8_t)known[i].role;
    bool is_rust_barrier = VG_(strstr)(function->names[0], "7Barrier4wait") &&
                           function_name_matches(function, "*std::sync::*Barrier*::wait");
    return is_rust_barrier ? ROLE_BARRIER : ROLE_NONE;
}

static void call_ended(const struct watch *watch, const UWord *result)
{
    const struct call_note *note = (const void *)watch->note;
    struct strand *strand = running_strand();
    UWord handle = 0;
    if (strand && note->role == ROLE_JOIN)
        order_await(strand, 0);
    if (!strand || !result)
        return;
    if (note->role == ROLE_BARRIER)
        order_meet(strand, MEETING_LEAVE, note->argument);
    else if (note->role != ROLE_CREATE && (int)*result == 0)
        order_join(strand, note->argument);
    else if (note->role == ROLE_CREATE && (int)*result == 0 &&
             client_read(note->argument, &handle, sizeof handle))
        order_name_last_child(strand, handle);
}

static void entered(const struct function *function, uint8_t role, const struct call_values *values)
{
    (void)function;
    if (stack_innermost_watch(running.stack, sharing.slot))
        return;
    struct call_note note = { role, call_argument(values, 0) };
    *(struct call_note *)stack_watch(running.stack, sharing.slot, call_ended)->note = note;
    if (role == ROLE_BARRIER)
        on_meeting(MEETING_ARRIVE, note.argument);
    else if (role == ROLE_JOIN && running_strand())
        order_await(running_strand(), note.argument);
}

static void thread_started(struct thread *thread, const struct thread *parent)
{
    if (sharing.is_on)
        thread->attached[sharing.slot] =
            order_start(thread->number, parent ? parent->attached[sharing.slot] : NULL);
}

static void end_stack(ThreadId tid)
{
    Addr top = VG_(thread_get_stack_max)(tid);
    const NSegment *segment = VG_(am_find_nsegment)(top);
    if (!segment || segment->kind != SkAnonC || block_index_find(top))
        return;
    Addr start = top + 1 - VG_(thread_get_stack_size)(tid);
    Addr end = VG_MIN(top + ABOVE_STACK_BYTES, segment->end) + 1;
    conflicts_end_memory(VG_MAX(start, segment->start), end);
}

static void thread_ended(struct thread *thread)
{
    struct strand *strand = thread->attached[sharing.slot];
    if (!strand)
        return;
    order_end(strand);
    end_stack(thread->tid);
    thread->attached[sharing.slot] = NULL;
}

static bool has_company(void)
{
    return running_strand() && !running_strand()->is_alone;
}

static void on_block(const struct live_block *block, bool is_leaving)
{
    if (is_leaving && has_company())
        conflicts_end_block((struct freed_block){
            block->address, block->address + block->size_bytes, block->site->cell->node });
}

static void after_syscall(UInt number, const UWord *arguments, UWord result)
{
    (void)result;
    if (number == __NR_munmap && has_company())
        conflicts_end_memory(arguments[0], arguments[0] + VG_PGROUNDUP(arguments[1]));
}

static void close_all(void)
{
    for (uint32_t i = 0; i < order_count_strands(); i++)
        conflicts_close(order_strand(i));
}

/* Threads that run already could all run at once. */
static void attach_strands(bool is_on)
{
    for (ThreadId tid = 1; tid < VG_N_THREADS; tid++) {
        struct thread *thread = threads_find(tid);
        if (thread)
            thread->attached[sharing.slot] = is_on ? order_start(thread->number, NULL) : NULL;
    }
}

static bool prepare(void)
{
    if (!block_index_try_hold())
        return false;
    sheets.limit_bytes = sharing.limit_bytes;
    if (sheets_init())
        return true;
    block_index_release();
    return false;
}

static void set_enabled(bool is_on)
{
    static struct heap_listener listener = { .changing = on_block };
    if (is_on) {
        order_init(conflicts_close);
    } else {
        close_all();
        sheets_clear();
        order_clear();
        block_index_release();
    }
    sharing.is_on = is_on;
    attach_strands(is_on);
    heap_listen(&listener, is_on);
    meetings_listen(is_on ? on_meeting : NULL);
}

static bool is_starved(void)
{
    return sheets.is_starved;
}

static void stopped(void)
{
    if (LIKELY_TRUE(!sheets.is_full || !sharing.is_on))
        return;
    switches_set((int)sharing.slot, false);
    system_warn("sharing has reached --sharing-memory after %'llu instructions, and stops",
                (ULong)running.clock);
    notes_add(
        "`sharing` stopped after %'llu instructions, at its limit of %'llu bytes. Its figures "
        "cover the time before. Raise --sharing-memory, or narrow the run with --only.",
        (ULong)running.clock, (ULong)sharing.limit_bytes);
}

static void save(struct segment *out)
{
    close_all();
    line_findings_save(out);
}

/* The other threads have ended with nobody to join them. */
static void forked(void)
{
    if (!sharing.is_on)
        return;
    set_enabled(false);
    if (prepare())
        set_enabled(true);
    else
        switched_on[sharing.slot] = false;
}

static const char *set_limit(const char *value)
{
    return quantity_parse(value, QUANTITY_BYTES, &sharing.limit_bytes) &&
                   sharing.limit_bytes >= MIN_LIMIT_BYTES
               ? NULL
               : "a size of at least 4M";
}

static void start(unsigned slot)
{
    sharing.slot = slot;
    line_probes_init(slot);
}

const struct module sharing_analysis = {
    .name = "sharing",
    .options =
        (const struct tool_option[]){
            { "sharing-memory", "SIZE", "sharing stops when it needs more [4G; 1G on 32 bits]",
              set_limit },
            { 0 },
        },
    .start = start,
    .prepare = prepare,
    .set_enabled = set_enabled,
    .is_starved = is_starved,
    .begin_superblock = line_probes_begin_superblock,
    .instrument = line_probes_follow,
    .instrument_access = line_probes_add,
#if HAS_COPYING_ENGINE
    .allows_copying = true,
    .see_accesses = line_probes_count_logged,
    .tag_accesses = line_probes_tag,
#endif
    .role_of = role_of,
    .entered = entered,
    .thread_started = thread_started,
    .thread_ended = thread_ended,
    .stopped = stopped,
    .after_syscall = after_syscall,
    .save = save,
    .forked = forked,
};
