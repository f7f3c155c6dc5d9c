/* What runs right now: the thread, its stack and its lane; and the registers through which
 * generated code shares that with us. Valgrind runs one thread at a time.
 *
 * The top frame's cell is always in the current lane. Frames below catch up as they return. */
#pragma once

#include "core/calls/threads.h"
#include "core/code/code_map.h"

/* Ours, in the first shadow of the guest state, where generated code reaches them cheaply. */
struct registers {
    union {
        /* Writing the count through this also clears `open_block`. */
        uint64_t progress;
        struct {
#if defined(VG_BIGENDIAN)
            uint32_t open_block, n_instructions;
#else
            /* Instructions that are not charged yet; and 1 + the block in which a fault may hit. */
            uint32_t n_instructions, open_block;
#endif
        };
    };
    uint64_t *counters;
    struct call_site *stub_site;
    Addr sp_before_stop;
    /* The instruction before which a watchpoint's guard has left the open block, or 0. */
    Addr left_before;
};

/* As `open_block`: between two instructions, where gdb may stop the program and move it. */
#define STOPPED_BETWEEN_INSTRUCTIONS UINT32_MAX

struct machine {
    VexGuestArchState guest;
    struct registers ours;
};

struct running {
    struct stack *stack;
    /* Instructions run by all threads, collected or not. */
    uint64_t clock;
    struct thread *thread;
    const struct lane *lane;
    uint64_t lane_start_clock;
    uint64_t n_collected_before_lane;
    /* What is to be called as soon as the program can be stopped; mostly NULL. */
    void (*pause)(ThreadId tid);
    /* The guest state is not whole, and the engine will pause when it is. */
    bool defers_pause;
};

extern struct running running;

/* Take over from generated code, and hand back to it. */
void running_absorb(struct registers *registers);
void running_publish(struct registers *registers);
/* Where generated code counts lines just now. */
unsigned running_bank(void);

/* NULL when the running thread has ended. A thread with no stack gets one. */
void running_use_thread(struct thread *thread);
/* The caller sees to the stack that was running. */
void running_use_stack(struct stack *stack);
void running_start_stack(enum pseudo_function root);
/* Starts a stack that goes back to the running one. */
void running_interrupt(enum pseudo_function root);
void running_end_interruption(void);

/* After a pop. */
void running_align_top(void);
/* After a change to anything that a lane is chosen by. Other threads follow when they resume. */
void running_choose_lane(void);

/* Whose code is about to be translated there, if `before` leads to it. */
struct function *running_owner_of(const struct place *place, struct function *before);

/* The top frame's context, in the current lane. */
const struct cell *running_cell(void);

/* Instructions that ran on the stack, collected or not. */
uint64_t running_clock_of(const struct stack *stack);
/* Instructions that ran with collection on. */
uint64_t running_collected(void);
uint64_t running_collected_on(const struct stack *stack);
uint64_t running_collected_by(const struct thread *thread);
void running_restart_clock(void);
void running_after_save(void);
