/* Where the keys that are likeliest to come next would lead. */
#pragma once

#include "shell/screen/state.h"

/* The page after the key of that rank, for the caller to free; NULL past the last. The screen's
 * page must have its sheet. */
struct page *forecast_page(const struct screen *screen, guint rank);
