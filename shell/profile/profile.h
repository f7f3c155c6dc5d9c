/* A profile in memory, as the file states it. Every number that refers to another table has been
 * checked, and a node's parent comes before the node. Constant strings are interned. */
#pragma once

#include "core/record/slice.h"
#include "shell/base/error.h"
#include "shell/profile/contention_rows.h"
#include "shell/profile/dep_rows.h"
#include "shell/profile/memory_rows.h"
#include "shell/profile/merged_rows.h"
#include "shell/profile/meter_rows.h"
#include "shell/profile/team_rows.h"

#define NS_PER_S UINT64_C(1000000000)

struct object {
    const char *path;
    const uint8_t *build_id;
    size_t build_id_bytes;
    uint64_t size_bytes;
    uint64_t modified_ns;
    /* Filled in on demand by binaries.h. */
    struct binary *binary;
};

struct function {
    struct code entry;
    /* As in the symbol table; empty if it has none. late_symbols.h may fill in this and the next.
     */
    char *symbol;
    /* Those of the functions that the linker folded into it, and then NULL; or NULL. */
    char **other_symbols;
    /* Its debug information is not read; see skimming.h. */
    bool is_skimmed;
    /* Filled in on demand by names.h. */
    char *name;
};

struct node {
    uint32_t parent;
    uint32_t site;
    uint32_t function;
    /* The function is on the path already, and frames above this one may be left out. */
    bool is_recursive;
};

struct basic_block {
    struct code start;
    const uint8_t *lengths;
    size_t n_instructions;
};

enum {
    MAX_BANK_NUMBER = 1 << 10,
    N_COUNTED_KINDS = 256,
    /* With more, a segment is taken to have none. */
    MAX_SEGMENT_SLICES = 256,
};

struct lane {
    uint32_t thread;
    uint32_t bank;
    /* Its events, in the profile's `labels`. A damaged file may lack their names. */
    uint32_t first_label;
    uint32_t n_labels;
};

struct cost_row {
    uint32_t node;
    uint32_t lane;
    uint64_t self_instructions;
    uint64_t n_calls;
};

struct basic_block_row {
    uint32_t block;
    uint32_t bank;
    uint64_t count;
};

struct holding {
    int64_t bytes;
    int64_t blocks;
};

struct heap_site {
    uint32_t node;
    uint32_t lane;
    /* The node that made the pools which its blocks are in, or 0. */
    uint32_t pool_maker;
};

/* As records have it. */
static inline uint64_t heap_site_lane(const struct heap_site *site)
{
    return site->lane | (uint64_t)site->pool_maker << SITE_POOL_SHIFT;
}

struct heap_row {
    uint32_t site;
    struct holding allocated;
    struct holding live;
    struct holding at_peak;
};

struct curve_point {
    uint64_t clock;
    uint64_t live_bytes;
};

/* An event's occurrences that began in one context and lane. The lengths are of those that ended.
 */
struct event_row {
    uint32_t event;
    uint32_t node;
    uint32_t lane;
    uint64_t n_begun;
    uint64_t n_ended;
    uint64_t sum_instructions;
    uint64_t min_instructions;
    uint64_t max_instructions;
};

/* How many of those had a length in one bucket of core/base/length_buckets.h. */
struct length_row {
    uint32_t event;
    uint32_t node;
    uint32_t lane;
    uint32_t bucket;
    uint64_t count;
};

/* An event's slowest occurrence among those that ended in a segment. */
struct slowest_row {
    uint32_t event;
    uint32_t thread;
    /* Its length is `n_collected`. */
    struct slice costs;
};

struct event_point {
    uint64_t clock;
    uint32_t event;
    uint32_t thread;
    bool is_end;
    uint64_t n_instructions;
};

/* A name that the user gave to an option or a control. Its strings are interned. */
struct wanted_name {
    enum wanted_kind kind;
    /* What stood before it: `--only=`. */
    const char *option;
    const char *glob;
    bool has_matched;
};

/* Set if the profile is of a mere wrapper. Its strings are interned. */
struct mere_wrapper {
    enum wrapped_work work;
    const char *name;
    const char *programs;
};

