/* What the lists of allocation sites share: ids, the choice of a SITE, and wrappers to offer. */
#pragma once

#include "shell/query/site_groups.h"
#include "shell/report/totals.h"

/* clang-format off */
#define SITE_COLUMNS \
    { "site_id", "site", COLUMN_TEXT }, { "type", NULL, COLUMN_TEXT }, { "stack", NULL, COLUMN_STACK }
#define SITE_CELLS(report, node) \
    cell_text(stack_site_id((report)->selection.stacks, node)), \
    { .state = CELL_NULL }, \
    cell_stack((report)->selection.stacks, node)
#define NO_SITE_CELLS { .state = CELL_ABSENT }, { .state = CELL_ABSENT }, { .state = CELL_ABSENT }
/* clang-format on */

/* For a sentence. */
#define SITE_TYPE_LINE "[\n  type: {type}]"

#define SITE_HELP \
    "A SITE is an id such as s17, a place in the list, a function in its stack, or FILE:LINE."

/* The sites that the command's argument means; with none, all. */
struct sites_choice {
    struct stack_view *stacks;
    const char *word;
    /* What the word is, if it is an id or a number; else 0. */
    uint32_t node;
    guint64 place;
};

struct sites_choice sites_choose(const struct report *report);
/* `place` is the site's in its list, from 0. */
bool sites_choice_has(const struct sites_choice *choice, uint32_t node, guint place);
/* For a choice that had no site. */
bool sites_fail(const struct sites_choice *choice, GError **error);

/* Fills in the types of a table with SITE_COLUMNS. That takes time, so cut the table first. */
void sites_add_types(const struct report *report, struct table *table);

/* report_rank for such a table, which keeps only the chosen rows and adds their types. */
bool sites_rank(const struct report *report, struct table *table, const char *default_sort,
                guint default_for_people, GError **error);

/* `s17`, or `s17 +4` for the largest of five sites; for the caller to free. */
char *sites_label(const struct report *report, uint32_t node, guint n_sites);

/* Of a group by callers or by owner, where it allocates; for the caller to free. */
char *sites_describe_group(const struct report *report, const struct site_group *group);

/* `wrappers` is from allocation_wrappers_find. */
void sites_offer_wrappers(struct report *report, const GPtrArray *wrappers);
