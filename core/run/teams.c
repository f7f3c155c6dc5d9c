#include "core/run/teams.h"

#include "core/arch/call_values.h"
#include "core/base/array.h"
#include "core/base/name_parallel.h"
#include "core/calls/meetings.h"
#include "core/calls/routes.h"
#include "core/calls/running.h"
#include "core/run/team_code.h"

/* A team's occasions for meetings. */
enum {
    KEY_START,
    KEY_END,
    KEY_BARRIER,
    KEY_SPAWN,
    KEY_EXCHANGE,
    N_KEYS
};

/* What a stack does, from the first time that it has a part in a team. */
struct presence {
    struct stack *stack;
    struct seat *seat;
    struct activity activity;
    /* Its instructions are accounted for up to here. */
    uint64_t clock;
    /* The innermost call that we watch is the runtime's, which may go through other entry points.
     */
    bool is_in_runtime;
    bool is_serializing;
    bool has_static_loop;
};

struct call_note {
    struct presence *presence;
    struct activity activity;
    enum parallel_call call;
    bool was_in_runtime;
};

static struct {
    unsigned slot;
    const struct team_listener *listener;
    /* The latest first. */
    struct team *open;
    UWord n_begun;
} teams;

static struct team *team_of(const struct presence *presence)
{
    return presence && presence->seat ? presence->seat->team : NULL;
}

static const struct team_listener *listener_of(const struct team *team)
{
    return team->attached ? teams.listener : NULL;
}

static void spend(struct presence *presence, uint64_t n_instructions)
{
    struct team *team = team_of(presence);
    if (!team || !listener_of(team) || presence->activity.kind == ACTIVITY_NONE)
        return;
    presence->activity.job_instructions += n_instructions;
    team->n_worked += presence->activity.kind == ACTIVITY_WAITING ? 0 : n_instructions;
    teams.listener->spent(presence->seat, &presence->activity, n_instructions);
}

static void settle(struct presence *presence)
{
    uint64_t clock = running_clock_of(presence->stack);
    spend(presence, clock - presence->clock);
    presence->clock = clock;
}

/* It is odd, and so not the address of one of the program's barriers. */
static UWord key_of(const struct team *team, unsigned key)
{
    return 2 * (team->number * N_KEYS + key) + 1;
}

static void meet(const struct presence *presence, void (*how)(UWord key), unsigned key)
{
    if (team_of(presence) && presence->stack == running.stack)
        how(key_of(team_of(presence), key));
}

static struct presence *running_presence(void)
{
    struct presence *presence = running.stack->attached[teams.slot];
    if (!presence) {
        presence = running.stack->attached[teams.slot] =
            platform_alloc("teams.presence", sizeof *presence);
        presence->stack = running.stack;
    }
    return presence;
}

static void take_seat(struct presence *presence, struct team *team)
{
    struct seat *seat = platform_alloc("teams.seat", sizeof *seat);
    *seat = (struct seat){ team, team->n_seats++, presence->seat, presence };
    team->seats = array_reserve("teams.seats", team->seats, sizeof(struct seat *),
                                &team->seats_capacity, team->n_seats);
    team->thread_numbers = array_reserve("teams.numbers", team->thread_numbers, sizeof(uint32_t),
                                         &team->numbers_capacity, team->n_seats);
    team->seats[seat->index] = presence->seat = seat;
    team->thread_numbers[seat->index] = running.thread->number;
}

static void give_up_seat(struct presence *presence)
{
    struct seat *seat = presence->seat;
    if (seat->team)
        seat->team->seats[seat->index] = NULL;
    presence->seat = seat->outer;
    platform_free(seat);
}

static void end_phase(struct team *team)
{
    for (uint32_t i = 0; i < team->n_seats; i++)
        if (team->seats[i] && team->seats[i]->presence->seat == team->seats[i])
            settle(team->seats[i]->presence);
    team->phase++;
    if (listener_of(team))
        teams.listener->phase_ended(team);
}

