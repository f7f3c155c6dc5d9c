/* `heap by=type` and `diff by=type`. */
#pragma once

#include "shell/query/comparison.h"
#include "shell/query/type_usage.h"
#include "shell/request/report.h"

/* The name of a type, which is null for scripts and blank for people if `type` is NULL. */
struct cell type_tables_cell(const struct data_type *type);
/* The same as the subject of a row, which tells namesakes apart. */
struct cell type_tables_group_cell(const struct type_group *group);

/* Says what can be done about the blocks with no type, if they have much of these bytes. */
void type_tables_note_unknown(struct report *report, int64_t unknown_bytes, int64_t all_bytes);

/* Adds the types whose figures differ. Neither side is a baseline. */
void type_tables_compare(struct report *report, const struct comparison *comparison);
