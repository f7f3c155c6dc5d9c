/* Where routines.S finds the fields of C's structs. routines.h checks each. */
#pragma once

#define SHARED_TOP 0
#define SHARED_MINUS_LAST 8
#define SHARED_CLOCK 16
#define SHARED_SELF_LESS_CLOCK 24
#define SHARED_DEADLINE 32
#define SHARED_TARGET 40
#define SHARED_NEXT 48
#define SHARED_MACHINE 56
#define SHARED_TOOL_SP 64
#define SHARED_FLAGS 72
#define SHARED_HANDLER 80
#define SHARED_SUBJECT 88
#define SHARED_LOG 96
#define SHARED_LOG_LIMIT 104
#define SHARED_CALLEE 112
#define SHARED_SPILLS 120

#define FRAME_CELL 0
#define FRAME_EXIT_SP 8
#define FRAME_RETURN_ADDRESS 16
#define FRAME_PLAIN_EXIT_SP 24
#define FRAME_ENTRY_CLOCK 32
#define FRAME_LANDING 40
#define FRAME_BYTES 48

#define CELL_EDGE 8
#define CELL_SELF 24
#define CELL_CALLS 32
#define CELL_CALLEES 40
#define CELL_SHIFT 44

#define GATE_EDGE 0
#define GATE_RETURN_ADDRESS 8
#define GATE_HASH 16
#define GATE_LANDING 20
#define GATE_TARGET 24
#define GATE_ORIGIN 32
#define GATE_HOST 40

#define GUEST_REGISTERS 16
#define GUEST_VECTORS 224
#define GUEST_VECTOR_BYTES 32
