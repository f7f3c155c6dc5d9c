/* See routines.h. All copied code shares these, which keeps it small. They take only what flow.c
 * would settle by a push, a pop or a new cell, and call C for all else. Up to that call, no
 * instruction here changes a flag. */
#include "core/copy/offsets.h"

#define SHARED(field) (shared + SHARED_##field)(%rip)
#define CLOCK %mm0
#define SPILL %mm1
#define SECOND_SPILL %mm2
#define THIRD_SPILL %mm3
#define SCRATCH %mm4
#define SELF_LESS_CLOCK %mm5
#define ADDRESS %mm6
#define MINUS_ONE %mm7

.macro routine name
    .p2align 6
    .globl \name
    .type \name, @function
\name:
.endm

/* With %r11, which the caller has spilled. */
.macro borrow
    movq %rcx, SECOND_SPILL
    movq %r10, THIRD_SPILL
.endm

.macro give_back
    movq SPILL, %r11
    movq SECOND_SPILL, %rcx
    movq THIRD_SPILL, %r10
.endm

.macro call_c handler
    movl $\handler, SHARED(HANDLER)
    jmp call_handler
.endm

/* From the gate in %r11 to the one for the target in ADDRESS, which becomes 0 if it is the right
 * one. gates.c has the same hash. */
.macro look_up_gate
    mov %r11d, SHARED(SUBJECT)
    movq ADDRESS, %rcx
    movq %r11, SCRATCH
    crc32l %r11d, %ecx
    movzwl %cx, %ecx
    mov routines_gates(, %rcx, 4), %r11d
    pxor GATE_TARGET(%r11), ADDRESS
    pxor GATE_ORIGIN(%r11), SCRATCH
    por SCRATCH, ADDRESS
.endm

/* From the top frame in %r10 to the callee's cell. %rcx is 0 if that is the gate's, and ADDRESS was
 * 0 too where it `checks`. The top cell is charged. */
.macro look_up_callee checks
    mov FRAME_CELL(%r10), %r10
    paddq CLOCK, SELF_LESS_CLOCK
    movq SELF_LESS_CLOCK, CELL_SELF(%r10)
    movzbl CELL_SHIFT(%r10), %ecx
    mov CELL_CALLEES(%r10), %r10d
    shrx %ecx, GATE_HASH(%r11), %ecx
    mov (%r10, %rcx, 8), %r10
    movq GATE_EDGE(%r11), SCRATCH
    pxor CELL_EDGE(%r10), SCRATCH
.if \checks
    por ADDRESS, SCRATCH
.endif
    movq SCRATCH, %rcx
.endm

/* Recursion has no loop to tick in, so a cell's every 256th call is left to C. */
.macro count_call tick
    mov CELL_CALLS(%r10), %rcx
    lea 1(%rcx), %rcx
    mov %rcx, CELL_CALLS(%r10)
    movzbl %cl, %ecx
    jrcxz \tick
    movq CELL_SELF(%r10), SELF_LESS_CLOCK
    psubq CLOCK, SELF_LESS_CLOCK
.endm

.macro uncount_call
    movq CELL_CALLS(%r10), SCRATCH
    paddq MINUS_ONE, SCRATCH
    movq SCRATCH, CELL_CALLS(%r10)
.endm

.macro push_frame is_indirect, missed
.if \is_indirect
    mov GATE_HOST(%r11), %ecx
    mov %rcx, SHARED(CALLEE)
.endif
    mov SHARED(TOP), %r10
    mov SHARED(MINUS_LAST), %rcx
    lea (%rcx, %r10), %rcx
    jrcxz 3f
    look_up_callee \is_indirect
    jrcxz 4f
    jmp 2f
1:  uncount_call
2:  psubq CLOCK, SELF_LESS_CLOCK
3:  jmp \missed
4:  count_call 1b
    movq GATE_RETURN_ADDRESS(%r11), ADDRESS
    mov GATE_LANDING(%r11), %ecx
    mov SHARED(TOP), %r11
    lea FRAME_BYTES(%r11), %r11
    mov %r11, SHARED(TOP)
    mov %r10, FRAME_CELL(%r11)
    mov %ecx, FRAME_LANDING(%r11)
    lea 8(%rsp), %rcx
    mov %rcx, FRAME_EXIT_SP(%r11)
    mov %rcx, FRAME_PLAIN_EXIT_SP(%r11)
    movq ADDRESS, FRAME_RETURN_ADDRESS(%r11)
    movq CLOCK, FRAME_ENTRY_CLOCK(%r11)
    give_back
    ret
.endm

/* A tail call, if the jumper's frame is gone. */
.macro replace_frame is_indirect, missed
    mov SHARED(TOP), %r10
    lea 8(%rsp), %rcx
.if \is_indirect
    movq %rcx, SCRATCH
    pxor FRAME_EXIT_SP(%r10), SCRATCH
    por SCRATCH, ADDRESS
.else
    movq %rcx, ADDRESS
    pxor FRAME_EXIT_SP(%r10), ADDRESS
.endif
    look_up_callee 1
    jrcxz 4f
    jmp 2f
1:  uncount_call
2:  psubq CLOCK, SELF_LESS_CLOCK
    jmp \missed
4:  count_call 1b
    mov SHARED(TOP), %rcx
    mov %r10, FRAME_CELL(%rcx)
    movq CLOCK, FRAME_ENTRY_CLOCK(%rcx)
    mov GATE_HOST(%r11), %ecx
    mov %rcx, SHARED(NEXT)
    give_back
    jmp *SHARED(NEXT)
.endm

/* The three ways through a gate. */
.macro gate_routines name, change_frame, handler
routine \name
    borrow
    \change_frame 0, 5f
