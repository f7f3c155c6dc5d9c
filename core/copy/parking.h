/* Between blocks, the program's %r11 and %r10 are *parked* in memory, and the real ones are ours.
 * Compilers use them least, so a block seldom has to fetch one, and a call need not save them.
 *
 * While accesses are logged, %r11 has the log's end and %r10 takes addresses. Code that needs one
 * of them borrows two others for that. A *span* is the code for which one pair serves.
 *
 * `state` says which registers are in `shared.spills`, and each function brings it up to date. */
#pragma once

#include "core/copy/pieces.h"
#include "core/x86/assemble.h"

enum {
    PARKED_REGISTERS = 1 << R11 | 1 << R10
};

/* As a piece begins; and as the routines take and leave it, with the log's end in memory. */
struct hazard parking_usual_state(void);
struct hazard parking_bare_state(void);
/* From any state to those. */
void parking_put_usual(uint8_t **at, struct hazard *state);
void parking_put_bare(uint8_t **at, struct hazard *state);

/* Gives the program that set of registers. */
void parking_put_fetch(uint8_t **at, unsigned registers, struct hazard *state);
/* From the bare state to `state`, in which the log's end has advanced. */
void parking_put_return_to(uint8_t **at, const struct hazard *state);

/* Makes up a whole span, from `spare` where it lacks a register. */
void parking_put_span(uint8_t **at, unsigned spare, struct hazard *state);
struct x86_operand parking_next_entry(const struct hazard *state, size_t offset);
/* The log's end catches up with the entries. */
void parking_put_advance(uint8_t **at, struct hazard *state);
