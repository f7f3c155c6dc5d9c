/* Which of a function's calling lines ran after which. */
#pragma once

#include "shell/query/dependences.h"

/* For call_order_joins, and for the caller to free. NULL if the profile does not tell. */
GArray *call_order_of(const struct dep_survey *survey, uint32_t function);
/* Whether one of the lines ran after the other in one call, and in one iteration of any loop that
 * has both. True also if the profile does not tell. */
bool call_order_joins(const GArray *order, int first, int second);
