/* Simulates the caches and the branch predictor, with Callgrind's models. */
#pragma once

#include "core/analysis.h"

/* They share their stretches, so list them in this order: a branch joins the stretch before the
 * cache ends that. */
extern const struct analysis branches_analysis;
extern const struct analysis cache_analysis;
