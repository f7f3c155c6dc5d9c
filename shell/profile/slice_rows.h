/* Between the rows of slices and those of segments. */
#pragma once

#include "core/record/join_rows.h"
#include "shell/profile/profile.h"

/* Whether all its numbers refer to what the profile has. A meter becomes the known one. */
bool slice_rows_check(const struct profile *profile, enum slice_table table, struct slice_row *row);

/* Fills `numbers`, in which the third field of the row with a site's two keys is its number. */
void slice_rows_number_sites(const struct profile *profile, struct joined_rows *numbers);

/* Appends the costs, allocations and events of a slice that starts with an empty heap. */
void slice_rows_append(const struct profile *profile, const struct slice *slice,
                       GArray *rows[N_ROW_TABLES]);