struct undecoded {
    uint32_t function;
    /* They start with the instruction, and lie in the profile's bytes. */
    const uint8_t *bytes;
    size_t n_bytes;
};

/* What the tool could not measure. */
struct gaps {
    struct mere_wrapper wrapper;
    struct undecoded undecoded[MAX_UNDECODED];
    unsigned n_undecoded;
};

/* Tables that each segment adds rows to, with the getter and the struct of a row. A row of
 * ROWS_LIVE_WASTE holds until a later one has its site and figure. */
#define ROW_TABLES(X)                                            \
    X(ROWS_COSTS, cost_row, cost_row)                            \
    X(ROWS_BASIC_BLOCKS, basic_block_row, basic_block_row)       \
    X(ROWS_HEAP, heap_row, heap_row)                             \
    X(ROWS_CURVE, curve_point, curve_point)                      \
    X(ROWS_EVENTS, event_row, event_row)                         \
    X(ROWS_EVENT_POINTS, event_point, event_point)               \
    X(ROWS_FIGURES, figure_row, figure_row)                      \
    X(ROWS_LIVE_WASTE, live_waste_row, figure_row)               \
    X(ROWS_ACCESSES, access_row, access_row)                     \
    X(ROWS_STACK_DEPTHS, stack_depth_row, stack_depth_row)       \
    X(ROWS_FLOWS, flow_row, flow_row)                            \
    X(ROWS_DEP_FIGURES, dep_figure_row, dep_figure_row)          \
    X(ROWS_DEP_VERDICTS, verdict_row, verdict_row)               \
    X(ROWS_CONTEXT_METERS, context_meter_row, context_meter_row) \
    X(ROWS_SPOT_METERS, spot_meter_row, spot_meter_row)          \
    X(ROWS_MISSES, miss_row, access_row)                         \
    X(ROWS_SHARED, shared_row, shared_row)                       \
    X(ROWS_LOCKS, lock_row, lock_row)                            \
    X(ROWS_JUMPS, jump_row, jump_row)                            \
    X(ROWS_REGIONS, region_row, region_row)                      \
    X(ROWS_RANKS, rank_row, rank_row)                            \
    X(ROWS_PROCESS_WORK, process_work_row, process_work_row)     \
    X(ROWS_BUSIEST, busiest_row, busiest_row)                    \
    X(ROWS_COVERAGE, coverage_row, coverage_row)                 \
    X(ROWS_LENGTHS, length_row, length_row)                      \
    X(ROWS_SLOWEST, slowest_row, slowest_row)                    \
    X(ROWS_SLICES, slice, slice)

#define ROW_TABLE_NAME(table, getter, type) table,
enum row_table {
    ROW_TABLES(ROW_TABLE_NAME) N_ROW_TABLES
};

struct call_bound {
    enum call_bound_kind kind;
    /* At the start: the call's context, what it had run by then, and the address that it had come
     * to or 0. */
    uint32_t node;
    uint32_t lane;
    uint64_t n_earlier;
    uint64_t offset;
    /* What last_call.h has taken from `n_earlier`, and could find only by context. */
    uint64_t n_recovered;
};

/* The start of the run, or the end of a segment. */
struct moment {
    /* NULL unless a mark names it. */
    const char *mark;
    uint64_t clock;
    uint64_t elapsed_us;
    /* The rows that came before it. */
    guint n_rows[N_ROW_TABLES];
    uint64_t tallies[N_TALLY_KINDS];
    /* The peak of the segment that it ends. */
    struct holding peak;
    uint64_t peak_clock;
    /* Estimates of what the allocator needs besides, at that peak and at this moment. */
    uint64_t peak_overhead_bytes;
    uint64_t overhead_bytes;
    /* Instructions so far during which accesses were recorded. */
    uint64_t n_with_accesses;
    struct dep_coverage deps;
    struct call_bound call;
    /* It is the bound of a slice, and was made by cutting.h. */
    bool is_cut;
    /* Its name in rearranged tables, if it has no mark. */
    const char *label;
    /* Since the start, what that had to guess the time of: instructions by context and by line, and
     * rows of other tables. */
    uint64_t n_estimated;
    uint64_t n_estimated_lines;
    uint64_t n_other_estimates;
};

