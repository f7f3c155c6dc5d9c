/* The facts about the memory that a loop reaches through pointers, by index, or in its callees. */
#pragma once

#include "shell/query/loop_inquiry.h"

/* Explains the flows of the C++ iterators that step in each iteration. False if there is none. */
bool loop_memory_find_iterators(struct loop_inquiry *inquiry);
/* For all the carried flows that are not explained. */
void loop_memory_study(struct loop_inquiry *inquiry);
