/* The line that is typed after `:` or `/`. */
#pragma once

#include "shell/command/complete.h"

struct editor {
    /* ':' or '/'; 0 while nothing is being typed. */
    char prompt;
    GString *text;
    /* In bytes. */
    size_t cursor;
    /* Earlier commands, and how far back the text is from. */
    GPtrArray *history;
    guint n_back;
    /* The first that Up brings, before those; or NULL. */
    char *offered;
    /* The candidates have been asked for. */
    bool is_completing;
};

void editor_init(struct editor *editor);
void editor_clear(struct editor *editor);

void editor_open(struct editor *editor, char prompt);
/* The text stays until it is opened again. */
void editor_close(struct editor *editor, bool is_accepted);
/* Any key but those that end or complete the line. */
void editor_press(struct editor *editor, gunichar key);
/* Adds what all the candidates have in common, if the line still starts as it did. */
void editor_complete(struct editor *editor, const char *start, const struct completion *completion);

/* Returns the cursor's column. */
int editor_paint(const struct editor *editor, int row, int width);