/* All of a profile that is ordered by time. */
struct time_tables {
    GArray *moments;
    GArray *rows[N_ROW_TABLES];
    /* May be NULL. */
    GArray *leaks;
    /* They are the recorded ones, with cuts and no other change. */
    bool is_only_cut;
};

struct profile {
    char *path;
    /* What has been read of the file. */
    struct profile_reader *reader;
    uint32_t pid;
    uint32_t parent_pid;
    uint64_t start_time_s;
    enum process_origin origin;
    const char *cpu;
    /* NULL where the file does not say; and why `auto` had to take it, if so. */
    const char *engine;
    const char *engine_cause;
    /* Ends with NULL. */
    char **command;
    enum process_end end;
    int exit_status;
    const char *exec_path;
    struct gaps gaps;
    /* Why the rest of the file could not be read, or NULL. */
    char *damage;
    /* By kind: whether a record of it had any content. The last stands for all later ones. */
    bool has_record[N_COUNTED_KINDS];

    GArray *objects;
    GArray *functions;
    GArray *call_sites;
    GArray *nodes;
    GArray *basic_blocks;
    GArray *lanes;
    GArray *labels;
    GArray *heap_sites;
    GArray *dep_statements;
    GArray *dep_loops;
    GArray *dep_graphs;
    GArray *dep_sightings;
    GPtrArray *dep_globals;
    GArray *rows[N_ROW_TABLES];
    GArray *moments;
    /* While others stand in their place, the recorded ones; else zeros. */
    struct time_tables set_aside;
    bool is_only_cut;
    GPtrArray *event_names;
    /* The globs of --alloc-fn. */
    GPtrArray *wrappers;
    GArray *wanted_names;
    /* What reports say of those two; filled in on demand by name_notes.h. */
    GPtrArray *name_notes;
    bool has_pages_as_heap;
    /* How much of each block has counts by offset. */
    uint64_t head_bytes;
    struct memory_answers answers;
    /* Of uint32_t, by its number in the file: the known meter, or NO_METER. */
    GArray *meters;
    struct caches caches;
    /* Empty unless it is merged. */
    GArray *processes;
    GArray *spreads;
    /* In the sum of a tree, its first process; owned. */
    struct profile *first;
    /* From the tool or from `merge`. Every report passes them on. */
    GPtrArray *remarks;
    /* Each site's frames; filled in on demand by source.h. */
    GHashTable *site_frames;
    /* What queries keep from one report to the next, for as long as names and lines stay. */
    GData *derived;
    /* Goes up whenever profile_update takes anything in, and with profile_rearrange. */
    uint64_t n_updates;
    /* How far late_symbols.h has come. */
    guint n_looked_up;
    guint n_finds;
    /* In a view, which is a shallow copy with more functions, call sites and nodes: the profile
     * that it extends, and what drops the frames outside code->function, which may be inlined. Else
     * NULL. */
    const struct profile *recorded;
    void (*cut_frames)(const struct profile *view, const struct code *code, GArray *frames);
    /* In a view with `regions=on`; else NULL. */
    const struct regrouped *regrouped;
    /* Thread number to name. */
    GHashTable *thread_names;
    /* The arrays above, to be freed together. */
    GPtrArray *tables;
    GPtrArray *lists;
    /* Not owned. */
    struct binaries *binaries;
};

/* `binaries` may serve many profiles, and must outlive them. */
struct profile *profile_open(const char *path, struct binaries *binaries, GError **error);
struct profile *profile_parse(GBytes *bytes, const char *path, struct binaries *binaries,
                              GError **error);
/* Takes in what is new in the file, which `path` names in messages. `*profile` may be NULL, and may
 * be replaced. Rows and moments move, so nobody else may be using it. */
bool profile_update(struct profile **profile, int fd, const char *path, struct binaries *binaries,
                    GError **error);
/* It uses nothing that a report on the original changes, so one may be running. */
struct profile *profile_copy(const struct profile *original, struct binaries *binaries);
void profile_free(struct profile *profile);

/* An empty one, with no file behind it. */
struct profile *profile_new(const char *path, struct binaries *binaries);
/* Drops all that was made on demand of names and lines. */
void profile_forget_names(struct profile *profile);
/* The rest of profile_free. */
void profile_free_tables(struct profile *profile);

