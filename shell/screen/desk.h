/* What passes between the view's two threads. One has the terminal and answers keys; the other, the
 * clerk, has the session, and may have to wait for the program or for a report. */
#pragma once

#include "shell/command/complete.h"
#include "shell/screen/paint.h"
#include "shell/screen/sheet.h"

enum errand_kind {
    /* `words` is a report, and the answer a sheet. */
    ERRAND_SHEET,
    /* `words` is a command, and the answer text. */
    ERRAND_COMMAND,
    /* The same, for `set` and `unset`; it is not answered. */
    ERRAND_SETTING,
    /* `line` is a command that gets the terminal. */
    ERRAND_FOREGROUND,
    /* `line` is the start of a command. */
    ERRAND_COMPLETION,
    /* The last. */
    ERRAND_LEAVE,
};

typedef struct errand {
    enum errand_kind kind;
    char **words;
    char *line;
    /* For a sheet: the view's own `limit=`, or 0; and whether it is to be of this moment, and not
     * of the same as the last. */
    guint limit;
    bool is_fresh;
    struct size room;

    /* The answers. There may be a problem beside a sheet, which is then of an earlier moment. */
    struct sheet *sheet;
    char *text;
    struct completion completion;
    char *problem;
} owned_errand;

#define ERRAND_NEW(...) errand_new((struct errand){ __VA_ARGS__ })
/* It takes what that points to. */
struct errand *errand_new(struct errand wanted);
void errand_free(struct errand *errand);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_errand, errand_free)

/* How the program stands. The texts are interned. */
struct standing {
    /* As session_state says. */
    const char *state;
    /* Its command line or its file; and NULL, or how collection differs from being simply on. */
    const char *subject;
    const char *collection;
    int pid;
    guint n_others;
    /* Its profile may be growing. */
    bool is_live;
    bool is_connected;
    /* Leaving the view will end it. */
    bool is_ours;
    bool is_over;
};

/* What has come since it was last taken. */
struct news {
    /* The program's output, of which only the end is kept; and what was dropped before that. */
    GString *output;
    uint64_t n_dropped_bytes;
    GPtrArray *notices;
};

/* Errands, and a descriptor that is readable while there may be any. */
struct tray {
    GAsyncQueue *errands;
    int fd;
};

struct desk {
    struct tray to_clerk;
    /* Its descriptor also tells of news, and of a change in the standing. */
    struct tray from_clerk;
    GMutex lock;
    struct standing standing;
    struct news news;
    /* What the clerk is at, if that may be cancelled; else NULL. */
    const struct errand *cancellable;
    bool is_closed;
};

void desk_init(struct desk *desk);
void desk_clear(struct desk *desk);

void tray_put(struct tray *tray, struct errand *errand);
/* NULL if it is empty. */
struct errand *tray_take(struct tray *tray);

/* For the clerk. The second and third are a console's listener, whose context is the desk. */
void desk_set_standing(struct desk *desk, struct standing standing);
void desk_add_output(const char *bytes, size_t size_bytes, void *context);
void desk_add_notice(const char *text, void *context);
/* False if that errand is no longer wanted. */
bool desk_set_cancellable(struct desk *desk, const struct errand *errand);

/* For the other thread. */
struct standing desk_standing(struct desk *desk);
bool desk_has_news(struct desk *desk);
struct news desk_take_news(struct desk *desk);
void news_clear(struct news *news);
/* Stops the report that is under way, if there is one. */
void desk_cancel(struct desk *desk);
/* Cancels any sheet, and has the clerk leave once it has run the other errands. */
void desk_close(struct desk *desk);
