/* Keeps the page's sheet current. While nothing runs and no key comes, it also fetches those that
 * are one key away. */
#pragma once

#include "shell/screen/state.h"

void supply_clear(struct supply *supply);

/* Gives the page its sheet, or asks for that. */
void supply_page(struct screen *screen);
/* Asks for whatever else is due. Returns when to call it again at the latest, or 0 for any time. */
gint64 supply_look_ahead(struct screen *screen);
void supply_take_answer(struct screen *screen, const struct errand *errand);
/* Stops the report that is under way. It is tried again only after the second. */
void supply_cancel(struct screen *screen);
void supply_resume(struct supply *supply);
