/* Words for what a dependence flows through, where no variable names it. */
#pragma once

#include "shell/query/loop_facts.h"
#include "shell/request/dep_sources.h"

/* Interned: `the state of rand`, `block of s->buffer (io.c:12)`, `a value from line 7`. `own_write`
 * is the instruction or call that leads to the write, in the function that is being studied. */
const char *dep_describe_place(struct dep_sources *sources, const struct dep_place *place,
                               const struct code *write, const struct code *own_write);
