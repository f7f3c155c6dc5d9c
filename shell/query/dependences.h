/* The data dependences of a selection: between the lines of a function, and between events. */
#pragma once

#include "shell/base/arrays.h"
#include "shell/profile/source.h"
#include "shell/query/selection.h"

/* One thing that a dependence flows through. */
struct channel {
    /* Interned: as a sentence would name it. */
    const char *name;
    /* It differs between two variables of one name. */
    uint32_t identity;
    /* For the stack of a block. */
    struct stack_view *stacks;
    /* A row that stands for all of them. */
    const struct flow_row *example;
    /* Those of any of its rows; FLOW_REMOVABLE only if all have it. */
    unsigned flags;
    uint64_t count;
};

struct dependence {
    enum dep_kind kind;
    /* Lines, or event nodes. `from` ran first. */
    int from;
    int to;
    /* Of the later accesses. */
    uint64_t count;
    bool is_carried;
    /* All of it comes from loop counters, or from reusing local variables. */
    bool is_removable;
    /* The same, or from a counter's first value, from parameters, or within one run of a line. */
    bool is_minor;
    /* Of struct channel, the commonest first. One that a loop carries is apart from the rest. */
    GArray *channels;
};

struct dep_figures {
    uint64_t values[N_DEP_FIGURES];
};

struct dep_survey {
    const struct profile *profile;
    struct stack_view *stacks;
    struct own_code *own;
    /* By function: its rows, or NULL. */
    GPtrArray **rows;
    GPtrArray *event_rows;
    /* Those of a merged profile. */
    GPtrArray *verdict_rows;
    /* By `enum dep_subject` and number. */
    struct dep_figures *figures[N_DEP_SUBJECTS];
    /* By function: whether the tool knew its lines. */
    bool *has_lines;
    guint n_threads;
    /* The profile tells the order of calls. */
    bool has_order;
};

extern const char *const dep_kind_names[N_DEP_KINDS];

void dep_survey_init(struct dep_survey *survey, const struct selection *selection);
void dep_survey_clear(struct dep_survey *survey);
typedef struct dep_survey owned_dep_survey;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(owned_dep_survey, dep_survey_clear)

/* Of struct dependence, by their ends and kind. Releases are that a block is freed after its uses.
 */
GArray *dependences_of_function(const struct dep_survey *survey, uint32_t function,
                                bool with_releases);
GArray *dependences_of_events(const struct dep_survey *survey);

static inline const struct dependence *dependence_at(const GArray *dependences, guint index)
{
    return &g_array_index(dependences, struct dependence, index);
}

static inline const struct channel *channel_at(const struct dependence *dependence, guint index)
{
    return &g_array_index(dependence->channels, struct channel, index);
}

static inline bool dependence_matters(const struct dependence *dependence)
{
    return !dependence->is_minor;
}

/* The statement's line in the compiled function; 0 if unknown. */
int dep_statement_line(const struct profile *profile, uint32_t statement);
/* The line that names a loop: that of its `for` or `while`. */
int dep_loop_line(const struct profile *profile, uint32_t loop);
/* `block from f (a.c:3)`, for the caller to free. */
char *dep_block_name(struct stack_view *stacks, uint32_t node);
/* Interned. */
const char *dep_event_node_name(const struct profile *profile, int node);
