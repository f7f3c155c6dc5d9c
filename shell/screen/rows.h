/* Paints a sheet as a list or a tree. */
#pragma once

#include "shell/screen/hotspots.h"
#include "shell/screen/viewport.h"

void rows_paint(struct viewport *viewport, const struct area *area);
/* One line, with no indentation, as the area's first row. */
void rows_paint_alone(const struct sheet *sheet, guint index, const struct area *area);
