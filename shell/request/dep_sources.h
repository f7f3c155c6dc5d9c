/* The source around the instructions that dependences join, for one report. */
#pragma once

#include "shell/profile/variables.h"
#include "shell/query/dependences.h"
#include "shell/query/source_loops.h"
#include "shell/request/report.h"

struct dep_sources {
    struct report *report;
    const struct dep_survey *survey;
    /* By interned path. */
    GHashTable *tokens;
};

void dep_sources_init(struct dep_sources *sources, struct report *report,
                      const struct dep_survey *survey);
void dep_sources_clear(struct dep_sources *sources);
typedef struct dep_sources owned_dep_sources;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(owned_dep_sources, dep_sources_clear)

/* As own_code_has, wherever the build has mapped its paths to. */
bool dep_code_is_own(const struct dep_survey *survey, const struct code *code,
                     const struct source_frame *frame);

/* An instruction, as one of the functions that are inlined there sees it. */
struct source_spot {
    struct code code;
    struct source_frame frame;
    /* As a variable's. */
    int inlining;
    bool is_innermost;
    /* It is the user's code. */
    bool is_own;
};

/* The innermost in the user's code, or else the innermost. */
struct source_spot dep_sources_own_spot(const struct dep_sources *sources, const struct code *code);
/* The one that is inlined that deep, or else the innermost. */
struct source_spot dep_sources_spot(const struct dep_sources *sources, const struct code *code,
                                    int inlining);
/* The outermost that is on that line, or else the outermost. */
struct source_spot dep_sources_spot_on(const struct dep_sources *sources, const struct code *code,
                                       const char *file, int line);

/* Those of its file. There are none if that cannot be read, or is not the user's. */
const struct source_tokens *dep_sources_tokens(struct dep_sources *sources,
                                               const struct source_spot *spot);
/* Of struct source_tokens: its file and the user's headers of its unit, each with its macros. */
GPtrArray *dep_sources_unit(struct dep_sources *sources, const struct source_spot *spot);
/* What the name means there. `around` is of variables_around. */
bool dep_sources_look_up(const struct dep_sources *sources, const struct source_spot *spot,
                         const GArray *around, const char *name, struct variable *variable);
