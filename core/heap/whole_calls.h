/* A short cut past allocator_calls.c for the plainest calls, when their end is known already: they
 * need no watch and no request. This is the hook `take_whole_calls`. */
#pragma once

#include "core/module.h"

void whole_calls_init(unsigned slot);

const struct postponed *whole_calls_take(const struct postponed *first,
                                         const struct postponed *end);
