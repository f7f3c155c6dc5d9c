/* Copies the program's code, a run at a time. */
#pragma once

#include "core/copy/pieces.h"

/* The piece for that address, which is made if need be. NULL if the pieces are spoiled. */
const struct piece *writer_piece(Addr address);
/* The same, with an `entry`. */
const struct piece *writer_callee(Addr address);
/* Code that a routine can jump to for that piece. 0 if the pieces are spoiled. */
uint32_t writer_way_in(const struct piece *piece);
