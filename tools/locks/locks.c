/* `locks`: who takes each lock, and what runs while it is held. A hold lasts from the return of the
 * function that takes it to the call of the one that releases it, so no waiting is in it. */
#include "core/base/array.h"
#include "core/calls/routes.h"
#include "core/calls/running.h"
#include "core/record/notes.h"
#include "core/run/switches.h"
#include "tools/locks/held_meter.h"
#include "tools/locks/lock_calls.h"
#include "tools/locks/lock_table.h"

enum {
    /* More are taken for locks whose release is not seen. */
    MAX_HOLDS = 4096
};

struct hold {
    struct lock *lock;
    struct lock_use *use;
    const struct lock_call *call;
    /* Of a recursive lock. */
    uint32_t depth;
    bool is_shared;
    /* As running_collected_by counts. */
    uint64_t charged_until;
};

/* What a thread holds, the latest last. */
struct holder {
    struct hold *holds;
    size_t n_holds;
    size_t capacity;
};

struct call_note {
    const struct lock_call *call;
    /* Both NULL if the call's end takes nothing. */
    struct lock *lock;
    struct lock_use *use;
    uint64_t start_collected;
};

static struct {
    unsigned slot;
    bool is_on;
} locks;

#define FOR_EACH_THREAD(each)                                           \
    for (ThreadId each##_id = 1; each##_id < VG_N_THREADS; each##_id++) \
        for (struct thread * (each) = threads_find(each##_id); (each); (each) = NULL)

static struct holder *holder_of(struct thread *thread)
{
    if (RARELY_TRUE(!thread->attached[locks.slot]))
        thread->attached[locks.slot] = platform_alloc("locks.holder", sizeof(struct holder));
    return thread->attached[locks.slot];
}

static void choose_lane(const struct thread *thread, struct lane_key *key)
{
    const struct holder *holder = thread->attached[locks.slot];
    key->is_holding = holder && holder->n_holds;
}

static void charge(const struct thread *thread, struct hold *hold)
{
    uint64_t now = running_collected_by(thread);
    lock_table_add_held(hold->lock, hold->use, now - hold->charged_until, hold->is_shared);
    hold->charged_until = now;
}

static void count(struct lock *lock, struct lock_use *use, enum lock_figure figure)
{
    if (!running.lane->key.is_collecting)
        return;
    use->figures[figure]++;
    use->figures[LOCK_INSTANCES] += !lock->is_counted;
    lock->is_counted = true;
}

static void take(struct lock *lock, struct lock_use *use, const struct lock_call *call)
{
    bool is_shared = call->action == ACTION_TAKE_SHARED;
    struct holder *holder = holder_of(running.thread);
    for (struct hold *hold = holder->holds; hold < holder->holds + holder->n_holds; hold++) {
        if (hold->lock != lock)
            continue;
        if (call->is_rust && !is_shared)
            notes_add("The release of a Rust lock was inlined and not seen, so `held` is too high. "
                      "Build with opt-level=0.");
        hold->depth++;
        return;
    }
    if (holder->n_holds == MAX_HOLDS) {
        notes_add("A thread held more than %d locks at once, and the time of the others is left "
                  "out. If they had been released, name that function with --unlock.",
                  MAX_HOLDS);
        return;
    }
    holder->holds = array_reserve("locks.holds", holder->holds, sizeof *holder->holds,
                                  &holder->capacity, holder->n_holds + 1);
    holder->holds[holder->n_holds++] =
        (struct hold){ lock, use, call, 1, is_shared, running_collected_by(running.thread) };
    if (holder->n_holds == 1)
        running_choose_lane();
}

static void release(struct thread *thread, struct hold *hold)
{
    struct holder *holder = holder_of(thread);
    if (--hold->depth)
        return;
    charge(thread, hold);
    for (holder->n_holds--; hold < holder->holds + holder->n_holds; hold++)
        hold[0] = hold[1];
    if (!holder->n_holds && thread == running.thread)
        running_choose_lane();
}

/* The thread's latest hold of that kind with that subject; or NULL. */
static struct hold *find_hold(struct thread *thread, enum lock_kind kind, UWord subject)
{
    struct holder *holder = holder_of(thread);
    for (size_t i = holder->n_holds; i-- > 0;)
        if (holder->holds[i].lock->kind == kind && holder->holds[i].lock->subject == subject)
            return &holder->holds[i];
    return NULL;
}

/* Whether the call may end that hold, though it was not given the address that began it. */
static bool may_end(const struct lock_call *call, const struct hold *hold)
{
    if (!call->is_rust || !hold->call->is_rust)
        return call->kind == LOCK_OWN;
    return call->action == ACTION_WAIT || hold->is_shared;
}

/* The running thread's hold that `call` ends; or NULL. */
static struct hold *find_ended(const struct lock_call *call, enum lock_kind kind, UWord subject)
{
    struct hold *hold = find_hold(running.thread, kind, subject);
    struct holder *holder = holder_of(running.thread);
    for (size_t i = holder->n_holds; !hold && i-- > 0;)
        if (holder->holds[i].lock->kind == kind && may_end(call, &holder->holds[i]))
            hold = &holder->holds[i];
    return hold;
}

static void on_release(const struct lock_call *call, UWord subject)
{
    struct hold *hold = find_ended(call, call->kind, subject);
    if (hold) {
        release(running.thread, hold);
        return;
    }
    FOR_EACH_THREAD (other) {
        hold = find_hold(other, call->kind, subject);
        if (hold && !hold->is_shared) {
            release(other, hold);
            return;
        }
    }
}

static void call_ended(const struct watch *watch, const UWord *result)
{
    const struct call_note *note = (const void *)watch->note;
    const struct lock_call *call = note->call;
    if (!locks.is_on || !note->lock || !running.thread)
        return;
    uint64_t now = running_collected_by(running.thread);
    note->use->figures[LOCK_INSIDE] +=
        now > note->start_collected ? now - note->start_collected : 0;
    /* A wait has the mutex again even when it is cancelled. */
    if (call->action == ACTION_WAIT) {
        take(note->lock, note->use, call);
    } else if (result && lock_calls_succeeded(call, *result)) {
        count(note->lock, note->use, LOCK_ACQUISITIONS);
        take(note->lock, note->use, call);
    }
}

static void watch_call(struct call_note note)
{
    note.start_collected = running_collected_by(running.thread);
    *(struct call_note *)stack_watch(running.stack, locks.slot, call_ended)->note = note;
}

/* The hold goes on afterwards as that of the call which took the mutex. */
static void on_wait(const struct lock_call *call, UWord mutex)
{
    struct hold *hold = find_ended(call, LOCK_MUTEX, mutex);
    struct call_note note = { call };
    if (hold) {
        note = (struct call_note){ call, hold->lock, hold->use };
        count(hold->lock, hold->use, LOCK_WAITS);
        release(running.thread, hold);
    }
    watch_call(note);
}

static void entered(const struct function *function, uint8_t role, const struct call_values *values)
{
    const struct lock_call *call = lock_calls_in_role(role);
    /* One kind of lock may be made of another. */
    if (stack_innermost_watch(running.stack, locks.slot))
        return;
    UWord subject = lock_calls_subject(call, function, values);
    if (call->action == ACTION_RELEASE) {
        on_release(call, subject);
        if (call->kind != LOCK_MUTEX)
            watch_call((struct call_note){ call });
        return;
    }
    struct lock *lock = lock_table_find(subject, call->kind, function);
    if (!lock)
        return;
    struct lock_use *use = lock_table_use(lock, running_cell());
    if (call->action == ACTION_SIGNAL) {
        count(lock, use, LOCK_SIGNALS);
        watch_call((struct call_note){ call });
    } else if (call->action == ACTION_WAIT) {
        count(lock, use, LOCK_WAITS);
        on_wait(call, call_argument(values, 1));
    } else {
        watch_call((struct call_note){ call, lock, use });
    }
}

static uint8_t role_of(const struct function *function)
{
    return locks.is_on ? lock_calls_role_of(function) : 0;
}

static void charge_thread(struct thread *thread)
{
    struct holder *holder = thread->attached[locks.slot];
    for (size_t i = 0; holder && i < holder->n_holds; i++)
        charge(thread, &holder->holds[i]);
}

static void thread_ended(struct thread *thread)
{
    struct holder *holder = thread->attached[locks.slot];
    if (!holder)
        return;
    charge_thread(thread);
    platform_free(holder->holds);
    platform_free(holder);
    thread->attached[locks.slot] = NULL;
}

static void set_enabled(bool is_on)
{
    locks.is_on = is_on;
    lock_table_is_starved = false;
    lanes_keep_bank_for_holders();
    FOR_EACH_THREAD (each)
        thread_ended(each);
    routes_reassign_roles();
    running_choose_lane();
}

static bool is_starved(void)
{
    return lock_table_is_starved;
}

static void save(struct segment *out)
{
    if (locks.is_on)
        FOR_EACH_THREAD (each)
            charge_thread(each);
    lock_table_save(out);
    held_meter_save(out);
}

static void start(unsigned slot)
{
    locks.slot = slot;
    lock_calls_check_own();
    switched_on[slot] |= lock_calls_has_own();
}

const struct module locks_analysis = {
    .name = "locks",
    .options =
        (const struct tool_option[]){
            { "lock", "FUNCTION", "it takes the lock that is its first argument; repeatable",
              lock_calls_add_lock },
            { "unlock", "FUNCTION", "it releases such a lock; repeatable", lock_calls_add_unlock },
            { 0 },
        },
    .start = start,
    .set_enabled = set_enabled,
    .is_starved = is_starved,
    .role_of = role_of,
    .entered = entered,
    .choose_lane = choose_lane,
    .thread_ended = thread_ended,
    .before_seal = held_meter_before_seal,
    .save = save,
    .slice_details = held_meter_slice,
};
