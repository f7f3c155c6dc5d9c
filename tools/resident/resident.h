/* Samples the program's resident memory. That falls only when the program gives memory back, so a
 * peak is sought just before those system calls, and at each seal. */
#pragma once

#include "core/module.h"

extern const struct module resident_analysis;