void profile_new_rows(GArray *rows[N_ROW_TABLES]);
/* With the moment of the start alone. */
struct time_tables time_tables_new(void);
/* Of those that are in use. */
struct time_tables time_tables_copy(const struct profile *profile);
void time_tables_clear(struct time_tables *tables);
/* Takes the tables, and puts them in place of the recorded ones; or with NULL, puts those back.
 * profile_update does that too. No selection may be in use. */
void profile_rearrange(const struct profile *profile, struct time_tables *tables);
struct time_tables profile_recorded_time(const struct profile *profile);

static inline bool profile_is_rearranged(const struct profile *profile)
{
    return profile->set_aside.moments != NULL;
}

typedef struct profile owned_profile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_profile, profile_free)

#define PROFILE_GETTER(name, type, table)                                           \
    static inline type *profile_##name(const struct profile *profile, size_t index) \
    {                                                                               \
        return &g_array_index(profile->table, type, index);                         \
    }
/* NOLINTBEGIN(bugprone-macro-parentheses) */
PROFILE_GETTER(object, const struct object, objects)
PROFILE_GETTER(call_site, const struct code, call_sites)
PROFILE_GETTER(node, const struct node, nodes)
PROFILE_GETTER(basic_block, const struct basic_block, basic_blocks)
PROFILE_GETTER(lane, const struct lane, lanes)
PROFILE_GETTER(heap_site, const struct heap_site, heap_sites)
PROFILE_GETTER(wanted_name, const struct wanted_name, wanted_names)
PROFILE_GETTER(process, const struct process_row, processes)
PROFILE_GETTER(spread, const struct spread_row, spreads)
PROFILE_GETTER(moment, const struct moment, moments)
PROFILE_GETTER(dep_statement, const struct dep_statement, dep_statements)
PROFILE_GETTER(dep_loop, const struct dep_loop, dep_loops)
#define ROW_GETTER(table, getter, type) PROFILE_GETTER(getter, const struct type, rows[table])
ROW_TABLES(ROW_GETTER)
/* NOLINTEND(bugprone-macro-parentheses) */

/* What is filled in on demand must land in the recorded profile. */
static inline struct function *profile_function(const struct profile *profile, size_t index)
{
    if (profile->recorded && index < profile->recorded->functions->len)
        profile = profile->recorded;
    return &g_array_index(profile->functions, struct function, index);
}

static inline guint profile_now(const struct profile *profile)
{
    return profile->moments->len - 1;
}

static inline const struct moment *profile_last_moment(const struct profile *profile)
{
    return profile_moment(profile, profile_now(profile));
}

static inline bool profile_is_merged(const struct profile *profile)
{
    return profile->processes->len != 0;
}

static inline bool profile_has_accesses(const struct profile *profile)
{
    return profile_last_moment(profile)->n_with_accesses != 0;
}

/* Whether the profile describes the known meter, and its analysis was ever on. */
bool profile_has_meter(const struct profile *profile, uint32_t meter);
bool profile_has_analysis(const struct profile *profile, const char *analysis);
/* The instructions between two moments during which the analysis was on. */
uint64_t profile_coverage(const struct profile *profile, const char *analysis, guint from,
                          guint to);
guint dep_records_count_subjects(const struct profile *profile, enum dep_subject subject);

static inline bool profile_has_misses(const struct profile *profile)
{
    return profile_has_accesses(profile) && profile_has_analysis(profile, "cache");
}

/* `table` is ROWS_ACCESSES or ROWS_MISSES. */
static inline const struct access_row *profile_traffic_row(const struct profile *profile,
                                                           enum row_table table, size_t index)
{
    return &g_array_index(profile->rows[table], struct access_row, index);
}

static inline bool profile_has_deps(const struct profile *profile)
{
    return profile_last_moment(profile)->deps.n_switched_on != 0;
}

static inline uint32_t profile_label(const struct profile *profile, const struct lane *lane,
                                     uint32_t index)
{
    return g_array_index(profile->labels, uint32_t, lane->first_label + index);
}

static inline bool function_is_pseudo(uint32_t function)
{
    return function < N_PSEUDO_FUNCTIONS;
}
