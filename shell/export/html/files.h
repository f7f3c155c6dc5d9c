/* The source files of the page, with the text of the lines that it shows. */
#pragma once

#include "shell/query/pairing.h"
#include "shell/request/report.h"

/* They go into `list`. The report, and its base if it has one, say where to find them. */
struct page_files *page_files_new(struct report *report, json_t *list);
void page_files_free(struct page_files *files);

/* Puts the text around a line on the page, and returns the file's place. `path` is interned or
 * NULL. The two sides share a file that has not changed. */
guint page_files_include(struct page_files *files, enum side side, const char *path, int line);

/* Adds the text of a line and its neighbours to an object, under their numbers. */
void page_add_text_near(json_t *lines, const GPtrArray *source, int64_t line);
