/* What each entry point of the runtimes means for a team. */
#include "core/run/team_calls.h"

#include "core/arch/call_values.h"
#include "core/base/name_parallel.h"
#include "core/calls/meetings.h"
#include "core/calls/running.h"
#include "core/run/team_code.h"
#include "core/run/team_state.h"

struct call_note {
    struct presence *presence;
    struct activity activity;
    enum parallel_call call;
    bool was_in_runtime;
};

static struct activity new_job(const struct presence *presence)
{
    struct team *team = team_of(presence);
    return (struct activity){ ACTIVITY_JOB, team ? team->n_jobs++ : 0 };
}

static bool is_won(const struct presence *presence, enum parallel_call call, const UWord *result)
{
    bool is_static = (call == PARALLEL_CLAIM_LLVM && presence->has_static_loop) ||
                     (call == PARALLEL_CLAIM_AT_RUNTIME && team_code_is_static_at_runtime(false));
    /* Some return a bool, of which only one byte is defined. */
    return result && (uint8_t)*result && !is_static;
}

static void call_ended(const struct watch *watch, const UWord *result)
{
    const struct call_note *note = (const void *)watch->note;
    struct presence *presence = note->presence;
    presence_settle(presence);
    uint64_t n_inner = 0;
    struct activity next = note->activity;
    switch (note->call) {
    case PARALLEL_FORK_GNU:
    case PARALLEL_FORK_LLVM:
    case PARALLEL_SERIALIZE:
        n_inner = team_end(presence);
        break;
    case PARALLEL_BODY:
        presence->seat->has_left = true;
        presence_meet(presence, meetings_release, KEY_END);
        next.kind = ACTIVITY_WAITING;
        break;
    case PARALLEL_SPAWN_GNU:
        presence_meet(presence, meetings_release, KEY_EXCHANGE);
        break;
    case PARALLEL_BARRIER:
        presence_meet(presence, meetings_leave, KEY_BARRIER);
        presence_meet(presence, meetings_acquire, KEY_EXCHANGE);
        /* The first to leave knows that all have come. */
        if (team_of(presence) && presence->seat->phase == team_of(presence)->phase)
            team_end_phase(team_of(presence));
        next.kind = ACTIVITY_OWN_WORK;
        break;
    case PARALLEL_EXCHANGE:
        presence_meet(presence, meetings_acquire, KEY_EXCHANGE);
        break;
    case PARALLEL_CLAIM:
    case PARALLEL_CLAIM_IN_TURN:
    case PARALLEL_CLAIM_AT_RUNTIME:
    case PARALLEL_CLAIM_LLVM:
        next = is_won(presence, note->call, result) ? new_job(presence)
                                                    : (struct activity){ ACTIVITY_OWN_WORK };
        break;
    default:
        break;
    }
    presence->activity = next;
    presence->is_in_runtime = note->was_in_runtime;
    if (n_inner)
        presence_spend(presence, n_inner);
}

/* `call` says what its end means: PARALLEL_SPAWN_GNU stands for the body of any task. */
static void watch_call(struct presence *presence, enum parallel_call call, bool is_runtime)
{
    presence_settle(presence);
    *(struct call_note *)stack_watch(running.stack, team_slot, call_ended)->note =
        (struct call_note){ presence, presence->activity, call, presence->is_in_runtime };
    presence->is_in_runtime = is_runtime;
}

static void enter_body(const struct function *body, const struct call_values *values)
{
    struct presence *presence = presence_of_running();
    if (presence->is_serializing) {
        presence->is_serializing = false;
        watch_call(presence, PARALLEL_SERIALIZE, true);
        team_begin(presence, body, (struct team_marks){ 0 });
    }
    if (team_join(presence, body, values)) {
        watch_call(presence, PARALLEL_BODY, false);
        presence->seat->has_entered = true;
        presence->activity.kind = ACTIVITY_OWN_WORK;
        presence_meet(presence, meetings_acquire, KEY_START);
    } else if (team_of(presence)) {
        watch_call(presence, PARALLEL_SPAWN_GNU, false);
        presence->activity = new_job(presence);
        presence_meet(presence, meetings_acquire, KEY_SPAWN);
        /* It may depend on tasks that have ended. */
        presence_meet(presence, meetings_acquire, KEY_EXCHANGE);
    }
}

static void enter_fork(enum parallel_call call, const struct call_values *values)
{
    unsigned first = call == PARALLEL_FORK_GNU ? 0 : 2;
    const struct function *body = team_code_add_body(call_argument(values, first), team_slot);
    struct presence *presence = presence_of_running();
    /* One entry point may go through another. */
    if (!body || (presence->seat && !presence->seat->has_entered))
        return;
    presence->is_serializing = false;
    watch_call(presence, call, true);
    bool has_shared = call == PARALLEL_FORK_GNU || (uint32_t)call_argument(values, 1);
    team_begin(presence, body,
               (struct team_marks){ has_shared ? call_argument(values, first + 1) : 0, first });
}

static void enter_invoker(UWord argument_list)
{
    struct presence *presence = presence_of_running();
    presence->argument_list = argument_list;
    if (presence->seat && !presence->seat->has_entered)
        team_of(presence)->marks.argument_list = argument_list;
}

