/* One unit's source files and lines. The lines are decoded when the first is asked for. */
#pragma once

#include "shell/profile/dwarf_sections.h"

struct unit_lines;

/* `unit` is a root entry in `sections`. `program` is as for source_paths_join, and must last. */
struct unit_lines *unit_lines_new(const struct dwarf_sections *sections, Dwarf_Die *unit,
                                  const char *program);
void unit_lines_free(struct unit_lines *lines);

guint unit_lines_count_files(const struct unit_lines *lines);
/* Interned; NULL if there is none with that number. */
const char *unit_lines_file(struct unit_lines *lines, uint64_t number);
/* The file at the address, with its line; NULL if no line has the address. */
const char *unit_lines_find(struct unit_lines *lines, uint64_t address, int *line);
/* Several lines may have one address, and that finds the last. This finds the first that is in
 * [least, most] of an interned file; or 0. */
int unit_lines_find_first(struct unit_lines *lines, uint64_t address, const char *file, int least,
                          int most);
/* The lowest line from `least` on among all the rows in (after, last]; or 0. */
int unit_lines_find_lowest(struct unit_lines *lines, uint64_t after, uint64_t last,
                           const char *file, int least);
