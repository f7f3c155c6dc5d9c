/* The data of the HTML page, in parts. Each adds its keys; shell/web/data.js lists them.
 * Figures are given for each period, and the page adds up those of the range that is chosen.
 * Each position of the page's switches has a view, which the same queries make as for a report. */
#pragma once

#include "shell/base/arrays.h"
#include "shell/export/html/texts.h"
#include "shell/export/labels.h"
#include "shell/query/comparison.h"
#include "shell/request/metrics.h"

/* What the views share. */
struct page {
    struct report *report;
    GPtrArray *metrics;
    /* The moments that bound each side's periods. With no base, the old side has none. */
    GArray *bounds[N_SIDES];
    /* It stands for another page, with a copy of the profile that is cut at slices. */
    bool is_sliced;
    /* What its views so far have of frames times periods; and whether one had no room. */
    uint64_t n_cells;
    bool lacks_views;
    struct page_texts *texts;
    struct page_files *files;
    json_t *data;
};

struct node_amount {
    uint32_t node;
    uint32_t owner;
    uint64_t amount;
};

/* One metric in one period. */
struct series {
    /* Of struct node_amount, where it is not 0; NULL if the base lacks the metric. */
    GArray *amounts;
    uint64_t *by_lane;
    uint64_t total;
};

struct period {
    enum side side;
    /* It shares the arrays of its side's. */
    struct selection selection;
    /* One for each of the page's metrics. */
    struct series *series;
    json_t *data;
};

struct page_view {
    struct page *page;
    /* Its notes are the view's alone. */
    struct report *report;
    /* With no base, of the selection with itself. The view's functions are its groups. */
    struct comparison comparison;
    /* The new side's, and then the old one's. */
    GArray *periods;
    /* page_add_frames fills these in: the page's frame for each node of a side. */
    uint32_t *frame_of_node[N_SIDES];
    guint n_frames;
    json_t *data;
};

/* NULL for the old side if there is no base. */
static inline struct report *page_side(struct report *report, enum side side)
{
    return side == NEW ? report : report->base;
}

/* The new one first. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration takes none. */
#define FOR_EACH_SIDE(each, report)             \
    for (enum side each = NEW; each != N_SIDES; \
         each = each == NEW && (report)->base ? OLD : N_SIDES)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline uint32_t page_group(const struct page_view *view, enum side side, uint32_t function)
{
    return view->comparison.pairing.group_of[side][function];
}

static inline guint page_count_groups(const struct page_view *view)
{
    return view->comparison.pairing.groups->len;
}

/* Adds a new array to an object, or with NULL for `key` to an array. */
json_t *page_list(json_t *parent, const char *key);
#define PAGE_PUSH(list, ...) json_array_append_new(list, json_pack(__VA_ARGS__))

/* The columns that people see; and those with their rows. The table is freed. */
json_t *page_columns(const struct column *columns);
json_t *page_table(struct page *page, struct table *table);
/* Gives a report's table a section of its own, if it has rows, and frees it. */
void page_add_table(struct page *page, const char *title, struct table *table);

/* The parts of the page. The periods go first. */
void page_add_periods(struct page *page);
void page_add_occurrences(struct page *page);
/* Further periods and views, for ranges that end between marks. */
void page_add_slices(struct page *page);
void page_add_contention(struct page *page);
void page_add_deps(struct page *page);
void page_add_teams(struct page *page);
/* Returns the notes of the view that the page opens with, for the caller to free. */
GPtrArray *page_add_views(struct page *page);

/* A side's bounds and periods. */
json_t *page_side_json(const struct page *page, enum side side);

/* The parts of a view, in this order. */
void page_add_frames(struct page_view *view);
void page_add_functions(struct page_view *view);
void page_add_sites(struct page_view *view);
void page_add_events(struct page_view *view);
/* Those that need a period's costs. `functions` is from page_choose_sources. */
void page_add_doubts(struct page_view *view, struct period *period, const struct costs *costs);
void page_add_lines(struct page_view *view, struct period *period, const struct costs *costs,
                    const bool *functions);
/* For each side, flags the functions whose lines are to be on the page; the caller frees them. */
void page_choose_sources(struct page_view *view, bool *functions[N_SIDES]);

/* The labels that follow the groups. */
enum {
    LABEL_OF_GAPS,
    LABEL_OF_SMALL_CALLS,
};
