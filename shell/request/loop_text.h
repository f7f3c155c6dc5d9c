/* What the source of a loop says of its variables. The run shows only those that the compiler has
 * kept, but OpenMP shares all that the source declares outside the loop. */
#pragma once

#include "shell/query/source_callees.h"
#include "shell/request/dep_sources.h"

struct loop_text {
    struct dep_sources *sources;
    /* On its first line. */
    struct source_spot home;
    const struct source_tokens *tokens;
    /* Else the source cannot be read, or has no loop there or around there, and the loop's ranges
     * are empty. */
    bool is_found;
    /* Else it is the likeliest of several on the line, or of those around the line. */
    bool is_certain;
    struct source_loop loop;
    /* Of struct assignment: those of the body. */
    GArray *assignments;
    /* From the start of its function to the loop; and the assignments there. */
    struct token_range before;
    GArray *earlier_assignments;
    /* Of struct source_tokens: where callees are looked for. For optimised code that is in headers
     * and macros too. */
    GPtrArray *files;
    /* Of struct source_callee: those of the body. */
    GArray *callees;
    /* The variables around `home`. */
    GArray *around;
};

/* The counter, which may be NULL, tells apart the loops on the line and those around it. So
 * does the `lowest_line` of a verdict. */
void loop_text_init(struct loop_text *text, struct dep_sources *sources,
                    const struct source_spot *home, const char *counter, int lowest_line);
void loop_text_clear(struct loop_text *text);

bool loop_text_has_line(const struct loop_text *text, const struct source_frame *frame);
bool loop_text_mentions(const struct loop_text *text, const char *name);
/* To the whole variable, in its body. */
bool loop_text_assigns(const struct loop_text *text, const char *name);
/* For a loop that has one: whether its body assigns to it. */
bool loop_text_changes_counter(const struct loop_text *text);
/* Whether each iteration has a variable of its own. */
bool loop_text_declares(const struct loop_text *text, const struct variable *variable);
/* The same for the variable that the name means where the loop first has it. */
bool loop_text_declares_name(const struct loop_text *text, const char *name);
/* False for a static variable of its body, and for one that each thread has anyway. */
bool loop_text_may_list(const struct loop_text *text, const char *name);
/* What the name means just before the loop. False also for a member of a class, and for a variable
 * that another file describes. */
bool loop_text_look_up(const struct loop_text *text, const char *name, struct variable *variable);

/* Whether it assigns to the same place in every iteration. */
bool loop_text_is_fixed(const struct loop_text *text, const struct assignment *assignment);
