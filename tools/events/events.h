/* Events: spans of work that are accounted apart, by giving their costs a lane of their own.
 * A function's event belongs to the stack of the call, a macro's to its thread, and one that was
 * begun by hand to the whole process. */
#pragma once

#include "core/module.h"
#include "tools/events/call_labels.h"

extern const struct module events_analysis;

enum event_scope {
    SCOPE_THREAD,
    SCOPE_PROCESS,
};

/* False past a limit. */
bool events_begin(const char *name, enum event_scope scope);
/* Ends the latest open occurrence of that name; false if there is none. */
bool events_end(const char *name, enum event_scope scope);

#define EVENTS_CHOICE_FORM \
    "FUNCTION, FUNCTION:text=N, FUNCTION:text=VARIABLE or FUNCTION:number=N, with N from 1 to 6"

/* Makes the calls of the functions that fit the glob events, or no longer. Returns how many of
 * the functions that have run so far are affected. */
uint32_t events_choose_functions(const char *glob, struct label_source label, bool is_on);

/* `listener` is told the name of each event that begins, and then that name without its label. */
void events_listen(void (*listener)(const char *name));
