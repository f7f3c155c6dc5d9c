/* What only a merged profile holds: its processes, and how their costs differ. */
#pragma once

#include "core/base/cursor.h"
#include "core/format.h"
#include "shell/profile/known_meters.h"

enum process_figure {
    PROCESS_INSTRUCTIONS,
    PROCESS_CALLS,
    PROCESS_ALLOCATED_BYTES,
    PROCESS_ALLOCATIONS,
    PROCESS_PEAK_BYTES,
    PROCESS_LIVE_BYTES,
    N_PROCESS_FIGURES
};

/* Its strings are interned. */
struct process_row {
    /* The profile that it came from. */
    const char *file;
    const char *program;
    /* Quoted as for a shell. */
    const char *command;
    uint32_t pid;
    uint32_t parent_pid;
    enum process_end end;
    int exit_status;
    uint64_t figures[N_PROCESS_FIGURES];
    /* See meter_amounts_new. */
    GArray *meters;
};

void process_row_clear(void *row);

struct extremes {
    uint64_t least;
    uint64_t most;
    /* The first process that has the most. */
    uint32_t busiest;
};

/* One function's instructions, over the processes in which it has any. */
struct spread_row {
    uint32_t function;
    uint32_t n_processes;
    struct extremes self;
    struct extremes inclusive;
};

/* What the merged runs found of one of the function's loops, still encoded and not checked. */
struct verdict_row {
    uint32_t function;
    struct cursor bytes;
};
