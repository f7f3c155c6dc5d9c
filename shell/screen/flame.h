/* A tree's sheet as a flame graph that hangs from its roots: each context is a box below its
 * caller's, as wide as its share of the cost. */
#pragma once

#include "shell/screen/hotspots.h"
#include "shell/screen/viewport.h"

void flame_paint(struct viewport *viewport, const struct area *area);
/* Down to the costliest callee or up to the caller; or sideways to the next box in the row. */
void flame_move(struct viewport *viewport, int n_down, int n_right, int width);
/* Whether the contexts that the sheet lacks may be wide enough to have a box. */
bool flame_lacks_boxes(const struct sheet *sheet, int width);
