/* Named moments. Each seals a segment, so any range between two is a sum of segments. */
#pragma once

#include "core/calls/stack.h"

enum {
    MAX_MARKS = 100000,
    MAX_MARK_BYTES = 200,
    /* Each costs a fork one save. */
    MAX_INHERITED_MARKS = 100,
};

/* NULL, or why a range could not name this mark. */
const char *marks_check_name(const char *name);

/* Returns the mark's name, which gets `#2`, `#3`... if it was taken, and has `_` for whatever
 * marks_check_name refuses. NULL past the limit. `save_error` gets 0 or the errno of the save. */
const char *marks_add(const char *name, int *save_error);

/* The bounds of `last-call`: when `finish` is given for that frame, and when it has ended. `ip` is
 * where the stack's top frame has come to. */
void marks_begin_call(const struct stack *stack, const struct frame *frame, Addr ip);
void marks_end_call(void);

uint32_t marks_count(void);
const char *marks_name(uint32_t number);

/* While this is on, new marks are also those of children that are forked later. */
void marks_make_for_children(bool is_on);
/* In a child, which keeps only those. The second puts the latest at the start of its new file. */
void marks_leave_parent(void);
void marks_seal_inherited(void);
/* Whether it has any that it did not inherit. */
bool marks_has_own(void);
