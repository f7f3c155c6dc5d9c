/* Prepares a profile for the stretch of time that a request names, and says what that came to. */
#pragma once

#include "shell/request/report.h"

/* Before any selection is made, since it changes the profile's moments and rows in place.
 * `more_clocks` may be NULL. */
bool report_cut_time(struct report *report, const GArray *more_clocks, GError **error);

/* After the report has run: its bounds for scripts, under `key`, and what is estimated in them. */
void report_note_time(struct report *report, const struct selection *selection, const char *range,
                      const char *key);
