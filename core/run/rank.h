/* The process's rank in a job, as its launcher has put it in the environment. */
#pragma once

#include "core/record/segment.h"

/* For the first segment of a profile. */
void rank_describe(struct segment *out);
