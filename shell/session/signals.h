/* The shell's signals, as descriptors that a poll can wait on. */
#pragma once

#include <stdbool.h>

void signals_start(void);
/* In a child that is about to exec. */
void signals_restore(void);

/* Readable after Ctrl-C, until that is taken. */
int signals_interrupt_fd(void);
bool signals_take_interrupt(void);

/* Readable after a child has ended or the terminal was resized, until that is taken. */
int signals_wakeup_fd(void);
bool signals_take_wakeup(void);