5:  mov %r11d, SHARED(SUBJECT)
    jmp 8f

routine \name\()_guarded
    borrow
    movq ADDRESS, SHARED(TARGET)
    pxor GATE_TARGET(%r11), ADDRESS
    \change_frame 1, 6f
6:  movq SHARED(TARGET), ADDRESS
    jmp 7f

routine \name\()_any
    borrow
    movq ADDRESS, SHARED(TARGET)
7:  look_up_gate
    \change_frame 1, 8f
8:  give_back
    call_c \handler
.endm

    .text
gate_routines routines_call, push_frame, handlers_call
gate_routines routines_jump, replace_frame, handlers_jump

routine routines_jump_missed
    movq SECOND_SPILL, %rcx
    movq THIRD_SPILL, %r11
    jmp routines_jump_any

routine routines_return
    movq %r11, SPILL
    movq %rcx, SECOND_SPILL
    mov SHARED(TOP), %r11
    lea 8(%rsp), %rcx
    movq %rcx, SCRATCH
    pxor FRAME_PLAIN_EXIT_SP(%r11), SCRATCH
    movq FRAME_RETURN_ADDRESS(%r11), THIRD_SPILL
    pxor ADDRESS, THIRD_SPILL
    por THIRD_SPILL, SCRATCH
    movq SCRATCH, %rcx
    jrcxz 1f
    movq SPILL, %r11
    movq SECOND_SPILL, %rcx
    movq ADDRESS, SHARED(TARGET)
    call_c handlers_return
1:  mov FRAME_LANDING(%r11), %ecx
    lea routines_land(%rcx), %ecx
    mov %rcx, (%rsp)
    mov FRAME_CELL(%r11), %rcx
    paddq CLOCK, SELF_LESS_CLOCK
    movq SELF_LESS_CLOCK, CELL_SELF(%rcx)
    mov FRAME_CELL - FRAME_BYTES(%r11), %rcx
    lea -FRAME_BYTES(%r11), %r11
    mov %r11, SHARED(TOP)
    movq CELL_SELF(%rcx), SELF_LESS_CLOCK
    psubq CLOCK, SELF_LESS_CLOCK
    movq SPILL, %r11
    movq SECOND_SPILL, %rcx
    ret

routine routines_go_back
    ret

routine routines_land
    movq ADDRESS, -8(%rsp)
    movq ADDRESS, SHARED(TARGET)
    call_c handlers_land

routine routines_link
    call_c handlers_link

routine routines_tick
    movq %rcx, SPILL
    movq SHARED(DEADLINE), SCRATCH
    psubq CLOCK, SCRATCH
    movq SHARED(LOG_LIMIT), ADDRESS
    psubq SHARED(LOG), ADDRESS
    por ADDRESS, SCRATCH
    psrlq $63, SCRATCH
    movq SCRATCH, %rcx
    jrcxz 1f
    movq SPILL, %rcx
    movl $handlers_tick, SHARED(HANDLER)
    jmp routines_break
1:  movq SPILL, %rcx
    jmp *SHARED(NEXT)

routine routines_break
.irp number, 1, 2, 3, 4
    movq %mm\number, shared + SHARED_SPILLS + 8 * (\number - 1)(%rip)
.endr
    jmp call_handler

/* The guest state is in %rcx, which these leave out. C keeps the vectors' upper halves. */
.macro each_register move
    .set .Lplace, GUEST_REGISTERS
.irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
.ifnc \name, rcx
    \move mov, %\name, .Lplace
.endif
    .set .Lplace, .Lplace + 8
.endr
.irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    \move movups, %xmm\number, (GUEST_VECTORS + GUEST_VECTOR_BYTES * \number)
.endr
.endm

.macro store operation, register, place
    \operation \register, \place(%rcx)
.endm

.macro load operation, register, place
    \operation \place(%rcx), \register
.endm

#define DIRECTION_FLAG 0x400
#define OVERFLOW_BIT 11

routine routines_run
.irp name, rbx, rbp, r12, r13, r14, r15, rax
    push %\name
.endr
    mov %rsp, SHARED(TOOL_SP)
    pcmpeqb MINUS_ONE, MINUS_ONE
    jmp resume

routine call_handler
    movq %rcx, SPILL
    mov SHARED(MACHINE), %rcx
    each_register store
    movq SPILL, GUEST_REGISTERS + 8(%rcx)
    movq CLOCK, SHARED(CLOCK)
    movq SELF_LESS_CLOCK, SHARED(SELF_LESS_CLOCK)
    mov SHARED(TOOL_SP), %rsp
    pushf
    pop %rax
    mov %rax, SHARED(FLAGS)
    test $DIRECTION_FLAG, %eax
    jz 1f
    cld
1:  call *SHARED(HANDLER)
    test %al, %al
    jnz resume
.irp name, rax, r15, r14, r13, r12, rbp, rbx
    pop %\name
.endr
    ret

/* popf would take three times as long. */
resume:
    mov SHARED(FLAGS), %eax
    test $DIRECTION_FLAG, %eax
    jz 1f
    std
1:  bt $OVERFLOW_BIT, %eax
    mov %al, %ah
    setc %al
    add $127, %al
    sahf
    movq SHARED(CLOCK), CLOCK
    movq SHARED(SELF_LESS_CLOCK), SELF_LESS_CLOCK
    movq SHARED(TARGET), ADDRESS
    mov SHARED(MACHINE), %rcx
    each_register load
    mov GUEST_REGISTERS + 8(%rcx), %rcx
    jmp *SHARED(NEXT)

    .section .note.GNU-stack, "", @progbits
