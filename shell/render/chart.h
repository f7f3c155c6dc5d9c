/* Bytes over time, drawn in text, with marks below. */
#pragma once

#include "shell/render/table.h"

/* Of a SHAPE_CURVE, in a style's sizes; for the caller to free. NULL if it stays at 0, or no time
 * passes. */
char *chart_draw(const struct table *curve, guint width, guint height);
