/* The keys that change what is counted and how it is shown. A filter changes on every page of the
 * way, so that going back keeps it. */
#pragma once

#include "shell/screen/hotspots.h"
#include "shell/screen/state.h"

/* For the table of keys. */
void filters_open_menu(struct screen *screen, gunichar key);
void filters_toggle(struct screen *screen, gunichar key);
void filters_toggle_slowest(struct screen *screen, gunichar key);
void filters_next_sort(struct screen *screen, gunichar key);
void filters_toggle_instructions(struct screen *screen, gunichar key);

void filters_sort(struct screen *screen, guint index);

/* While the menu is open. A key that is not for it closes it, and gives false. */
bool filters_press_in_menu(struct screen *screen, gunichar key);
void filters_choose(struct screen *screen, guint index);
void filters_close_menu(struct screen *screen);
void filters_paint_menu(const struct screen *screen, const struct area *area);
