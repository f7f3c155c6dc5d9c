/* What the reports and exports of dependences share. */
#pragma once

#include "shell/request/loop_advice.h"
#include "shell/request/notes.h"
#include "shell/request/serial_pairs.h"

enum {
    /* Two calls that wait for each other are listed if they would save one part in this many. */
    MIN_PAIR_SHARE = 100
};

/* All that is known of one function. */
struct dep_study {
    uint32_t function;
    /* Interned; NULL if unknown. */
    const char *file;
    int line;
    bool is_optimised;
    struct dep_figures figures;
    GArray *dependences;
    /* Of struct loop_advice, struct call_pair and struct serial_pair. */
    GArray *loops;
    GArray *pairs;
    GArray *serial_pairs;
};

/* Whether dependences were recorded, and the request's filters can be applied to them. */
bool deps_require(const struct report *report, GError **error);
/* dep_survey_init for the report's selection, with notes on what that lacks. */
void deps_survey(struct report *report, struct dep_survey *survey);
/* Of uint32_t: the functions that the word means and that were analysed; NULL if there is none. */
GArray *deps_find(const struct dep_survey *survey, const char *wanted, GError **error);

void dep_study_init(struct dep_study *study, struct dep_sources *sources, const struct costs *costs,
                    uint32_t function);
void dep_study_clear(struct dep_study *study);
/* Of struct dep_study, for those of deps_find, with notes if the figures may mislead. */
GArray *deps_studies(struct report *report, const struct dep_survey *survey, const char *wanted,
                     GError **error);

/* The functions with lines: those that were not optimised first, and by what they could save. */
GArray *deps_rank(const struct dep_survey *survey);
/* Of struct loop_advice, by cost: those of the user's code. */
GArray *deps_all_loops(struct dep_sources *sources, const GArray *ranking);
/* Of struct loop_advice, as a view of `loops`: those that could run in parallel; or else those that
 * could not, by what they would save. */
GArray *deps_choose_loops(const GArray *loops, bool is_serial);
/* Of struct serial_pair: those in the user's code that would save at least that much. */
GArray *deps_serial_pairs(struct dep_sources *sources, const struct costs *costs,
                          const GArray *ranking, uint64_t min_instructions);

/* The serial cost divided by the critical path. */
double deps_parallelism(const struct dep_figures *figures);
