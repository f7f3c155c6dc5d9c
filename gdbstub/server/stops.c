#include "gdbstub/server/stops.h"

#include "core/calls/routes.h"
#include "core/calls/running.h"
#include "core/code/function_name.h"
#include "core/code/wanted_names.h"
#include "core/heap/ledger.h"
#include "core/heap/listeners.h"
#include "core/options.h"
#include "core/run/marks.h"
#include "core/run/scheduler.h"
#include "tools/events/events.h"

enum {
    REASON_BYTES = 512,
    /* More than any run of blocks between two of Valgrind's checks is likely to hold. */
    INSTRUCTIONS_PER_CHECK = 1000,
    /* More than copied code is likely to run past the end of a slice. */
    NEAR_INSTRUCTIONS = 1 << 20,
};

struct condition {
    bool is_set;
    uint64_t limit;
    char *name;
    char label[MAX_MARK_BYTES + 1];
    /* Set once it has fired, until the program can be stopped. */
    char reason[REASON_BYTES];
};

static struct {
    unsigned slot;
    struct condition conditions[N_STOP_KINDS];
    /* Tells the frame of the current `finish` from those of cancelled ones. */
    uint64_t return_serial;
    bool awaits_client;
    void (*stop)(ThreadId tid, const char *reason, const char *label);
} stops;

static void stop_now(ThreadId tid)
{
    for (enum stop_kind kind = 0; kind < N_STOP_KINDS; kind++) {
        struct condition fired = stops.conditions[kind];
        stops.conditions[kind].reason[0] = '\0';
        if (fired.reason[0] && kind == STOP_RETURN)
            marks_end_call();
        if (fired.reason[0])
            stops.stop(tid, fired.reason, kind < STOP_CALL ? fired.label : NULL);
    }
}

static void PRINTF_CHECK(2, 3) fire(enum stop_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    VG_(vsnprintf)(stops.conditions[kind].reason, REASON_BYTES, format, arguments);
    va_end(arguments);
    stops.conditions[kind].is_set = false;
    scheduler_request_pause(stop_now);
}

static void on_heap_limit(void)
{
    fire(STOP_HEAP, "the heap has reached %'llu B", (ULong)ledger_totals()->live.bytes);
}

static struct heap_listener heap_listener = { .exceeded = on_heap_limit };

static void on_event(const char *name)
{
    const struct condition *condition = &stops.conditions[STOP_EVENT];
    if (!condition->is_set || !function_text_matches(name, condition->name))
        return;
    wanted_names_withdraw(WANTED_EVENT, condition->name);
    fire(STOP_EVENT, "the event %s has begun", name);
}

static void await_client(ThreadId tid)
{
    VG_(gdbserver)(tid);
}

static void resuming(struct thread *thread)
{
    if (stops.awaits_client) {
        stops.awaits_client = false;
        scheduler_request_pause(await_client);
        scheduler_limit_slice(thread->tid, 0);
    }
    const struct condition *condition = &stops.conditions[STOP_INSTRUCTIONS];
    bool is_near = running.clock + NEAR_INSTRUCTIONS > condition->limit;
    scheduler_set_promptness(thread->tid, !condition->is_set ? PROMPTNESS_LOOSE
                                          : is_near          ? PROMPTNESS_EXACT
                                                             : PROMPTNESS_CLOSE);
    if (!condition->is_set)
        return;
    if (running.clock > condition->limit)
        fire(STOP_INSTRUCTIONS, "more than %'llu instructions have run", (ULong)condition->limit);
    scheduler_limit_slice(
        thread->tid,
        condition->is_set ? (condition->limit - running.clock) / INSTRUCTIONS_PER_CHECK + 1 : 0);
}

static uint8_t role_of(const struct function *function)
{
    const struct condition *condition = &stops.conditions[STOP_CALL];
    return condition->is_set && function_name_matches(function, condition->name);
}

