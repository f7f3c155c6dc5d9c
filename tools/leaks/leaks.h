/* Sorts the live blocks into reachable and lost ones, by Memcheck's rules. */
#pragma once

#include "core/analysis.h"

extern const struct analysis leaks_analysis;

/* The answers go out with the next save. */
void leaks_scan(void);
void leaks_ask_who(Addr address);
