/* The shell's signals, as descriptors that a poll can wait on. */
#pragma once

#include <stdbool.h>

void signals_start(void);
/* In a child that is about to exec, as a GSpawnChildSetupFunc. */
void signals_restore(void *unused);

enum signal_kind {
    SIGNAL_INTERRUPT,
    /* A child has ended, or the terminal was resized. */
    SIGNAL_WAKEUP,
};

/* Readable after such a signal, until that is taken. */
int signals_fd(enum signal_kind kind);
bool signals_take(enum signal_kind kind);
/* As Ctrl-C would, from any thread. */
void signals_interrupt(void);

/* For whoever has changed the terminal's modes. While this is on, Ctrl-Z only causes a wakeup. */
void signals_defer_suspension(bool is_on);
/* Whether the terminal is about to be given up or has come back, so that its modes need restoring.
 * Then signals_suspend stops the process if Ctrl-Z asked for that, and the modes can be set again.
 */
bool signals_terminal_is_due(void);
void signals_suspend(void);
