/* The terminal under ncurses: its modes, its size and its input. Before the process stops, or dies
 * of a crash or of one of the usual signals, the terminal is put back as it was. */
#pragma once

#include "shell/base/error.h"

/* A key is a Unicode character, or one of these. */
enum {
    PRESS_NONE,
    PRESS_TAB = '\t',
    PRESS_ENTER = '\r',
    PRESS_ESCAPE = 033,
    PRESS_BACKSPACE = 0x7f,
    PRESS_UP = 0x110000,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_HOME,
    PRESS_END,
    PRESS_DELETE,
    PRESS_BACK_TAB,
    PRESS_CLICK,
    PRESS_RIGHT_CLICK,
    PRESS_WHEEL_UP,
    PRESS_WHEEL_DOWN,
    /* The size may have changed. */
    PRESS_RESIZE,
    /* The terminal has gone. */
    PRESS_HANGUP,
};

#define PRESS_CONTROL(letter) ((letter)&0x1f)

struct press {
    gunichar key;
    /* Of the mouse. */
    int row;
    int column;
};

/* Whether there is one that can show the view. It changes nothing. */
bool terminal_check(GError **error);
/* Only after that. It may be taken and given back any number of times. */
void terminal_take(void);
void terminal_give_back(void);

/* Returns when there may be a press, when `fd` is readable, or after the time; -1 is forever. */
void terminal_wait(int fd, int timeout_ms);
/* PRESS_NONE if there is no more. Ctrl-Z and Ctrl-L are seen to here. */
struct press terminal_read(void);
/* The next paint draws everything anew, since something else may have written. */
void terminal_distrust(void);
