/* The open teams, and each stack's part in them. team_calls.c changes them at the runtimes' calls.
 */
#pragma once

#include "core/run/teams.h"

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
    /* That of the last PARALLEL_INVOKE. */
    UWord argument_list;
};

/* That of teams_module. */
extern unsigned team_slot;

static inline struct team *team_of(const struct presence *presence)
{
    return presence && presence->seat ? presence->seat->team : NULL;
}

/* It is made if need be. */
struct presence *presence_of_running(void);
/* Tells the listener of instructions in its present activity; or of all that it has run since. */
void presence_spend(struct presence *presence, uint64_t n_instructions);
void presence_settle(struct presence *presence);
/* Calls a function of meetings.h with one of its team's keys, if it is running and has a team. */
void presence_meet(const struct presence *presence, void (*how)(UWord key), unsigned key);

/* The running stack is the starter. The second returns the team's work. */
void team_begin(struct presence *presence, const struct function *body, struct team_marks marks);
uint64_t team_end(struct presence *presence);
/* At the entry of a body: false if that is no team's which the stack has or can take a seat in. */
bool team_join(struct presence *presence, const struct function *body,
               const struct call_values *values);
void team_end_phase(struct team *team);

bool team_state_has_listener(void);
/* Hooks of the module. The program may end or fork inside a region. */
void team_state_init(unsigned slot);
void team_state_thread_started(struct thread *thread, const struct thread *parent);
void team_state_stack_ended(struct stack *stack);
void team_state_ending(void);
void team_state_forked(void);
