/* The cache lines that threads share in a selection, and who does what in each. */
#pragma once

#include "shell/query/data_names.h"

enum {
    /* A line that changes hands less often costs a few microseconds in all. */
    MIN_TRANSFERS = 100
};

/* Some bytes of a line that one thread uses. */
struct line_part {
    uint32_t thread;
    struct datum datum;
    uint32_t start_in_line;
    uint32_t size_bytes;
    uint64_t n_reads;
    uint64_t n_writes;
    struct data_name name;
};

struct line_code {
    uint32_t thread;
    bool is_write;
    struct code code;
};

struct shared_line {
    /* It stands for many lines of an array. */
    bool is_folded;
    uint64_t n_transfers;
    uint64_t n_true_transfers;
    guint n_threads;
    /* Of struct line_part, by thread and place; and of struct line_code. */
    GArray *parts;
    GArray *code;
    /* The part with the most writes, which gives the line its name. */
    const struct line_part *main_part;
};

struct shared_lines {
    /* Of struct shared_line, the most transfers first. */
    GArray *lines;
    uint64_t n_transfers;
    uint64_t n_false_transfers;
    /* Those below MIN_TRANSFERS, which are in none of the above. */
    guint n_minor;
};

void shared_lines_init(struct shared_lines *found, const struct selection *selection);
void shared_lines_clear(struct shared_lines *found);
typedef struct shared_lines owned_shared_lines;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(owned_shared_lines, shared_lines_clear)

static inline bool shared_line_is_false(const struct shared_line *line)
{
    return line->n_transfers - line->n_true_transfers > line->n_true_transfers;
}

/* Of struct source_frame: the distinct lines from which the thread uses it, those that write first.
 */
GArray *shared_line_sources(const struct selection *selection, const struct shared_line *line,
                            uint32_t thread);
/* The first few of those as one text; for the caller to free. */
char *shared_line_describe_sources(const GArray *frames);
