/* Each cell's table of the cells that its calls have led to, for routines.S.
 *
 * Those routines neither list a cell as changed nor ask whether its table is current. They come
 * only to cells that have passed through here since contexts_generation last went up. */
#pragma once

#include "core/calls/stack.h"

/* Of which the cells' tables are. */
extern uint8_t callees_generation;

/* Forgets all tables if need be, and the stack's landings. */
void callees_renew(struct stack *stack);
void callees_open(struct cell *cell);

/* Before copied code goes on with that stack. */
static inline void callees_prepare(struct stack *stack)
{
    if (RARELY_TRUE(stack->generation != contexts_generation))
        callees_renew(stack);
    if (RARELY_TRUE(stack->top->cell->callees.generation != callees_generation))
        callees_open(stack->top->cell);
}

/* For a gate of that function. */
uint32_t callees_new_place(uint32_t function);
/* Both cells must have been opened. */
void callees_add(struct cell *caller, uint32_t place, struct cell *callee);
