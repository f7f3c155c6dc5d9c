#include "tools/events/events.h"

#include "core/base/array.h"
#include "core/calls/routes.h"
#include "core/calls/running.h"
#include "core/code/function_name.h"
#include "core/code/wanted_names.h"
#include "core/record/tally.h"
#include "tools/events/cost_log.h"
#include "tools/events/labelled_events.h"
#include "tools/events/slowest.h"

enum {
    /* Of a thread or of the process: a program may begin events and never end them. */
    MAX_OPEN_EVENTS = 100000
};

struct rule {
    const char *glob;
    struct label_source label;
    bool is_on;
};

/* What a function's calls are. */
struct choice {
    /* NULL if they have labels. */
    const struct event *event;
    struct label_source label;
    /* Without a label. */
    char *name;
};

/* An occurrence on a list of open ones. Each knows the next one down whose event is not further
 * down again, so that the set of open events takes no longer to list than it is large. */
struct open_event {
    struct occurrence occurrence;
    bool is_outermost;
    /* Counted from 1. */
    uint32_t outer_distinct;
};

struct open_events {
    struct open_event *items;
    size_t n_items;
    size_t capacity;
};

struct call_note {
    struct open_event open;
    const struct stack *stack;
    uint32_t function;
    bool is_of_copy;
};
_Static_assert(sizeof(struct call_note) <= WATCH_NOTE_BYTES, "a call must fit in a watch");

static struct {
    unsigned slot;
    struct rule *rules;
    size_t n_rules;
    size_t rules_capacity;
    /* By function number. */
    struct choice *of_function;
    size_t functions_capacity;
    struct open_events of_process;
    void (*listener)(const char *name);
} events;

/* The open events of one list, whether that is an array or a stack's watches. */
struct open_list {
    const char *first;
    size_t stride_bytes;
    /* Counted from 1. */
    uint32_t innermost;
};

static struct open_list list_of_array(const struct open_events *open)
{
    return (struct open_list){ (const char *)open->items, sizeof *open->items,
                               (uint32_t)open->n_items };
}

static struct open_list list_of_stack(const struct stack *stack)
{
    return (struct open_list){ stack->watches ? (const char *)stack->watches->note : NULL,
                               sizeof *stack->watches, stack->innermost_watch[events.slot] };
}

static const struct open_event *open_at(struct open_list list, uint32_t number)
{
    return (const void *)(list.first + (number - 1) * list.stride_bytes);
}

static uint32_t innermost_distinct(struct open_list list)
{
    if (!list.innermost || open_at(list, list.innermost)->is_outermost)
        return list.innermost;
    return open_at(list, list.innermost)->outer_distinct;
}

/* For `event`, as the next on the list. */
static struct open_event link_open(struct open_list list, const struct event *event)
{
    struct open_event open = { { event }, true, innermost_distinct(list) };
    for (uint32_t at = open.outer_distinct; at; at = open_at(list, at)->outer_distinct)
        open.is_outermost &= open_at(list, at)->occurrence.event != event;
    return open;
}

static void add_labels(struct open_list list, struct lane_key *key)
{
    for (uint32_t at = innermost_distinct(list); at; at = open_at(list, at)->outer_distinct) {
        if (!lane_key_add_label(key, open_at(list, at)->occurrence.event->id))
            return;
        slowest_follow(&open_at(list, at)->occurrence);
    }
}

static void choose_lane(const struct thread *thread, struct lane_key *key)
{
    slowest_choose_lane();
    add_labels(list_of_array(&events.of_process), key);
    if (thread->attached[events.slot])
        add_labels(list_of_array(thread->attached[events.slot]), key);
    add_labels(list_of_stack(thread->stack), key);
}

/* The occurrence is on its list already, so that it begins in its own lane. */
static void begin(struct open_event *open, uint32_t thread, uint64_t start)
{
    const struct event *event = open->occurrence.event;
    if (open->is_outermost) {
        open->occurrence.log = cost_log_new();
        running_choose_lane();
    }
    event_log_begin(&open->occurrence, running_cell(), thread, start);
    if (events.listener)
        events.listener(event->name);
}

static void end(struct occurrence *occurrence, uint64_t clock)
{
    slowest_end(occurrence, event_log_cell(occurrence), clock - occurrence->start,
                event_log_end(occurrence, clock));
    occurrence->log = NULL;
}

