/* Getting about: within a page, and from one page to another. */
#pragma once

#include "shell/screen/state.h"

/* Each is for the table of keys, and gets the key. All but moves_back need the page's sheet. */
void moves_step(struct screen *screen, gunichar key);
void moves_sideways(struct screen *screen, gunichar key);
void moves_fold(struct screen *screen, gunichar key);
void moves_next_by_cost(struct screen *screen, gunichar key);
void moves_switch_tab(struct screen *screen, gunichar key);
void moves_enter(struct screen *screen, gunichar key);
void moves_back(struct screen *screen, gunichar key);
/* To the same report under the selected function, or without it. */
void moves_narrow(struct screen *screen, gunichar key);
void moves_search_again(struct screen *screen, gunichar key);

/* The function that the selection is about, or else the page; NULL if there is none. */
const char *moves_selected_function(const struct page *page);
