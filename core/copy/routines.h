/* What copied code shares with C: routines.S, and the state that it works on.
 *
 * The program has its registers, the flags and the stack, but see parking.h. Its x87 state stays
 * with VEX, so the MMX registers are ours, and nothing that uses them touches a flag. The base of
 * %gs leads to the bank of counters. */
#pragma once

#include "core/calls/routes.h"
#include "core/calls/running.h"
#include "core/copy/offsets.h"

enum mmx_register {
    /* Instructions that are not charged yet. */
    MM_PROGRESS,
    MM_SCRATCH,
    /* What a call pushes, or a return has popped. */
    MM_ADDRESS,
    MM_MINUS_ONE,
    /* The running stack's, as last charged. */
    MM_CLOCK,
    /* And the rest: small numbers, which spare a block the address of one. */
    MM_SMALL,
    N_MMX_REGISTERS = 8,
};

enum spill {
    /* These two mostly have the program's %r11 and %r10; see parking.h. */
    SPILL_FIRST,
    SPILL_SECOND,
    SPILL_THIRD,
    N_SPILLS,
};

enum {
    /* Of the tables that 16 bits of a hash choose from. */
    N_HASHED = 1 << 16,
    MAX_POSTPONED = 128,
};

/* One thread runs at a time. */
struct shared_state {
    uint64_t spills[N_SPILLS];
    /* While that register holds the flags. */
    uint64_t rax;
    /* Of the running stack, as are the next three. */
    struct frame *top;
    const struct frame *last;
    uint64_t clock;
    /* The end of the time slice. */
    uint64_t deadline;
    /* The gate or link in hand. */
    uint32_t subject;
    Addr target;
    /* The code that goes on after a handler or a routine. Generated code writes 32 bits of it. */
    const void *next;
    const void *callee;
    /* The end of the accesses that are logged, and how far that may go with no need to call C. */
    struct logged_access *log;
    struct logged_access *log_limit;
    struct machine *machine;
    Addr tool_sp;
    uint64_t flags;
    /* What C is called for. False ends the run. */
    bool (*handler)(void);
    /* MM_PROGRESS; and after a fault, MM_SCRATCH. */
    uint64_t progress;
    uint64_t scratch;
    /* The end of the notes, and of their room. */
    struct postponed *postponed;
    struct postponed *postponed_limit;
    /* The real %r11 and %r10. */
    uint64_t at_fault[2];
    /* The cell that lacks the latest call; or one that stands for none. */
    struct cell *uncounted;
    const struct logged_access *first_logged;
    /* For guards.h: the flags as %ax carries them, and the thread's base of %fs. */
    uint64_t saved_flags;
    Addr fs_base;
} __attribute__((aligned(64)));

/* A call, or a jump that may leave its function, with a target that it has had. */
struct gate {
    /* As in the cell that it leads to; NO_EDGE if C has to see each one. */
    uint64_t edge;
    union {
        Addr return_address;
        /* Of an indirect jump: its address as run, less that as linked. */
        Addr bias;
    };
    /* In bytes, into the caller's table of callees; modulo the size of that. */
    uint32_t place;
    /* The code after the call. */
    uint32_t landing;
    Addr target;
    /* The one that the code names. Others are made for its further targets. */
    uint32_t origin;
    uint32_t host;
    /* Of a call: those of its block, which leaves its counting to the routine. */
    uint64_t n_instructions;
    uint32_t counter;
    bool is_direct;
    /* It tries its own target before those in routines_gates. */
    bool is_guarded;
    bool is_through_stub;
    struct call_site *site;
} __attribute__((aligned(64)));

/* Where an indirect jump has gone within its function. */
struct label {
    uint64_t key;
    const void *host;
};

#define NO_EDGE UINT64_MAX

extern struct shared_state shared;
/* These two change only with all pieces cleared. */
extern bool logs_accesses;
extern bool ticks_often;
/* Likewise: a module's `tag_accesses`, or NULL. */
extern uint32_t (*tags_accesses)(Addr instruction);
/* By a hash of their origin and target. */
extern uint32_t routines_gates[N_HASHED];
/* By the low bits of their key. */
extern struct label routines_labels[N_HASHED];

/* Runs the program from `shared.next`, until a handler gives false. */
void routines_run(void);

/* The rest are for generated code, which has parked %r11 and %r10 and stored the log's end. It
 * passes a gate in %r11, and the target of an indirect one in %r10. Those that jump on put the
 * log's end back in %r11. */

/* Called, in the place of the return address. They leave that in MM_ADDRESS, and the indirect ones
 * the code to call in `shared.callee`. */