/* NULL if its calls are no events. */
static const struct rule *choosing_rule(const struct function *function)
{
    for (size_t i = events.n_rules; i-- > 0;)
        if (function_name_matches(function, events.rules[i].glob))
            return events.rules[i].is_on ? &events.rules[i] : NULL;
    return NULL;
}

static uint8_t role_of(const struct function *function)
{
    const struct rule *rule = choosing_rule(function);
    if (!rule)
        return 0;
    size_t n_before = events.functions_capacity;
    events.of_function =
        array_reserve("events.of_function", events.of_function, sizeof(struct choice),
                      &events.functions_capacity, function->id + 1);
    VG_(memset)
    (events.of_function + n_before, 0,
     (events.functions_capacity - n_before) * sizeof(struct choice));
    struct choice *choice = &events.of_function[function->id];
    platform_free(choice->name);
    char *name = function_name_as_asked_new(function, rule->glob);
    *choice =
        (struct choice){ rule->label.kind ? NULL : event_log_intern(name), rule->label, name };
    return choice->event || rule->label.kind;
}

static void call_ended(const struct watch *watch, const UWord *result)
{
    (void)result;
    struct call_note *note = (void *)watch->note;
    end(&note->open.occurrence, running_collected_on(note->stack));
    if (note->open.is_outermost)
        running_choose_lane();
}

static struct call_note *note_at(const struct stack *stack, uint32_t number)
{
    return (void *)stack->watches[number - 1].note;
}

/* After the event of that watch has changed. */
static void link_again_from(const struct stack *stack, uint32_t first)
{
    for (uint32_t done = stack->watches[first - 1].outer;
         done != stack->innermost_watch[events.slot];) {
        struct open_list list = list_of_stack(stack);
        while (stack->watches[list.innermost - 1].outer != done)
            list.innermost = stack->watches[list.innermost - 1].outer;
        struct open_event *open = &note_at(stack, list.innermost)->open;
        uint32_t next = list.innermost;
        list.innermost = done;
        struct occurrence occurrence = open->occurrence;
        *open = link_open(list, occurrence.event);
        open->occurrence = occurrence;
        done = next;
    }
    running_choose_lane();
}

/* A loop of tail calls never pops its frame, so there one occurrence ends where the next begins. */
static struct call_note *take_over_in_frame(const struct event *event, uint32_t function)
{
    const struct stack *stack = running.stack;
    for (uint32_t at = stack->innermost_watch[events.slot];
         at && stack->watches[at - 1].depth == stack_depth(stack);
         at = stack->watches[at - 1].outer) {
        struct call_note *note = note_at(stack, at);
        if (note->open.occurrence.event != event && note->function != function)
            continue;
        end(&note->open.occurrence, running_collected_on(stack));
        if (note->open.occurrence.event != event) {
            note->open.occurrence.event = event;
            link_again_from(stack, at);
        }
        return note;
    }
    return NULL;
}

/* Whether a function that the compiler split has called the rest of itself. */
static bool is_rest_of_open_call(const struct function *function, const struct call_values *values)
{
    const struct stack *stack = running.stack;
    uint32_t at = stack->innermost_watch[events.slot];
    if (!values->copy_entry || !at || note_at(stack, at)->function != function->id ||
        stack->watches[at - 1].depth + 1 < stack_depth(stack) || note_at(stack, at)->is_of_copy)
        return false;
    const struct region *region = code_map_find(values->copy_entry).region;
    return region && region->kind == REGION_PART;
}

static unsigned count_distinct(struct open_list list)
{
    unsigned count = 0;
    for (uint32_t at = innermost_distinct(list); at; at = open_at(list, at)->outer_distinct)
        count++;
    return count;
}

static void entered(const struct function *function, uint8_t role, const struct call_values *values)
{
    (void)role;
    const struct choice *choice = &events.of_function[function->id];
    const struct event *event = choice->event;
    if (!event && is_rest_of_open_call(function, values))
        return;
    if (!event)
        event =
            labelled_events_find(choice->name, call_labels_read(function, choice->label, values),
                                 count_distinct(list_of_stack(running.stack)));
    struct call_note *note = take_over_in_frame(event, function->id);
    if (!note) {
        struct open_event open = link_open(list_of_stack(running.stack), event);
        note = (void *)stack_watch(running.stack, events.slot, call_ended)->note;
        *note = (struct call_note){ open, running.stack, function->id, values->copy_entry != 0 };
    }
    begin(&note->open, running.thread->number, running_collected_on(running.stack));
    if (!choice->event && events.listener)
        events.listener(choice->name);
}

