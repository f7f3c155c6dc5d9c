/* What a value is made of, and whether two are the same. */
#pragma once

#include "shell/query/value_graph.h"

/* Sign-extended. */
int64_t value_constant(const struct value *constant);
/* Looks through copies, and through constants that are added, which it adds to `sum`. */
const struct value *value_less_constants(const struct value *value, uint64_t *sum);
/* Looks through copies. */
struct value *value_origin(const struct value *value);
/* Whether it is an address in the frame plus an index. Adds its constant part to `offset`. */
bool value_is_from_frame(const struct value *address, uint64_t *offset);
/* Whether both are loads or stores, of the same bytes. */
bool value_is_same_place(const struct value *a, const struct value *b);
/* Whether both are computed alike from the same values. */
bool value_is_like(const struct value *a, const struct value *b);
