/* What each key and click does. One table drives that, and the list that `?` shows. */
#pragma once

#include "shell/screen/state.h"
#include "shell/screen/terminal.h"

/* A key that needs what has not come yet waits for it, and so do those after it. */
void keys_press(struct screen *screen, struct press press);
/* Goes on with those. */
void keys_catch_up(struct screen *screen);

/* The page has waited so long for its sheet that the screen says so, and Ctrl-C cancels it. */
enum {
    PATIENCE_US = 300000
};
