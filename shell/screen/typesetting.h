/* Makes a sheet of a report's tables and notes. */
#pragma once

#include "shell/request/report.h"
#include "shell/screen/paint.h"
#include "shell/screen/sheet.h"

/* `words` are those of its command, as they are to be shown. It changes the tables. */
struct sheet *typesetting_make_sheet(struct report *report, const GPtrArray *warnings,
                                     char *const *words, struct size room);
