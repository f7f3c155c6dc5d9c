/* An optimiser can turn `a[i + 1] = a[i] + 1` into a counter, and the run then shows no dependence.
 * So the source of an optimised loop is searched for elements that two iterations may share. */
#pragma once

#include "shell/request/loop_text.h"

/* Whether the element that it assigns to may be one that another iteration uses. */
bool loop_may_overlap(const struct loop_text *text, const struct assignment *assignment);
