/* --with=regions: how the work of each OpenMP parallel region is spread over its threads. */
#pragma once

#include "core/module.h"

extern const struct module regions_analysis;
