/* The facts about a loop's registers, and about the variables that its function names directly. */
#pragma once

#include "shell/query/loop_inquiry.h"

/* Marks the flows that they explain. */
void loop_scalars_study(struct loop_inquiry *inquiry);