static void begin_team(struct presence *presence, const struct function *body, UWord argument)
{
    struct team *team = platform_alloc("teams.team", sizeof *team);
    *team = (struct team){ body,
                           running.stack->top->cell->node,
                           running.lane->id,
                           team_of(presence) != NULL,
                           .next_open = teams.open,
                           .argument = argument,
                           .number = ++teams.n_begun };
    teams.open = team;
    take_seat(presence, team);
    presence->activity.kind = ACTIVITY_NONE;
    meet(presence, meetings_release, KEY_START);
    if (teams.listener)
        teams.listener->began(team);
}

/* Returns its work. */
static uint64_t end_team(struct presence *presence)
{
    struct team *team = team_of(presence);
    meet(presence, meetings_acquire, KEY_END);
    meet(presence, meetings_acquire, KEY_EXCHANGE);
    for (unsigned key = 0; key < N_KEYS; key++)
        meetings_forget(key_of(team, key));
    end_phase(team);
    if (listener_of(team))
        teams.listener->ended(team);
    for (uint32_t i = 0; i < team->n_seats; i++)
        if (team->seats[i])
            team->seats[i]->team = NULL;
    give_up_seat(presence);
    struct team **link = &teams.open;
    while (*link != team)
        link = &(*link)->next_open;
    *link = team->next_open;
    uint64_t n_worked = team->n_worked;
    platform_free(team->attached);
    platform_free(team->seats);
    platform_free(team->thread_numbers);
    platform_free(team);
    return n_worked;
}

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
    settle(presence);
    uint64_t n_inner = 0;
    struct activity next = note->activity;
    switch (note->call) {
    case PARALLEL_FORK_GNU:
    case PARALLEL_FORK_LLVM:
    case PARALLEL_SERIALIZE:
        n_inner = end_team(presence);
        break;
    case PARALLEL_BODY:
        presence->seat->has_left = true;
        meet(presence, meetings_release, KEY_END);
        next.kind = ACTIVITY_WAITING;
        break;
    case PARALLEL_SPAWN_GNU:
        meet(presence, meetings_release, KEY_EXCHANGE);
        break;
    case PARALLEL_BARRIER:
        meet(presence, meetings_leave, KEY_BARRIER);
        meet(presence, meetings_acquire, KEY_EXCHANGE);
        /* The first to leave knows that all have come. */
        if (team_of(presence) && presence->seat->phase == team_of(presence)->phase)
            end_phase(team_of(presence));
        next.kind = ACTIVITY_OWN_WORK;
        break;
    case PARALLEL_EXCHANGE:
        meet(presence, meetings_acquire, KEY_EXCHANGE);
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
        spend(presence, n_inner);
}

/* `call` says what its end means: PARALLEL_SPAWN_GNU stands for the body of any task. */
static void watch_call(struct presence *presence, enum parallel_call call, bool is_runtime)
{
    settle(presence);
    *(struct call_note *)stack_watch(running.stack, teams.slot, call_ended)->note =
        (struct call_note){ presence, presence->activity, call, presence->is_in_runtime };
    presence->is_in_runtime = is_runtime;
}

/* Several may run one body at once, mostly with other variables to share. Else the one that has
 * waited longest gets the thread. */
static struct team *find_team(const struct presence *presence, const struct function *body,
                              const struct call_values *values)
{
    struct team *best = NULL;
    uint64_t best_fit = 0;
    for (struct team *team = teams.open; team; team = team->next_open) {
        if (team->body != body || team == team_of(presence))
            continue;
        bool has_argument = team->argument == call_argument(values, 0) ||
                            team->argument == call_argument(values, 2);
        uint64_t fit = (uint64_t)has_argument << 33 | (uint64_t)!team->phase << 32 | ~team->n_seats;
        if (fit >= best_fit) {
            best = team;
            best_fit = fit;
        }
    }
    return best;
}

static bool join_team(struct presence *presence, const struct function *body,
                      const struct call_values *values)
{
    const struct seat *seat = presence->seat;
    if (seat && !seat->index)
        return !seat->has_entered && seat->team->body == body;
    struct team *team = !seat || seat->has_left ? find_team(presence, body, values) : NULL;
    if (!team)
        return false;
    settle(presence);
    if (seat)
        give_up_seat(presence);
    take_seat(presence, team);
    return true;
}

