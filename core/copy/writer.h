/* Copies the program's code, a run at a time. */
#pragma once

#include "core/copy/pieces.h"

/* The piece for that address, which is made if need be. NULL if the pieces are spoiled. */
const struct piece *writer_piece(Addr address);
/* The same, with an `entry`. */
const struct piece *writer_callee(Addr address);
/* Aims the jump at the piece for `target`; or where it can, puts that in its place. */
void writer_link(uint8_t *jump_end, Addr target);
