/* Copied code logs its accesses for the modules that have `see_accesses`.
 *
 * That takes two registers, one for the log's end and one for an address, and a *span* is the code
 * for which they are borrowed. Between blocks, and in any that can spare them, they are %r11 and
 * %r10: that span is the *usual* one. The routines and C get all the program's registers.
 *
 * `state` says which are borrowed. While no accesses are logged, none are, and nothing is written.
 */
#pragma once

#include "core/copy/pieces.h"
#include "core/copy/scan.h"

/* Where the span's two registers are in a hazard's `spilled`. */
enum {
    LOGGING_POINTER = SPILL_FIRST,
    LOGGING_ADDRESS = SPILL_SECOND,
};

/* As a piece begins, and with nothing borrowed. */
struct hazard logging_usual_state(void);
struct hazard logging_free_state(void);

/* The code before `step`. `end` is that of its block. */
void logging_put(const struct step *step, const struct step *end, struct hazard *state);
/* The pointer catches up with the entries. */
void logging_put_advance(uint8_t **at, struct hazard *state);
/* These go to the usual span, and to none. */
void logging_put_usual(uint8_t **at, struct hazard *state);
void logging_put_release(uint8_t **at, struct hazard *state);
/* From none to that of `state`, which has advanced. */
void logging_put_span(uint8_t **at, const struct hazard *state);

void logging_reset(void);
void logging_pass_on(const struct logged_access *first, const struct logged_access *end);
/* Whether a fault at that address only means that the log is full. */
bool logging_is_overflow(Addr address);