static void enter_body(const struct function *body, const struct call_values *values)
{
    struct presence *presence = running_presence();
    if (presence->is_serializing) {
        presence->is_serializing = false;
        watch_call(presence, PARALLEL_SERIALIZE, true);
        begin_team(presence, body, 0);
    }
    if (join_team(presence, body, values)) {
        watch_call(presence, PARALLEL_BODY, false);
        presence->seat->has_entered = true;
        presence->activity.kind = ACTIVITY_OWN_WORK;
        meet(presence, meetings_acquire, KEY_START);
    } else if (team_of(presence)) {
        watch_call(presence, PARALLEL_SPAWN_GNU, false);
        presence->activity = new_job(presence);
        meet(presence, meetings_acquire, KEY_SPAWN);
        /* It may depend on tasks that have ended. */
        meet(presence, meetings_acquire, KEY_EXCHANGE);
    }
}

static void enter_fork(enum parallel_call call, const struct call_values *values)
{
    unsigned first = call == PARALLEL_FORK_GNU ? 0 : 2;
    const struct function *body = team_code_add_body(call_argument(values, first), teams.slot);
    struct presence *presence = running_presence();
    /* One entry point may go through another. */
    if (!body || (presence->seat && !presence->seat->has_entered))
        return;
    presence->is_serializing = false;
    watch_call(presence, call, true);
    begin_team(presence, body, call_argument(values, first + 1));
}

static void enter_runtime(struct presence *presence, enum parallel_call call)
{
    watch_call(presence, call, true);
    /* Any other is a claim, which is part of the job before it. */
    if (parallel_call_waits(call))
        presence->activity.kind = ACTIVITY_WAITING;
    if (call == PARALLEL_EXCHANGE)
        meet(presence, meetings_release, KEY_EXCHANGE);
    if (call != PARALLEL_BARRIER)
        return;
    meet(presence, meetings_arrive, KEY_BARRIER);
    presence->seat->phase = team_of(presence)->phase;
    if (!presence->seat->index)
        team_of(presence)->lane = running.lane->id;
}

static void entered(const struct function *function, uint8_t role, const struct call_values *values)
{
    struct presence *presence = running.stack->attached[teams.slot];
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
        running_presence()->is_serializing = !is_in_runtime;
        return;
    case PARALLEL_SET_SCHEDULE:
        team_code_set_schedule(call_argument(values, 0));
        return;
    case PARALLEL_PREPARE_TASK:
        team_code_add_body(call_argument(values, 5), teams.slot);
        return;
    case PARALLEL_SPAWN_GNU:
        team_code_add_body(call_argument(values, 0), teams.slot);
        /* Falls through. */
    case PARALLEL_SPAWN_LLVM:
        meet(presence, meetings_release, KEY_SPAWN);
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
    return teams.listener || meetings_are_wanted() ? team_code_role(function) : 0;
}

/* The others may have to make a function a body before it runs. */
static bool can_wait(uint8_t role)
{
    return role != PARALLEL_FORK_GNU && role != PARALLEL_FORK_LLVM && role != PARALLEL_SPAWN_GNU &&
           role != PARALLEL_PREPARE_TASK;
}

static void detach_listener(void)
{
    for (struct team *team = teams.open; team; team = team->next_open) {
        platform_free(team->attached);
        team->attached = NULL;
    }
}

void teams_listen(const struct team_listener *listener)
{
    detach_listener();
    teams.listener = listener;
    routes_reassign_roles();
}

/* The program may exit inside a region. */
static void ending(void)
{
    for (struct team *team = teams.open; team; team = team->next_open)
        end_phase(team);
}

static void stack_ended(struct stack *stack)
{
    struct presence *presence = stack->attached[teams.slot];
    if (!presence)
        return;
    settle(presence);
    while (presence->seat)
        give_up_seat(presence);
    platform_free(presence);
}

static void start(unsigned slot)
{
    teams.slot = slot;
}

const struct module teams_module = {
    .start = start,
    .role_of = role_of,
    .entered = entered,
    .can_wait = can_wait,
    .stack_ended = stack_ended,
    .ending = ending,
    .forked = detach_listener,
};
