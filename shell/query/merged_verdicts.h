/* The verdicts on loops in a merged profile. Each part is judged on its own, since a verdict rests
 * on the code that ran there, and a loop gets the safest of its parts' verdicts. */
#pragma once

#include "core/record/segment.h"
#include "shell/query/loop_verdicts.h"

/* Of struct loop_verdict: as loop_verdicts_of, but for a merged profile too. */
GArray *merged_verdicts_of(const struct dep_survey *survey, uint32_t function,
                           const GArray *dependences);

/* Whether the profile lacks the code that ran. Then verdicts are guessed from memory alone. */
static inline bool verdicts_are_guesses(const struct profile *profile)
{
    return !profile_is_merged(profile) && !profile->dep_graphs->len;
}

/* An empty one, which clears its items. */
GArray *merged_verdicts_new(void);
/* Joins it with that of the same loop, or else appends a copy. */
void merged_verdicts_add(GArray *verdicts, const struct loop_verdict *part);
/* As a row of RECORD_DEP_VERDICTS. */
void merged_verdict_encode(const struct loop_verdict *verdict, struct encoder *out);
