/* OpenMP's teams, followed through the entry points of libgomp and libomp while anybody listens or
 * wants meetings. It tells meetings.h where their threads synchronise.
 *
 * A team is one run of a parallel region. Its barriers divide it into phases. */
#pragma once

#include "core/calls/stack.h"

/* A thread's place in a team. */
struct seat {
    /* NULL once the team has ended. */
    struct team *team;
    uint32_t index;
    /* The thread's own, in the team around this one. */
    struct seat *outer;
    struct presence *presence;
    bool has_entered;
    bool has_left;
    /* The phase in which it last came to a barrier. */
    uint64_t phase;
};

/* What tells a team from others that run the same body. Each is 0 if unknown. */
struct team_marks {
    /* The first of the shared variables, and which of the body's arguments that is. */
    UWord shared;
    unsigned shared_at;
    UWord argument_list;
    ThreadId starter;
};

struct team {
    const struct function *body;
    /* The context and lane of the call that started it. */
    uint32_t node;
    uint32_t lane;
    bool is_nested;
    /* It is nested in a run of the same region. */
    bool is_recursive;
    /* By seat; the starter has the first. A seat is NULL once its thread has gone. */
    struct seat **seats;
    uint32_t *thread_numbers;
    uint32_t n_seats;
    /* What the listener has allocated for it, as one block; it is freed with the team. */
    void *attached;

    struct team *next_open;
    UWord number;
    UWord outer_number;
    struct team_marks marks;
    uint64_t phase;
    uint64_t n_jobs;
    uint64_t n_jobs_before_phase;
    uint64_t n_worked;
    size_t seats_capacity;
    size_t numbers_capacity;
};

enum activity_kind {
    /* The starter is in the runtime, before the body. */
    ACTIVITY_NONE,
    ACTIVITY_WAITING,
    /* On what is this thread's under any schedule. */
    ACTIVITY_OWN_WORK,
    /* On what any thread might have had: a chunk of a dynamic loop, a section, a task. */
    ACTIVITY_JOB,
};

struct activity {
    enum activity_kind kind;
    /* A job's number in its team, in the order of handing out; and its instructions so far. */
    uint64_t job;
    uint64_t job_instructions;
};

struct team_listener {
    void (*began)(struct team *team);
    /* An inner team's work is also that of its starter in the team around. */
    void (*spent)(const struct seat *seat, const struct activity *activity,
                  uint64_t n_instructions);
    void (*phase_ended)(struct team *team);
    /* After its last phase. */
    void (*ended)(struct team *team);
};

/* NULL ends that. It hears nothing of the teams that are open already, nor does it in a child. */
void teams_listen(const struct team_listener *listener);
