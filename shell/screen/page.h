/* One step of the user's way: a command, the filters that it has, and a place in its answer. */
#pragma once

#include "shell/screen/viewport.h"

enum page_kind {
    PAGE_TOP,
    PAGE_TREE,
    PAGE_CALLERS,
    PAGE_FLAME,
    PAGE_SOURCE,
    PAGE_HEAP,
    PAGE_EVENTS,
    PAGE_THREADS,
    PAGE_OUTPUT,
    N_TABS,
    /* Any other report; and text that stays as it is. */
    PAGE_REPORT = N_TABS,
    PAGE_TEXT,
};

struct page {
    enum page_kind kind;
    /* The report and its own words; empty if it shows none. */
    GPtrArray *words;
    /* These three pass on to the next page: the filters, as in settings.h; its range unless those
     * have `last=`, or NULL; and the function that it is about, or NULL. */
    GPtrArray *settings;
    char *range;
    char *subject;
    /* The rows to ask for; 0 if the command takes no limit, or has its own. */
    guint limit;
    /* Another tab replaces it, so that going back skips them. */
    bool came_by_tab;
    /* What a page with no report says in place of its command; or NULL. */
    char *title;
    /* For the output: that of the transcript, when its sheet was made. */
    uint64_t n_changes;
    struct viewport viewport;
};

/* `from` may be NULL, and so may `subject` for that one's. A tab gets its usual words. */
struct page *page_new(enum page_kind kind, const struct page *from, const char *subject);
/* Of a report that was typed. Its filters and its range become the page's. */
struct page *page_of_command(char *const *words, const struct page *from);
/* With the same command and selection, and not the rest of its viewport. */
struct page *page_copy(const struct page *page);
void page_free(struct page *page);

const char *page_tab_name(enum page_kind kind);
bool page_needs_subject(enum page_kind kind);

/* A range, `last=` or NULL. */
const char *page_range(const struct page *page);
void page_set_range(struct page *page, const char *word);

/* A command's words with the page's range and filters, where it takes those; for the caller to
 * free. */
char **page_apply(const struct page *page, char *const *words);
/* Those of its own report, or NULL. */
char **page_command(const struct page *page);
/* Asks for more rows next time, or for all. False if it has them all. */
bool page_grow(struct page *page, bool wants_all);

/* In a list of words, the first KEY=VALUE with that key; or NULL. The second puts `word` in place
 * of all those, or only removes them if that is NULL. */
const char *page_find_option(const GPtrArray *words, const char *key);
void page_set_option(GPtrArray *words, const char *key, const char *word);
