/* Each cell's table of the cells that its calls have led to, for routines.S.
 *
 * Those routines neither list a cell as changed nor ask whether its table is current. They come
 * only to cells that have passed through here since contexts_generation last went up. */
#pragma once

#include "core/calls/stack.h"

/* Of which the cells' tables are. */
extern uint16_t callees_generation;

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

/* For a gate's `hash`. It tells the function's first gates apart in the smallest tables. */
uint32_t callees_new_hash(uint32_t function);
/* Both cells must have been opened. */
void callees_add(struct cell *caller, uint32_t hash, struct cell *callee);
