/* Counts the accesses that copied code has logged. */
#pragma once

#include "core/module.h"

/* The hook `see_accesses`. */
void logged_init(void);
void logged_count(const struct logged_access *first);
