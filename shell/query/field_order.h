/* A better order for the members of a struct. */
#pragma once

#include "shell/profile/type_members.h"

struct ordered_member {
    struct type_member member;
    uint64_t n_accesses;
    uint64_t n_misses;
    /* The rest is filled in. */
    bool is_hot;
    uint64_t new_offset;
    /* Of a bit-field: the bytes that then hold any of its bits. */
    uint64_t new_bytes;
};

struct field_order {
    uint64_t size_bytes;
    /* From the first byte of the hot members to their last: now, and in the new order. */
    uint64_t hot_span_bytes;
    uint64_t new_hot_span_bytes;
    /* Of the struct with the hot members alone, and with the others alone. */
    uint64_t hot_part_bytes;
    uint64_t cold_part_bytes;
    bool has_changed;
};

/* `members` has a struct ordered_member for each of the type's, and is put in the new order. Bases,
 * the compiler's own members and a flexible array stay where they are. The declared order stays
 * unless another is smaller, or brings the hot members into fewer lines of the cache. */
struct field_order field_order_propose(const struct data_type *type, GArray *members,
                                       uint64_t line_bytes);
