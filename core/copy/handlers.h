/* The C side of routines.S. Each handler takes the counts over from copied code, has flow.c follow
 * the program, and says where it goes on. Where that is not in copied code, it gives false, with
 * the guest's program counter set. */
#pragma once

#include "core/copy/pieces.h"
#include "core/copy/registers.h"

enum outcome {
    OUTCOME_RAN,
    /* The address is not to be copied after all. */
    OUTCOME_DECLINED,
    /* The program's seccomp filter refuses what the thread needs. */
    OUTCOME_FORBIDDEN,
};

/* Runs copied code for the rest of the time slice, or until it comes to code that is VEX's. The
 * guest state is whole before and after. */
enum outcome handlers_run(struct machine *machine, Addr address, struct bases *bases);

bool handlers_call(void);
bool handlers_jump(void);
bool handlers_return(void);
bool handlers_link(void);
bool handlers_empty_log(void);
/* These four are for a hazard at `shared.subject`. After the last, the block is open as after a
 * fault under VEX. */
bool handlers_tick(void);
bool handlers_trip(void);
bool handlers_go_on_after_fault(void);
bool handlers_fault(void);
/* The program is not to see that fault, and goes on at its instruction. */
void handlers_dismiss_fault(struct machine *machine);
