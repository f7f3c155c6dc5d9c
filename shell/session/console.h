/* The terminal, as the prompt, progress lines, notices and the program's output share it.
 * What arrives while the user types is printed above the line, which is then drawn again. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Notices are the shell's own remarks. In a script they go to stderr. */
void console_start(bool is_interactive);
void console_notice(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A line that is not complete waits for the rest, or for console_flush. */
void console_program_output(const char *bytes, size_t size_bytes);
bool console_has_partial_line(void);
void console_flush(void);

/* While another program or `watch` has the screen, everything is kept for later. */
void console_hold(bool is_held);

struct console_listener {
    void (*take_output)(const char *bytes, size_t size_bytes, void *context);
    void (*take_notice)(const char *text, void *context);
    void *context;
};

/* Until this is called with NULL, the listener gets everything, and nothing is printed. */
void console_divert(const struct console_listener *listener);

/* On a terminal, a line that shows how time passes. `started_us` is on GLib's monotonic clock. */
void console_progress(const char *activity, gint64 started_us);
void console_end_progress(void);

int console_rows(void);
