/* Which leaks the user has accepted. */
#pragma once

#include "core/base/suppression_file.h"
#include "shell/query/checker_stacks.h"

struct suppression {
    enum suppression_style style;
    /* Interned. The path is empty for livegrind's own. */
    const char *name;
    const char *path;
    unsigned line;
    unsigned kinds;
    /* Private. */
    GArray *steps;
};

struct suppressions {
    const struct profile *profile;
    /* Those about leaks, and how many others there were. */
    GArray *entries;
    guint n_others;
    /* The rest is private. */
    struct checker_stacks *stacks;
    GHashTable *verdicts;
};

/* With those that the run was given. */
struct suppressions *suppressions_new(const struct profile *profile);
void suppressions_free(struct suppressions *set);
typedef struct suppressions owned_suppressions;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_suppressions, suppressions_free)

/* Before any look-up. An error has the line. */
bool suppressions_add_file(struct suppressions *set, const char *path, GError **error);

/* The first entry that matches, or NULL. */
const struct suppression *suppressions_find(struct suppressions *set, const struct leak_row *leak);

/* By those that the run was given. */
bool suppressions_hide(const struct profile *profile, const struct leak_row *leak);

/* The lines of an entry of Memcheck's that matches the leak, from its kind to its last frame; for
 * the caller to free. NULL if the stack is empty. */
char *suppressions_write_body(struct suppressions *set, const struct leak_row *leak,
                              const char *kind, guint max_frames);
