/* What the parts that judge one machine loop share. */
#pragma once

#include "shell/query/loop_scope.h"
#include "shell/query/verdict.h"

/* The graphs of values that have been made for one function and its callees. */
struct value_library {
    struct machine *machine;
    /* By struct machine_graph. */
    GHashTable *graphs;
};

/* One access of a dependence. */
struct flow_end {
    struct code code;
    bool is_write;
    /* In the loop's own function, and not in a call from there. */
    bool is_own;
    /* The statement of that function is in the loop. */
    bool is_inside;
    /* The cell that it names, or NO_VARIABLE. */
    uint32_t variable;
};

struct loop_flow {
    const struct flow_row *row;
    struct flow_end from;
    struct flow_end to;
    bool is_carried;
    /* A fact has it. */
    bool is_explained;
};

struct loop_inquiry {
    const struct profile *profile;
    struct value_library *library;
    struct loop_scope scope;
    /* Of struct loop_flow: those of the function that have an end in the loop. */
    GArray *flows;
    const struct value *counter;
    struct loop_verdict *verdict;
};

const struct value_graph *value_library_get(struct value_library *library,
                                            const struct machine_graph *code);
/* The load or store of an instruction, and its graph; NULL if there is not just one. */
const struct value *value_library_access(struct value_library *library, const struct code *code,
                                         bool is_write, const struct value_graph **graph);

/* `rows` are those of the function, and may be NULL. */
void loop_inquiry_init(struct loop_inquiry *inquiry, struct value_library *library,
                       const struct value_graph *graph, uint32_t header, const GPtrArray *rows,
                       struct loop_verdict *verdict);
void loop_inquiry_clear(struct loop_inquiry *inquiry);
