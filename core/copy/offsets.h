/* Where routines.S finds the fields of C's structs. routines.h checks each. */
#pragma once

#define SHARED_SPILLS 0
#define SHARED_RAX 24
#define SHARED_TOP 32
#define SHARED_LAST 40
#define SHARED_CLOCK 48
#define SHARED_DEADLINE 56
#define SHARED_SUBJECT 64
#define SHARED_TARGET 72
#define SHARED_NEXT 80
#define SHARED_CALLEE 88
#define SHARED_LOG 96
#define SHARED_LOG_LIMIT 104
#define SHARED_MACHINE 112
#define SHARED_TOOL_SP 120
#define SHARED_FLAGS 128
#define SHARED_HANDLER 136
#define SHARED_PROGRESS 144
#define SHARED_SCRATCH 152
#define SHARED_POSTPONED 160
#define SHARED_POSTPONED_LIMIT 168
#define SHARED_AT_FAULT 176
#define SHARED_UNCOUNTED 192

#define FRAME_CELL 0
#define FRAME_EXIT_SP 8
#define FRAME_RETURN_ADDRESS 16
#define FRAME_ENTRY_CLOCK 24
#define FRAME_LANDING 32
#define FRAME_CARE 36
#define FRAME_BYTES 40

#define NOTE_FRAME 0
#define NOTE_CLOCK 8
#define NOTE_LOG 16
#define NOTE_CELL 24
#define NOTE_VALUES 32
#define NOTE_BYTES 64

#define CELL_EDGE 16
#define CELL_SELF 24
#define CELL_CALLS 32
#define CELL_CALLEES 40
#define CELL_MASK 44

#define GATE_EDGE 0
#define GATE_RETURN_ADDRESS 8
#define GATE_PLACE 16
#define GATE_LANDING 20
#define GATE_TARGET 24
#define GATE_ORIGIN 32
#define GATE_HOST 36
#define GATE_INSTRUCTIONS 40
#define GATE_COUNTER 48

/* Each MMX register from MM_SMALL on holds its own number less this. */
#define MM_SMALL_LESS 3
#define GATE_HASH_FACTOR 0x2545f491
/* As a frame's `needs_care`: its return is to be noted, and no more. */
#define CARE_TO_NOTE 0x80000000
/* Taken from a cell's address in a table of callees, where its calls are to be noted. What is then
 * in the place of its edge has a top byte that no edge has. */
#define CALLEE_MARK 8

/* In %rflags. */
#define DIRECTION_FLAG 0x400
#define OVERFLOW_BIT 11

#define GUEST_REGISTERS 16
#define GUEST_VECTORS 224
#define GUEST_VECTOR_BYTES 32
