/* What the rows of a report stand for: where Enter leads, and which row is the same one next time.
 * All that the view knows of particular reports' columns is here. */
#pragma once

#include "shell/screen/function_words.h"
#include "shell/screen/sheet.h"

struct reader {
    struct sheet *sheet;
    const struct report *report;
    struct function_words *words;
};

/* A screen folds a tree, where text makes chains, and gives each site of a list one row. */
void meaning_reshape(const struct report *report, struct table *table);
bool meaning_is_tree(const struct table *table);
/* Whether its rows are what the report is for. */
bool meaning_is_main(const struct table *table);

/* Fills in the sheet's last line, which shows that row. */
void meaning_read_row(const struct reader *reader, const struct table *table, guint place);
/* Gives the table's lines, from that one to the last, their heat. */
void meaning_rate_rows(struct sheet *sheet, const struct table *table, guint first);
/* The function in a text with marked names, if any. */
struct referent meaning_of_text(const struct reader *reader, const char *text);
