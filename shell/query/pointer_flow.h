/* Follows the pointer that a call returns through the caller's machine code, and notes the types
 * that the program gives it. Except on x86-64, it sees only variables in the result's register. */
#pragma once

#include "shell/profile/data_type.h"
#include "shell/profile/profile.h"
#include "shell/query/pointer_holders.h"

enum clue_kind {
    /* A constructor runs on the block. */
    CLUE_CONSTRUCTOR,
    /* A variable, a field or the function's result is a pointer to that type. */
    CLUE_RECEIVER,
    /* So is a field, to a type that may be the link which a list embeds in its items. */
    CLUE_LINK,
    /* So is a parameter, which often knows only the start of an object. */
    CLUE_VIEW,
};

struct type_clue {
    enum clue_kind kind;
    const struct data_type *type;
    /* Where in the block that pointer leads. */
    int64_t offset;
};

struct pointer_flow {
    /* Of struct type_clue. */
    GArray *clues;
    /* The function returns a pointer to that offset of the block. */
    bool is_returned;
    int64_t returned_offset;
    /* It is declared to return a pointer to void. */
    bool returns_void;
    /* It also stores it outside its frame, as an arena does with a chunk. */
    bool is_kept;
};

struct pointer_flows;

/* Valid until the profile changes. */
struct pointer_flows *pointer_flows_new(const struct profile *profile);
void pointer_flows_free(struct pointer_flows *flows);

/* Of the node's call, which returns a pointer to that offset of the block. `flows` keeps it. */
const struct pointer_flow *pointer_flow_of(struct pointer_flows *flows, uint32_t node,
                                           int64_t offset);
