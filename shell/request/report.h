/* What every report and export is given, and the tables and notes that it answers with. */
#pragma once

#include "shell/base/json_values.h"
#include "shell/base/text.h"
#include "shell/profile/names.h"
#include "shell/profile/source.h"
#include "shell/query/costs.h"
#include "shell/request/request.h"

struct report {
    const struct profile *profile;
    const struct request *request;
    struct selection selection;
    /* See extras_choose. */
    bool lacks_main_metric;
    /* It compares two ranges or occurrences of its profile. */
    bool has_two_sides;
    /* It has read costs by context or by line. */
    bool shows_costs;
    /* The answer: tables, and what the reader must know about their numbers. */
    GPtrArray *tables;
    GPtrArray *notes;
    /* An export went to the standard output, so the answer must not. */
    bool has_taken_stdout;
    /* If set, it is the whole answer, in a format of the report's own. The report owns it. */
    char *file_text;
    /* The older one, if two profiles or ranges are compared. It shares the answer. */
    struct report *base;
};

/* With an empty answer, and no selection yet. */
void report_init(struct report *report, const struct profile *profile,
                 const struct request *request);
void report_clear(struct report *report);
/* As in struct style. */
guint report_width(const struct report *report);
/* Writes the answer in the request's format. With NULL for `warnings` the report has failed, and
 * people get only the tables that it came to. */
void report_render(const struct report *report, const GPtrArray *warnings, FILE *out,
                   bool use_colour);

void report_note(struct report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* False for a merged profile. */
bool report_require_time(const struct report *report, GError **error);

/* Takes the table, and returns it. */
struct table *report_add(struct report *report, struct table *table);
#define REPORT_TABLE(report, ...) report_add(report, TABLE_NEW(__VA_ARGS__))
/* One value for scripts. */
void report_value(struct report *report, const char *key, enum column_type type, struct cell cell);
/* " (from A to B)" if the range or `last=` moved to slices, else ""; for the caller to free.
 */
char *report_bounds(const struct report *report, const struct selection *selection,
                    const char *range);
/* The range and filters in force, each after a comma; for the caller to free. */
char *report_filters(const struct report *report);
/* A line for people; after a gap if the format starts with a newline. A heading ends with those. */
#define report_paragraph(report, ...) report_add_line(report, false, __VA_ARGS__)
#define report_heading(report, ...) report_add_line(report, true, __VA_ARGS__)
void report_add_line(struct report *report, bool names_filters, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* How many rows to show. A script gets all of them unless it sets a limit. */
guint report_limit(const struct report *report, guint n_rows, guint default_for_people);
/* Sorts by the request's column or metric, or else by the column of that name, and cuts the table
 * at the request's limit. */
void report_rank(const struct report *report, struct table *table, const char *default_sort,
                 guint default_for_people);