static struct open_events *open_in(enum event_scope scope)
{
    if (scope == SCOPE_PROCESS)
        return &events.of_process;
    void **attached = &running.thread->attached[events.slot];
    if (!*attached)
        *attached = platform_alloc("events.open", sizeof(struct open_events));
    return *attached;
}

static uint64_t clock_of(enum event_scope scope)
{
    return scope == SCOPE_PROCESS ? running_collected() : running_collected_by(running.thread);
}

static struct open_event *push(struct open_events *open, const struct event *event)
{
    struct open_event linked = link_open(list_of_array(open), event);
    open->items = array_reserve("events.open", open->items, sizeof linked, &open->capacity,
                                open->n_items + 1);
    open->items[open->n_items] = linked;
    return &open->items[open->n_items++];
}

bool events_begin(const char *name, enum event_scope scope)
{
    struct open_events *open = open_in(scope);
    if (open->n_items == MAX_OPEN_EVENTS) {
        tally_add(TALLY_DROPPED_EVENTS);
        return false;
    }
    const struct event *event = event_log_intern(name);
    if (event)
        begin(push(open, event), scope == SCOPE_PROCESS ? ALL_THREADS : running.thread->number,
              clock_of(scope));
    return event != NULL;
}

bool events_end(const char *name, enum event_scope scope)
{
    struct open_events *open = open_in(scope);
    const struct event *event = event_log_find(name);
    size_t n_open = open->n_items;
    size_t at = n_open;
    while (at && open->items[at - 1].occurrence.event != event)
        at--;
    if (!at)
        return false;
    end(&open->items[at - 1].occurrence, clock_of(scope));
    /* Events may overlap, so those that began later are linked again. */
    for (open->n_items = at - 1; at < n_open; at++) {
        struct occurrence later = open->items[at].occurrence;
        push(open, later.event)->occurrence = later;
    }
    running_choose_lane();
    return true;
}

static void thread_ended(struct thread *thread)
{
    struct open_events *open = thread->attached[events.slot];
    if (!open)
        return;
    while (open->n_items)
        end(&open->items[--open->n_items].occurrence, running_collected_by(thread));
    platform_free(open->items);
    platform_free(open);
    thread->attached[events.slot] = NULL;
}

static void add_rule(const char *glob, struct label_source label, bool is_on)
{
    events.rules = array_reserve("events.rules", events.rules, sizeof *events.rules,
                                 &events.rules_capacity, events.n_rules + 1);
    events.rules[events.n_rules++] =
        (struct rule){ VG_(strdup)("events.glob", glob), label, is_on };
}

uint32_t events_choose_functions(const char *glob, struct label_source label, bool is_on)
{
    uint32_t n_affected = 0;
    for (uint32_t id = 0; id < code_map_count_functions(); id++) {
        const struct function *function = code_map_function_by_id(id);
        n_affected +=
            (is_on || function->roles[events.slot]) && function_name_matches(function, glob);
    }
    add_rule(glob, label, is_on);
    if (is_on)
        wanted_names_add_kind(WANTED_EVENT_CALLS, "event on ", glob);
    else
        wanted_names_withdraw(WANTED_EVENT_CALLS, glob);
    routes_reassign_roles();
    return n_affected;
}

void events_listen(void (*listener)(const char *name))
{
    events.listener = listener;
}

static const char *set_event(const char *value)
{
    struct label_source label;
    char *glob = call_labels_parse(value, &label);
    if (!glob)
        return EVENTS_CHOICE_FORM;
    add_rule(glob, label, true);
    wanted_names_add_kind(WANTED_EVENT_CALLS, "--event=", glob);
    platform_free(glob);
    return *value ? NULL : "a function's name, or a glob";
}

static void save(struct segment *out)
{
    event_log_save(out);
    slowest_save(out);
}

static void start(unsigned slot)
{
    events.slot = slot;
    event_log_init();
}

const struct module events_analysis = {
    .name = "events",
    .options =
        (const struct tool_option[]){
            { "event", "FUNCTION",
              "every call of it is an event; repeatable, and a glob is allowed; "
              ":text=N or :number=N labels it by argument N, and :text=VARIABLE by a global",
              set_event },
            { 0 },
        },
    .start = start,
    .role_of = role_of,
    .entered = entered,
    .choose_lane = choose_lane,
    .thread_ended = thread_ended,
    .lane_changed = slowest_lane_changed,
    .before_seal = slowest_settle,
    .save = save,
    .slice = event_log_slice,
    .forked = event_log_forked,
};
