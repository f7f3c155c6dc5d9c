/* The functions that take and release locks: those of the runtimes, and the program's own. */
#pragma once

#include "core/arch/call_values.h"
#include "core/code/code_map.h"

enum lock_action {
    ACTION_TAKE,
    ACTION_TAKE_SHARED,
    ACTION_RELEASE,
    /* On a condition. It releases the mutex that is its second argument, and takes that again. */
    ACTION_WAIT,
    ACTION_SIGNAL,
};

/* How its result tells that it has the lock. */
enum lock_success {
    SUCCEEDS_ALWAYS,
    SUCCEEDS_WITH_ZERO,
    SUCCEEDS_WITH_TRUE,
};

struct lock_call {
    const char *symbol;
    enum lock_kind kind;
    enum lock_action action;
    enum lock_success success;
    /* Counted from 1; 0 if all its calls concern one lock. */
    unsigned argument;
    /* `symbol` is then a glob, for a name that may have `<` in front. */
    bool is_rust;
};

/* As a `struct tool_option` has them. */
const char *lock_calls_add_lock(const char *value);
const char *lock_calls_add_unlock(const char *value);
bool lock_calls_has_own(void);
/* Exits if one of those options lacks the other. */
void lock_calls_check_own(void);

/* 0 for any other function. */
uint8_t lock_calls_role_of(const struct function *function);
const struct lock_call *lock_calls_in_role(uint8_t role);

/* The lock's address. In a function of the program's own it may be a number, or 0 for none. */
UWord lock_calls_subject(const struct lock_call *call, const struct function *function,
                         const struct call_values *values);
bool lock_calls_succeeded(const struct lock_call *call, UWord result);
