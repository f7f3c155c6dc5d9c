#pragma once

#include "shell/request/report.h"

/* The program's resident memory in the range, if that was sampled. `with_sites` adds the sites
 * that have reserved the most. */
void resident_add(struct report *report, bool with_sites);
