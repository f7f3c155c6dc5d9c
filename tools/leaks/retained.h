/* Finds what keeps each block alive. While it is on, it scans at each mark and at the end. */
#pragma once

#include "core/module.h"

extern const struct module retained_analysis;

/* The answer goes out with the next save. Returns NULL, or why there is none. */
const char *retained_scan(void);
