/* Paints the whole screen: the bars above and below, and the page between them. */
#pragma once

#include "shell/screen/state.h"

void panes_paint(struct screen *screen);
