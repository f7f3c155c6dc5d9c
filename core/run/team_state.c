#include "core/run/team_state.h"

#include "core/arch/call_values.h"
#include "core/base/array.h"
#include "core/calls/meetings.h"
#include "core/calls/routes.h"
#include "core/calls/running.h"

unsigned team_slot;

static struct {
    const struct team_listener *listener;
    /* The latest first. */
    struct team *open;
    UWord n_begun;
} teams;

static const struct team_listener *listener_of(const struct team *team)
{
    return team->attached ? teams.listener : NULL;
}

void presence_spend(struct presence *presence, uint64_t n_instructions)
{
    struct team *team = team_of(presence);
    if (!team || !listener_of(team) || presence->activity.kind == ACTIVITY_NONE)
        return;
    presence->activity.job_instructions += n_instructions;
    team->n_worked += presence->activity.kind == ACTIVITY_WAITING ? 0 : n_instructions;
    teams.listener->spent(presence->seat, &presence->activity, n_instructions);
}

void presence_settle(struct presence *presence)
{
    uint64_t clock = running_clock_of(presence->stack);
    presence_spend(presence, clock - presence->clock);
    presence->clock = clock;
}

/* It is odd, and so not the address of one of the program's barriers. */
static UWord key_of(const struct team *team, unsigned key)
{
    return 2 * (team->number * N_KEYS + key) + 1;
}

void presence_meet(const struct presence *presence, void (*how)(UWord key), unsigned key)
{
    if (team_of(presence) && presence->stack == running.stack)
        how(key_of(team_of(presence), key));
}

struct presence *presence_of_running(void)
{
    struct presence *presence = running.stack->attached[team_slot];
    if (!presence) {
        presence = running.stack->attached[team_slot] =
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

void team_end_phase(struct team *team)
{
    for (uint32_t i = 0; i < team->n_seats; i++)
        if (team->seats[i] && team->seats[i]->presence->seat == team->seats[i])
            presence_settle(team->seats[i]->presence);
    team->phase++;
    team->n_jobs_before_phase = team->n_jobs;
    if (listener_of(team))
        teams.listener->phase_ended(team);
}

static bool is_recursive(const struct team *team)
{
    UWord wanted = team->outer_number;
    for (const struct team *other = team->next_open; other && wanted; other = other->next_open) {
        if (other->number != wanted)
            continue;
        if (other->body == team->body)
            return true;
        wanted = other->outer_number;
    }
    return false;
}

void team_begin(struct presence *presence, const struct function *body, struct team_marks marks)
{
    struct team *team = platform_alloc("teams.team", sizeof *team);
    *team = (struct team){ body,
                           running.stack->top->cell->node,
                           running.lane->id,
                           team_of(presence) != NULL,
                           .next_open = teams.open,
                           .outer_number = team_of(presence) ? team_of(presence)->number : 0,
                           .marks = marks,
                           .number = ++teams.n_begun };
    team->marks.starter = running.thread->tid;
    team->is_recursive = is_recursive(team);
    teams.open = team;
    take_seat(presence, team);
    presence->activity.kind = ACTIVITY_NONE;
    presence_meet(presence, meetings_release, KEY_START);
    if (teams.listener)
        teams.listener->began(team);
}

uint64_t team_end(struct presence *presence)
{
    struct team *team = team_of(presence);
    presence_meet(presence, meetings_acquire, KEY_END);
    presence_meet(presence, meetings_acquire, KEY_EXCHANGE);
    for (unsigned key = 0; key < N_KEYS; key++)
        meetings_forget(key_of(team, key));
    team_end_phase(team);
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

/* The runtimes do not tell a worker's team, and several may run one body at once. */
static uint64_t fit_of(const struct team *team, const struct presence *presence,
                       const struct call_values *values)
{
    const struct team_marks *marks = &team->marks;
    bool has_list = marks->argument_list && marks->argument_list == presence->argument_list;
    if (marks->argument_list && !has_list)
        return 0;
    /* From the surest on. A thread stays with its creator, but for those of libomp's pool. */
    const bool signs[] = {
        true,
        has_list,
        marks->shared && marks->shared == call_argument(values, marks->shared_at),
        marks->starter == (UWord)running.thread->attached[team_slot],
        !team->phase,
    };
    uint64_t fit = 0;
    for (size_t i = 0; i < N_ITEMS(signs); i++)
        fit = 2 * fit + signs[i];
    return fit << 32 | ~team->n_seats;
}

static struct team *find_team(const struct presence *presence, const struct function *body,
                              const struct call_values *values)
{
    struct team *best = NULL;
    uint64_t best_fit = 1;
    for (struct team *team = teams.open; team; team = team->next_open) {
        uint64_t fit =
            team->body == body && team != team_of(presence) ? fit_of(team, presence, values) : 0;
        if (fit >= best_fit) {
            best = team;
            best_fit = fit;
        }
    }
    return best;
}

bool team_join(struct presence *presence, const struct function *body,
               const struct call_values *values)
{
    const struct seat *seat = presence->seat;
    if (seat && !seat->index)
        return !seat->has_entered && seat->team->body == body;
    struct team *team = !seat || seat->has_left ? find_team(presence, body, values) : NULL;
    if (!team)
        return false;
    presence_settle(presence);
    if (seat)
        give_up_seat(presence);
    take_seat(presence, team);
    return true;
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

void team_state_ending(void)
{
    for (struct team *team = teams.open; team; team = team->next_open)
        team_end_phase(team);
}

void team_state_stack_ended(struct stack *stack)
{
    struct presence *presence = stack->attached[team_slot];
    if (!presence)
        return;
    presence_settle(presence);
    while (presence->seat)
        give_up_seat(presence);
    platform_free(presence);
}

void team_state_thread_started(struct thread *thread, const struct thread *parent)
{
    thread->attached[team_slot] = (void *)(UWord)(parent ? parent->tid : 0);
}

void team_state_forked(void)
{
    detach_listener();
}

bool team_state_has_listener(void)
{
    return teams.listener != NULL;
}

void team_state_init(unsigned slot)
{
    team_slot = slot;
}
