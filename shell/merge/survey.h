/* A first look at the profiles to merge: what they share, and what the result must leave out. */
#pragma once

#include "shell/profile/profile.h"

enum {
    /* Each takes a pass over every profile's heap. */
    MAX_MERGED_MARKS = 100
};

struct survey {
    guint n_profiles;
    /* The marks of the result, in order. Interned. */
    GPtrArray *marks;
    guint most_marks;
    /* The first one's. */
    char **command;
    const char *cpu;
    bool has_pages_as_heap;

    /* Interned; NULL unless all of them had the same. */
    const char *engine;
    uint64_t start_time_s;
    uint64_t head_bytes;
    struct caches caches;
    /* Whether any of them has the known meter. */
    bool has_meter[MAX_METERS];
    /* Interned, as are the remarks. */
    GPtrArray *wrappers;
    GArray *wanted_names;
    /* What the merged profile must own up to. */
    GPtrArray *remarks;

    bool has_record[N_COUNTED_KINDS];
    guint n_with_accesses;
    guint n_with_scan;
    guint n_with_other_heap;
    guint n_unfinished;
    /* Of those, the ones that are known to run still. */
    guint n_running;
    guint n_repeated;
    GHashTable *identities;
};

void survey_init(struct survey *survey);
void survey_clear(struct survey *survey);

/* These keep the marks that all profiles have: before each is added, and after the last. */
void survey_narrow_marks(struct survey *survey, const struct profile *profile);
void survey_thin_marks(struct survey *survey);

void survey_add(struct survey *survey, const struct profile *profile);
/* Settles the remarks. */
void survey_finish(struct survey *survey);
void survey_remark(struct survey *survey, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The moment of each of the shared marks in a profile, or 0 for one that it lacks or has out of
 * order; for the caller to free. */
guint *survey_find_marks(const struct survey *survey, const struct profile *profile);
