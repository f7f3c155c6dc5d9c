/* Which figures of a selection rest on the sharing out of OpenMP's workers; see regrouping.h. */
#pragma once

#include "shell/query/selection.h"

/* Adds an enum doubt to those of the selection's functions and frames. */
void doubts_of_regrouping(const struct selection *selection, uint8_t *of_functions,
                          uint8_t *of_frames);
/* Whether its view has any such. */
bool doubts_has_regrouping(const struct selection *selection);
