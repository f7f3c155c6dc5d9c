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

/* Readline is drawing, or has stopped. */
void console_set_prompting(bool is_prompting);
/* While another program or `watch` has the screen, everything is kept for later. */
void console_hold(bool is_held);

/* A line at the bottom that the next one replaces; NULL removes it. Only on a terminal. */
void console_progress(const char *text);

int console_rows(void);
