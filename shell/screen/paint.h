/* Text on the screen, in whatever colours and characters the terminal has. All of it is printable
 * UTF-8, and a place is a row with the columns [start, end). */
#pragma once

#include <stdbool.h>

enum look {
    LOOK_PLAIN,
    LOOK_BOLD,
    LOOK_FAINT,
    LOOK_BAR,
    LOOK_KEY,
    LOOK_HEADING,
    LOOK_SORTED,
    LOOK_SELECTED,
    LOOK_MATCH,
    LOOK_HOT,
    LOOK_WARM,
    LOOK_NOTE,
    LOOK_PROBLEM,
    LOOK_RUNNING,
    LOOK_STOPPED,
    LOOK_FLAME,
    N_FLAME_LOOKS = 6,
    N_LOOKS = LOOK_FLAME + N_FLAME_LOOKS
};

struct size {
    int width;
    int height;
};

/* Once the terminal is taken. */
void paint_start(void);
struct size paint_size(void);
bool paint_has_unicode(void);

/* Between these two, a whole screen is painted. A `row` below 0 hides the cursor. */
void paint_begin(void);
void paint_end(int row, int column);

/* Both return the column after the text. The second shows where it has cut it. */
int paint_text(int row, int start, int end, const char *text, enum look look);
int paint_fitted(int row, int start, int end, const char *text, enum look look);
void paint_fill(int row, int start, int end, const char *character, enum look look);
/* Changes only the look. */
void paint_over(int row, int start, int end, enum look look);

/* The text from that column on. */
const char *paint_skip(const char *text, int n_columns);
