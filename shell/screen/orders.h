/* Commands for the session: those that keys stand for, and those that are typed after `:`. */
#pragma once

#include "shell/request/command.h"
#include "shell/screen/state.h"

/* For the table of keys: a mark, collection, pause or go on, and gdb. */
void orders_control(struct screen *screen, gunichar key);

/* Whether it is a report that can be repeated, and is asked for as tables. */
bool orders_is_page(const struct command *command, char **words);
void orders_run_line(struct screen *screen, const char *line);
/* Any answer but a sheet. */
void orders_take_answer(struct screen *screen, const struct errand *errand);
