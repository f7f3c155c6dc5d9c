/* What is known of a variable that the iterations of a loop share. */
#pragma once

#include "shell/profile/profile.h"

enum place_kind {
    PLACE_OTHER,
    PLACE_GLOBAL,
    PLACE_HEAP,
    PLACE_FRAME,
    PLACE_REGISTER,
};

struct dep_place {
    enum place_kind kind;
    /* The global, the node of the allocation, the function that owns the frame, or the register's
     * number in DWARF (UINT32_MAX if it has none). */
    uint32_t number;
    /* Of one access: into the global or the block, or below the start of the frame. */
    uint64_t offset;
    /* For a global, 1 if it goes on after the access. */
    uint64_t block_bytes;
    uint32_t size_bytes;
    /* One run of the loop has it at several addresses. */
    bool is_spread;
};

enum loop_role {
    /* It steps, and the loop's exit tests it. */
    ROLE_COUNTER,
    ROLE_LINEAR,
    ROLE_PRIVATE,
    /* Parts of it are written first, and others only read. */
    ROLE_FIRSTPRIVATE,
    ROLE_LASTPRIVATE,
    ROLE_REDUCTION,
    /* No clause removes the rest. This one is only overwritten: WAR or WAW. */
    ROLE_COPY,
    ROLE_CARRIED,
    /* A register that a call may or may not read. */
    ROLE_UNSURE,
};

enum reduction_op {
    REDUCE_NONE,
    REDUCE_SUM,
    REDUCE_PRODUCT,
    REDUCE_AND,
    REDUCE_OR,
    REDUCE_XOR,
    REDUCE_ALL,
    REDUCE_ANY,
    REDUCE_MIN,
    REDUCE_MAX,
    N_REDUCTION_OPS
};

struct loop_fact {
    struct dep_place place;
    enum loop_role role;
    /* Also for ROLE_CARRIED, if it is spread and every access is such an update. */
    enum reduction_op op;
    bool is_floating;
    /* An extreme is found by comparing without a sign. */
    bool is_unsigned;
    /* Some access is in a callee or through a pointer, where a clause may not reach it. */
    bool is_indirect;
    /* For each pass of the machine's loop, as the bytes count; 0 if it is no constant. */
    int64_t step;
    enum dep_kind kind;
    /* The two instructions, in a callee too. A register holds the value just before `to`. */
    struct code from;
    struct code to;
    /* The instructions or calls of the loop's own function that lead to them. */
    struct code own_from;
    struct code own_to;
    /* In passes of the machine's loop; 0 if unknown. */
    uint64_t distance;
    /* Of the later accesses; for a register, of the iterations. */
    uint64_t count;
};

/* Where a row's example was. */
struct dep_place dep_place_of(const struct flow_row *row);
/* A fact whose ends and place are the row's. */
struct loop_fact loop_fact_of_row(const struct profile *profile, const struct flow_row *row,
                                  enum loop_role role);
struct code loop_code_in(const struct profile *profile, uint32_t statement, uint32_t at_bytes);
