/* Numbers with units, as people type them: `0.2s`, `50M`, `2G`. */
#pragma once

#include "core/base/platform.h"

enum quantity_kind {
    /* K, M, G and T are powers of 1,000. */
    QUANTITY_COUNT,
    /* They are powers of 1,024, and may be followed by B or iB. */
    QUANTITY_BYTES,
    /* ms, s, m or h; seconds if there is no unit. */
    QUANTITY_MICROSECONDS,
};

/* False if the text is anything else, or too large. */
bool quantity_parse(const char *text, enum quantity_kind kind, uint64_t *value);