static void enter_runtime(struct presence *presence, enum parallel_call call)
{
    watch_call(presence, call, true);
    /* Any other is a claim, which is part of the job before it. */
    if (parallel_call_waits(call))
        presence->activity.kind = ACTIVITY_WAITING;
    if (call == PARALLEL_EXCHANGE)
        presence_meet(presence, meetings_release, KEY_EXCHANGE);
    if (call != PARALLEL_BARRIER)
        return;
    presence_meet(presence, meetings_arrive, KEY_BARRIER);
    presence->seat->phase = team_of(presence)->phase;
    if (!presence->seat->index)
        team_of(presence)->lane = running.lane->id;
}

static void entered(const struct function *function, uint8_t role, const struct call_values *values)
{
    struct presence *presence = running.stack->attached[team_slot];
    bool is_in_runtime = presence && presence->is_in_runtime;
    switch (role) {
    case PARALLEL_BODY:
        enter_body(function, values);
        return;
    case PARALLEL_FORK_GNU:
    case PARALLEL_FORK_LLVM:
        enter_fork(role, values);
        return;
    case PARALLEL_SERIALIZE:
        presence_of_running()->is_serializing = !is_in_runtime;
        return;
    case PARALLEL_INVOKE:
        enter_invoker(call_argument(values, 4));
        return;
    case PARALLEL_SET_SCHEDULE:
        team_code_set_schedule(call_argument(values, 0));
        return;
    case PARALLEL_PREPARE_TASK:
        team_code_add_body(call_argument(values, 5), team_slot);
        return;
    case PARALLEL_SPAWN_GNU:
        team_code_add_body(call_argument(values, 0), team_slot);
        /* Falls through. */
    case PARALLEL_SPAWN_LLVM:
        presence_meet(presence, meetings_release, KEY_SPAWN);
        return;
    default:
        if (!presence || !team_of(presence) || is_in_runtime)
            return;
        if (role == PARALLEL_BEGIN_LOOP)
            presence->has_static_loop = team_code_is_static(call_argument(values, 2));
        enter_runtime(presence, role);
    }
}

static uint8_t role_of(const struct function *function)
{
    return team_state_has_listener() || meetings_are_wanted() ? team_code_role(function) : 0;
}

/* The others may have to make a function a body before it runs, or need later arguments. */
static bool can_wait(uint8_t role)
{
    return role != PARALLEL_FORK_GNU && role != PARALLEL_FORK_LLVM && role != PARALLEL_SPAWN_GNU &&
           role != PARALLEL_PREPARE_TASK && role != PARALLEL_INVOKE;
}

/* Among so many, jobs this small are joined. That cannot change the balance by much. */
static bool joins_jobs(const struct presence *presence, uint64_t clock)
{
    enum {
        MANY_JOBS = 4096,
        SMALL_JOB_INSTRUCTIONS = 512,
    };
    const struct team *team = presence->seat->team;
    return clock - presence->clock < SMALL_JOB_INSTRUCTIONS &&
           presence->activity.kind == ACTIVITY_JOB &&
           team->n_jobs - team->n_jobs_before_phase > MANY_JOBS;
}

/* PARALLEL_NONE unless it is a lock or a plain claim that concerns no other module. */
static enum parallel_call short_call_of(const struct cell *cell)
{
    const struct function *function = code_map_function_by_id(cell_function(cell));
    enum parallel_call call = function->roles[team_slot];
    bool is_short =
        call == PARALLEL_LOCK || (parallel_call_claims(call) && !parallel_call_waits(call));
    return is_short && function->role_slots == 1U << team_slot ? call : PARALLEL_NONE;
}

/* A loop may claim a chunk or take a lock every few instructions. */
static const struct postponed *take_whole_calls(const struct postponed *first,
                                                const struct postponed *end)
{
    struct presence *presence = running.stack->attached[team_slot];
    if (!team_of(presence) || presence->is_in_runtime)
        return first;
    const struct frame *last_watched = stack_last_watched(running.stack);
    const struct cell *known = NULL;
    enum parallel_call kind = PARALLEL_NONE;
    uint64_t n_waited = 0;
    const struct postponed *call = first;
    for (; call + 1 < end && call->cell && call->frame > last_watched; call += 2) {
        const struct postponed *returned = call + 1;
        kind = call->cell == known ? kind : short_call_of(call->cell);
        known = call->cell;
        if (!kind || returned->cell || returned->frame != call->frame ||
            returned->log != first->log)
            break;
        if (kind == PARALLEL_LOCK) {
            n_waited += returned->clock - call->clock;
            presence->clock += returned->clock - call->clock;
            continue;
        }
        bool has_won = is_won(presence, kind, returned->values);
        if (has_won && joins_jobs(presence, returned->clock))
            continue;
        running.clock = returned->clock + running.stack->clock_offset;
        presence_settle(presence);
        presence->activity = has_won ? new_job(presence) : (struct activity){ ACTIVITY_OWN_WORK };
    }
    struct activity activity = presence->activity;
    presence->activity.kind = ACTIVITY_WAITING;
    presence_spend(presence, n_waited);
    presence->activity = activity;
    return call;
}

const struct module teams_module = {
    .start = team_state_init,
    .role_of = role_of,
    .entered = entered,
    .can_wait = can_wait,
    .take_whole_calls = take_whole_calls,
    .thread_started = team_state_thread_started,
    .stack_ended = team_state_stack_ended,
    .ending = team_state_ending,
    .forked = team_state_forked,
};
