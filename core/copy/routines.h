/* What copied code shares with C: routines.S, and the state that it works on.
 *
 * The program has all general and vector registers, the flags and the stack. Its x87 state stays
 * with VEX, so the MMX registers are ours, and nothing that uses them touches a flag. The base of
 * %gs leads to the bank of counters. */
#pragma once

#include "core/calls/routes.h"
#include "core/calls/running.h"
#include "core/copy/offsets.h"

enum mmx_register {
    /* The running stack's clock. */
    MM_CLOCK,
    /* The program's registers, while we borrow them. */
    MM_SPILL,
    MM_SECOND_SPILL,
    MM_THIRD_SPILL,
    MM_SCRATCH,
    /* The top cell's own instructions, less the clock. */
    MM_SELF_LESS_CLOCK,
    /* Where a transfer goes, or what a call pushes. */
    MM_ADDRESS,
    MM_MINUS_ONE,
};

enum {
    /* Of the tables that 16 bits of a hash choose from. */
    N_HASHED = 1 << 16
};

/* One thread runs at a time. While it is in C, these stand for the MMX registers. */
struct shared_state {
    struct frame *top;
    Addr minus_last_frame;
    uint64_t clock;
    uint64_t self_less_clock;
    /* The end of the time slice, by that clock. */
    uint64_t deadline;
    Addr target;
    /* The code that goes on after a handler or a routine. */
    const void *next;
    struct machine *machine;
    Addr tool_sp;
    uint64_t flags;
    /* What C is called for, and about what. Both are written in 32 bits. False ends the run. */
    bool (*handler)(void);
    void *subject;
    /* The end of the accesses that are logged, and how far that may go with no need to call C. */
    struct logged_access *log;
    struct logged_access *log_limit;
    const void *callee;
    /* MM_SPILL to MM_SCRATCH, where a block has stopped short. */
    uint64_t spills[4];
};

/* A call, or a jump that may leave its function, with a target that it has had. */
struct gate {
    /* As in the cell that it leads to; NO_EDGE if C has to see each one. */
    uint64_t edge;
    union {
        Addr return_address;
        /* Of an indirect jump: its address as run, less that as linked. */
        Addr bias;
    };
    /* Its top bits are the place in the caller's table of callees. The first is 0. */
    uint32_t hash;
    /* For the frame: the code after the call, less routines_land. */
    uint32_t landing;
    Addr target;
    /* The one that the code names. Others are made for its further targets. */
    struct gate *origin;
    uint32_t host;
    bool is_direct;
    /* It tries its own target before those in routines_gates. */
    bool is_guarded;
    bool is_through_stub;
    struct call_site *site;
};

#define NO_EDGE UINT64_MAX

extern struct shared_state shared;
/* By a hash of their origin and target. */
extern uint32_t routines_gates[N_HASHED];
/* By the low bits of their key: code that checks it, for indirect jumps within a function. */
extern const void *routines_jumps[N_HASHED];

/* Runs the program from `shared.next`, until a handler gives false. */
void routines_run(void);

/* The rest are for generated code, which has put the program's %r11 in MM_SPILL where it passes a
 * gate there. An indirect target is in MM_ADDRESS. */

/* Called, in the place of the return address. They leave that in MM_ADDRESS, and the indirect ones
 * the code to call in `shared.callee`. */
extern const uint8_t routines_call[], routines_call_guarded[], routines_call_any[];
/* Jumped to. */
extern const uint8_t routines_jump[], routines_jump_guarded[], routines_jump_any[];
/* The same, with %rcx in MM_SECOND_SPILL and the gate in MM_THIRD_SPILL. */
extern const uint8_t routines_jump_missed[];
/* Jumped to, with the return address in MM_ADDRESS. */
extern const uint8_t routines_return[];
/* Where a frame with no landing returns to. */
extern const uint8_t routines_land[];
/* Goes on at `shared.next`, unless the slice or the log is at its end. */
extern const uint8_t routines_tick[];
/* For `shared.subject`, a link. */
extern const uint8_t routines_link[];
/* Calls `shared.handler` from within a block. */
extern const uint8_t routines_break[];
/* A `ret`, by which a handler keeps the CPU's prediction of returns in step. */
extern const uint8_t routines_go_back[];

#define CHECK_OFFSET(type, field, offset) \
    _Static_assert(offsetof(type, field) == (offset), "see offsets.h")
CHECK_OFFSET(struct shared_state, top, SHARED_TOP);
CHECK_OFFSET(struct shared_state, minus_last_frame, SHARED_MINUS_LAST);
CHECK_OFFSET(struct shared_state, clock, SHARED_CLOCK);
CHECK_OFFSET(struct shared_state, self_less_clock, SHARED_SELF_LESS_CLOCK);
CHECK_OFFSET(struct shared_state, deadline, SHARED_DEADLINE);
CHECK_OFFSET(struct shared_state, target, SHARED_TARGET);
CHECK_OFFSET(struct shared_state, next, SHARED_NEXT);
CHECK_OFFSET(struct shared_state, machine, SHARED_MACHINE);
CHECK_OFFSET(struct shared_state, tool_sp, SHARED_TOOL_SP);
CHECK_OFFSET(struct shared_state, flags, SHARED_FLAGS);
CHECK_OFFSET(struct shared_state, handler, SHARED_HANDLER);
CHECK_OFFSET(struct shared_state, subject, SHARED_SUBJECT);
CHECK_OFFSET(struct shared_state, log, SHARED_LOG);
CHECK_OFFSET(struct shared_state, log_limit, SHARED_LOG_LIMIT);
CHECK_OFFSET(struct shared_state, callee, SHARED_CALLEE);
CHECK_OFFSET(struct shared_state, spills, SHARED_SPILLS);
CHECK_OFFSET(struct frame, cell, FRAME_CELL);
CHECK_OFFSET(struct frame, exit_sp, FRAME_EXIT_SP);
CHECK_OFFSET(struct frame, return_address, FRAME_RETURN_ADDRESS);
CHECK_OFFSET(struct frame, plain_exit_sp, FRAME_PLAIN_EXIT_SP);
CHECK_OFFSET(struct frame, entry_clock, FRAME_ENTRY_CLOCK);
CHECK_OFFSET(struct frame, landing, FRAME_LANDING);
_Static_assert(sizeof(struct frame) == FRAME_BYTES, "see offsets.h");
CHECK_OFFSET(struct cell, edge, CELL_EDGE);
CHECK_OFFSET(struct cell, self_instructions, CELL_SELF);
CHECK_OFFSET(struct cell, n_calls, CELL_CALLS);
CHECK_OFFSET(struct cell, callees.address, CELL_CALLEES);
CHECK_OFFSET(struct cell, callees.shift, CELL_SHIFT);
CHECK_OFFSET(struct gate, edge, GATE_EDGE);
CHECK_OFFSET(struct gate, return_address, GATE_RETURN_ADDRESS);
CHECK_OFFSET(struct gate, hash, GATE_HASH);
CHECK_OFFSET(struct gate, landing, GATE_LANDING);
CHECK_OFFSET(struct gate, target, GATE_TARGET);
CHECK_OFFSET(struct gate, origin, GATE_ORIGIN);
CHECK_OFFSET(struct gate, host, GATE_HOST);
CHECK_OFFSET(VexGuestArchState, guest_RAX, GUEST_REGISTERS);
CHECK_OFFSET(VexGuestArchState, guest_YMM0, GUEST_VECTORS);
