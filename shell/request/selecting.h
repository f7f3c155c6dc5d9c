/* From a request to the selection that its report is about, and to the functions that it names. */
#pragma once

#include "shell/request/report.h"

/* Selects the request's first range, with its filters and view. It replaces and clears the report's
 * selection, which may be zeroed, and sets the report's profile to the selection's. `function` is
 * an argument that may name one, or NULL. */
bool report_select(struct report *report, bool shows_functions, const char *function,
                   GError **error);
bool report_select_by(struct report *report, const struct filter *filter, GError **error);

/* selection_match, with a note if the view hides all that the name means. */
bool *report_match(struct report *report, const char *name, GError **error);

/* A copy of the report that shares its answer, with the same range and filters under the view of
 * `request`. The caller clears its selection, even after a failure. */
bool report_select_anew(struct report *copy, const struct report *report,
                        const struct request *request, bool shows_functions, GError **error);
