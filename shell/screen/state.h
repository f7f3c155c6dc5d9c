/* What the terminal's thread holds, for the parts of the view that stand below screen.h. */
#pragma once

#include "shell/screen/desk.h"
#include "shell/screen/editor.h"
#include "shell/screen/page.h"
#include "shell/screen/transcript.h"

/* A list of one filter's values. Each takes effect as soon as it is selected. */
struct menu {
    /* The key that opened it; 0 while it is closed. */
    gunichar key;
    enum choice_kind kind;
    /* It has the choices. */
    struct sheet *sheet;
    guint selected;
    /* The filter's word before, or NULL. */
    char *original;
};

struct search {
    /* It may be empty. */
    GString *pattern;
    /* The line on which typing began. */
    guint origin;
};

/* The sheets of one moment, and the asking for more. */
struct supply {
    /* With their requests; the one that was used last comes first. */
    GQueue answers;
    /* When the errand that is out was sent, or 0. There is only one for a sheet at a time. */
    gint64 asked_us;
    /* It is to replace those that are stale. */
    bool is_asking_anew;
    /* When a running program is next looked at. */
    gint64 due_us;
    /* A command or a stop has made those sheets old. */
    bool is_stale;
    bool is_frozen;
    bool has_cancelled;
    /* Since when the page has been waiting for its sheet, or 0. */
    gint64 awaited_us;
    /* The latest that has choices, or NULL. */
    struct sheet *offers;
};

struct screen {
    struct desk *desk;
    struct standing standing;
    /* The way so far. The last is shown. */
    GPtrArray *pages;
    struct supply supply;
    struct editor editor;
    struct menu menu;
    struct search search;
    struct transcript transcript;
    bool hides_pane;
    /* It stands in place of the hints until the next key; or NULL. */
    char *message;
    enum look message_look;
    /* Keys that wait for the page's sheet, as if they had been typed after it came. */
    GQueue deferred;
    gint64 pressed_us;
    /* The errands that are out, besides one for a sheet; and the marks that a key has set. */
    guint n_orders;
    guint n_marks;
    /* A command has the terminal. */
    bool is_lent;
    bool is_over;
    /* Leaving the view leads there, and not out of livegrind. */
    bool has_prompt;
    /* As last painted. */
    GArray *spots;
    int body_height;
};

static inline struct page *screen_page(const struct screen *screen)
{
    return screen->pages->pdata[screen->pages->len - 1];
}

void screen_say(struct screen *screen, enum look look, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Goes on to a page of that text. */
void screen_show_text(struct screen *screen, const char *title, const char *text);