extern const uint8_t routines_call[], routines_call_guarded[], routines_call_any[];
/* Jumped to. */
extern const uint8_t routines_jump[], routines_jump_guarded[], routines_jump_any[];
/* Jumped to, with the return address in %r11. It leaves that in MM_ADDRESS. */
extern const uint8_t routines_return[];
/* The same, with the counter of its block in %r10. */
extern const uint8_t routines_count_and_return[];
/* Goes on at `shared.next`, unless the slice ends; `shared.subject` is the place of a hazard. */
extern const uint8_t routines_tick[];
/* For `shared.subject`, a link. */
extern const uint8_t routines_link[], routines_link_while_logging[];
/* Calls `shared.handler`, after a fault. */
extern const uint8_t routines_break[];
/* From a guard; `shared.subject` is the place of a hazard. */
extern const uint8_t routines_trip[];
/* A `ret`, by which a handler keeps the CPU's prediction of returns in step. */
extern const uint8_t routines_go_back[];

#define CHECK_OFFSET(type, field, offset) \
    _Static_assert(offsetof(type, field) == (offset), "see offsets.h")
CHECK_OFFSET(struct shared_state, rax, SHARED_RAX);
CHECK_OFFSET(struct shared_state, uncounted, SHARED_UNCOUNTED);
CHECK_OFFSET(struct shared_state, at_fault, SHARED_AT_FAULT);
CHECK_OFFSET(struct shared_state, top, SHARED_TOP);
CHECK_OFFSET(struct shared_state, clock, SHARED_CLOCK);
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
CHECK_OFFSET(struct shared_state, last, SHARED_LAST);
CHECK_OFFSET(struct shared_state, progress, SHARED_PROGRESS);
CHECK_OFFSET(struct shared_state, scratch, SHARED_SCRATCH);
CHECK_OFFSET(struct frame, cell, FRAME_CELL);
CHECK_OFFSET(struct frame, exit_sp, FRAME_EXIT_SP);
CHECK_OFFSET(struct frame, return_address, FRAME_RETURN_ADDRESS);
CHECK_OFFSET(struct frame, entry_clock, FRAME_ENTRY_CLOCK);
CHECK_OFFSET(struct frame, landing, FRAME_LANDING);
CHECK_OFFSET(struct frame, needs_care, FRAME_CARE);
_Static_assert(sizeof(struct postponed) == NOTE_BYTES, "see offsets.h");
CHECK_OFFSET(struct postponed, frame, NOTE_FRAME);
CHECK_OFFSET(struct postponed, clock, NOTE_CLOCK);
CHECK_OFFSET(struct postponed, log, NOTE_LOG);
CHECK_OFFSET(struct postponed, cell, NOTE_CELL);
CHECK_OFFSET(struct postponed, values, NOTE_VALUES);
CHECK_OFFSET(struct shared_state, postponed, SHARED_POSTPONED);
CHECK_OFFSET(struct shared_state, postponed_limit, SHARED_POSTPONED_LIMIT);
CHECK_OFFSET(struct cell, changes, CELL_EDGE - CALLEE_MARK + sizeof(uint64_t) - 1);
_Static_assert(sizeof(struct frame) == FRAME_BYTES, "see offsets.h");
CHECK_OFFSET(struct cell, edge, CELL_EDGE);
CHECK_OFFSET(struct cell, self_instructions, CELL_SELF);
CHECK_OFFSET(struct cell, n_calls, CELL_CALLS);
CHECK_OFFSET(struct cell, callees.address, CELL_CALLEES);
CHECK_OFFSET(struct cell, callees.mask, CELL_MASK);
CHECK_OFFSET(struct gate, edge, GATE_EDGE);
CHECK_OFFSET(struct gate, return_address, GATE_RETURN_ADDRESS);
CHECK_OFFSET(struct gate, place, GATE_PLACE);
CHECK_OFFSET(struct gate, landing, GATE_LANDING);
CHECK_OFFSET(struct gate, target, GATE_TARGET);
CHECK_OFFSET(struct gate, origin, GATE_ORIGIN);
CHECK_OFFSET(struct gate, n_instructions, GATE_INSTRUCTIONS);
CHECK_OFFSET(struct gate, counter, GATE_COUNTER);
CHECK_OFFSET(struct gate, host, GATE_HOST);
CHECK_OFFSET(VexGuestArchState, guest_RAX, GUEST_REGISTERS);
CHECK_OFFSET(VexGuestArchState, guest_YMM0, GUEST_VECTORS);
