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
        if (!team_of(presence) || is_in_runtime)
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

const struct module teams_module = {
    .start = team_state_init,
    .role_of = role_of,
    .entered = entered,
    .can_wait = can_wait,
    .thread_started = team_state_thread_started,
    .stack_ended = team_state_stack_ended,
    .ending = team_state_ending,
    .forked = team_state_forked,
};
