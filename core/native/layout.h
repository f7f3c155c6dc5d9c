/* Where a translation's machine code goes: what usually runs comes first, in one straight line, and
 * what seldom runs is set aside until the end. */
#pragma once

#include "core/native/bytes.h"

void layout_begin(const VexTranslateArgs *request);
/* Valgrind's request for the translation in hand. */
const VexTranslateArgs *layout_request(void);

enum layout_part {
    LAYOUT_USUAL,
    LAYOUT_ASIDE,
};

enum {
    LAYOUT_MAX_PIECE_BYTES = 256
};

/* Where that part goes on, with room for one piece. */
uint8_t *layout_next(enum layout_part part);
void layout_advance(enum layout_part part, uint8_t *end);

/* Says that the code so far never falls through, so that VEX's last exit can be left out. */
void layout_end(void);
bool layout_has_ended(void);

/* The 32 bits before `end` are to hold the distance from there to `target`, in either part. */
void layout_link(uint8_t *end, const uint8_t *target);

/* Of both parts, so far. */
Int layout_size(void);
/* Joins the parts, in the request's buffer. */
void layout_finish(void);