static void entered(const struct function *function, uint8_t role, const struct call_values *values)
{
    (void)role, (void)values;
    char *name = function_name_new(function);
    fire(STOP_CALL, "%s was called", name);
    platform_free(name);
    routes_reassign_roles();
}

struct return_note {
    uint64_t serial;
    const struct function *function;
    const struct stack *stack;
    uint64_t entry_clock;
};

static void returned(const struct watch *watch, const UWord *result)
{
    const struct return_note *note = (const void *)watch->note;
    if (!stops.conditions[STOP_RETURN].is_set || note->serial != stops.return_serial)
        return;
    char *name = function_name_new(note->function);
    fire(STOP_RETURN, "%s %s, and the call cost %'llu instructions", name,
         result ? "returned" : "was left",
         (ULong)(running_clock_of(note->stack) - note->entry_clock));
    platform_free(name);
}

bool stops_set_return(void)
{
    struct stack *stack = running.stack;
    if (!stack || !stack_depth(stack))
        return false;
    stops.conditions[STOP_RETURN].is_set = true;
    marks_begin_call(stack, stack->top, VG_(get_IP)(running.thread->tid));
    *(struct return_note *)stack_watch(stack, stops.slot, returned)->note =
        (struct return_note){ ++stops.return_serial,
                              code_map_function_by_id(cell_function(stack->top->cell)), stack,
                              stack->top->entry_clock };
    return true;
}

static struct condition *set(enum stop_kind kind, const char *label)
{
    struct condition *condition = &stops.conditions[kind];
    condition->is_set = true;
    VG_(snprintf)(condition->label, sizeof condition->label, "%s", label);
    return condition;
}

void stops_set_limit(enum stop_kind kind, uint64_t limit, const char *label)
{
    set(kind, label)->limit = limit;
    if (kind != STOP_HEAP)
        return;
    heap_listener.limit_bytes = limit;
    heap_listen(&heap_listener, true);
}

void stops_set_name(enum stop_kind kind, const char *name, const char *label)
{
    struct condition *condition = set(kind, label);
    if (kind == STOP_EVENT && condition->name)
        wanted_names_withdraw(WANTED_EVENT, condition->name);
    platform_free(condition->name);
    condition->name = VG_(strdup)("stops.name", name);
    if (kind == STOP_EVENT)
        wanted_names_add_kind(WANTED_EVENT, "stop-when event ", name);
    if (kind == STOP_CALL)
        routes_reassign_roles();
}

void stops_clear(enum stop_kind kind)
{
    bool was_set = stops.conditions[kind].is_set;
    stops.conditions[kind].is_set = false;
    if (kind == STOP_HEAP)
        heap_listen(&heap_listener, false);
    if (kind == STOP_EVENT && was_set)
        wanted_names_withdraw(WANTED_EVENT, stops.conditions[kind].name);
    if (kind == STOP_CALL && was_set)
        routes_reassign_roles();
}

const char *stops_label(enum stop_kind kind)
{
    return stops.conditions[kind].is_set ? stops.conditions[kind].label : NULL;
}

void stops_set_handler(void (*stop)(ThreadId tid, const char *reason, const char *label))
{
    stops.stop = stop;
}

/* Unlike --vgdb-error=0, it prints nothing, and makes no traced child or later image wait. */
static const char *set_await_client(const char *value)
{
    return options_parse_switch(value, &stops.awaits_client);
}

static void start(unsigned slot)
{
    stops.awaits_client &= !options.run;
    stops.slot = slot;
    events_listen(on_event);
}

/* They were set for the parent, by a client that is not attached to the child. */
static void forked(void)
{
    for (enum stop_kind kind = 0; kind < N_STOP_KINDS; kind++)
        stops_clear(kind);
}

const struct module stops_module = {
    .options =
        (const struct tool_option[]){
            { "await-client", NULL, NULL, set_await_client },
            { 0 },
        },
    .start = start,
    .role_of = role_of,
    .entered = entered,
    .resuming = resuming,
    .forked = forked,
};
