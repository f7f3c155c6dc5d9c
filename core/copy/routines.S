/* See routines.h. All copied code shares these, which keeps it small. They take only what flow.c
 * would settle by a push, a pop or a new cell, and call C for all else. */
#include "core/copy/offsets.h"

#define SHARED(field) (shared + SHARED_##field)(%rip)
#define MM_PROGRESS %mm0
#define MM_SCRATCH %mm1
#define MM_ADDRESS %mm2
#define MM_MINUS_ONE %mm3
#define MM_CLOCK %mm4
#define MM_R11 %mm5
#define MM_R10 %mm6
#define MM_R9 %mm7

.macro routine name
    .p2align 6
    .globl \name
    .type \name, @function
\name:
.endm

/* %ax holds the flags meanwhile. */
.macro borrow_flags
    mov %rax, SHARED(RAX)
    lahf
    seto %al
.endm

.macro give_back_flags
    add $127, %al
    sahf
    mov SHARED(RAX), %rax
.endm

/* These, and %r11 and %r10. */
.macro borrow
    borrow_flags
    movq %r9, MM_R9
.endm

.macro give_back
    give_back_flags
    movq MM_R10, %r10
    movq MM_R9, %r9
    movq MM_R11, %r11
.endm

.macro call_c handler
    movq $\handler, SHARED(HANDLER)
    jmp call_handler
.endm

/* The cell in %r10. */
.macro charge
    movq MM_PROGRESS, %r9
    paddq MM_PROGRESS, MM_CLOCK
    pxor MM_PROGRESS, MM_PROGRESS
    add %r9, CELL_SELF(%r10)
.endm

/* From the cell in %r10 and the gate in %r11 to the callee's cell in %r9, which it counts. */
.macro enter_callee missed
    movzwl CELL_MASK(%r10), %r9d
    and GATE_PLACE(%r11), %r9d
    add CELL_CALLEES(%r10), %r9d
    mov (%r9), %r9
    mov GATE_EDGE(%r11), %r10
    cmp CELL_EDGE(%r9), %r10
    jne \missed
    /* Recursion has no loop to tick in. */
    movq MM_CLOCK, %r10
    cmp SHARED(DEADLINE), %r10
    ja \missed
    incq CELL_CALLS(%r9)
.endm

.macro push_frame is_indirect, missed
    mov SHARED(TOP), %r10
    cmp SHARED(LAST), %r10
    je \missed
    mov FRAME_CELL(%r10), %r10
    charge
    enter_callee \missed
    mov SHARED(TOP), %r10
    add $FRAME_BYTES, %r10
    mov %r10, SHARED(TOP)
    mov %r9, FRAME_CELL(%r10)
    lea 8(%rsp), %r9
    mov %r9, FRAME_EXIT_SP(%r10)
    movq GATE_RETURN_ADDRESS(%r11), MM_ADDRESS
    mov GATE_RETURN_ADDRESS(%r11), %r9
    mov %r9, FRAME_RETURN_ADDRESS(%r10)
    movq MM_CLOCK, FRAME_ENTRY_CLOCK(%r10)
    mov GATE_LANDING(%r11), %r9d
    mov %r9, FRAME_LANDING(%r10)
.if \is_indirect
    mov GATE_HOST(%r11), %r9d
    mov %r9, SHARED(CALLEE)
.endif
    give_back
    ret
.endm

/* A tail call, if the jumper's frame is gone. */
.macro replace_frame is_indirect, missed
    mov SHARED(TOP), %r10
    lea 8(%rsp), %r9
    cmp FRAME_EXIT_SP(%r10), %r9
    jne \missed
    mov FRAME_CELL(%r10), %r10
    charge
    enter_callee \missed
    mov SHARED(TOP), %r10
    mov %r9, FRAME_CELL(%r10)
    movq MM_CLOCK, FRAME_ENTRY_CLOCK(%r10)
    mov GATE_HOST(%r11), %r9d
    mov %r9, SHARED(NEXT)
    give_back
    jmp *SHARED(NEXT)
.endm

/* The three ways through a gate. */
.macro gate_routines name, change_frame, handler
routine \name
    movq %r10, MM_R10
    borrow
    \change_frame 0, 3f

routine \name\()_guarded
    borrow
    cmp GATE_TARGET(%r11), %r10
    jne 1f
    \change_frame 1, 3f

routine \name\()_any
    borrow
    /* gates.c has the same hash. */
1:  lea (%r10, %r11, 8), %r9d
    imul $GATE_HASH_FACTOR, %r9d, %r9d
    shr $16, %r9d
    mov routines_gates(, %r9, 4), %r9d
    test %r9d, %r9d
    jz 2f
    cmp GATE_TARGET(%r9), %r10
    jne 2f
    cmp GATE_ORIGIN(%r9), %r11d
    jne 2f
    mov %r9d, %r11d
    \change_frame 1, 3f
    /* Past the checks of the target, the gate has it. */
3:  mov GATE_TARGET(%r11), %r10
2:  mov %r10, SHARED(TARGET)
    mov GATE_ORIGIN(%r11), %r11d
    mov %r11d, SHARED(SUBJECT)
    give_back
    call_c \handler
.endm

    .text
gate_routines routines_call, push_frame, handlers_call
gate_routines routines_jump, replace_frame, handlers_jump

routine routines_return
    borrow_flags
    movq %r10, MM_R10
    movq %r9, MM_R9
    mov SHARED(TOP), %r10
    lea 8(%rsp), %r9
    cmp FRAME_EXIT_SP(%r10), %r9
    jne 1f
    mov (%rsp), %r9
    cmp FRAME_RETURN_ADDRESS(%r10), %r9
    jne 1f
    /* It has a landing, and `needs_care` makes that negative. */
    mov FRAME_LANDING(%r10), %r9
    test %r9, %r9
    jle 1f
    mov %r9, (%rsp)
    lea -FRAME_BYTES(%r10), %r9
    mov %r9, SHARED(TOP)
    mov FRAME_CELL(%r10), %r10
    charge
    give_back_flags
    movq MM_R10, %r10
    movq MM_R9, %r9
    ret
1:  give_back_flags
    movq MM_R10, %r10
    movq MM_R9, %r9
    movq MM_ADDRESS, SHARED(TARGET)
    call_c handlers_return

routine routines_go_back
    ret

routine routines_link
    call_c handlers_link

/* A block may have borrowed any register. */
routine routines_tick
    borrow_flags
    movq %r10, MM_ADDRESS
    movq MM_PROGRESS, MM_SCRATCH
    paddq MM_CLOCK, MM_SCRATCH
    movq MM_SCRATCH, %r10
    cmp SHARED(DEADLINE), %r10
    ja 1f
    mov SHARED(LOG), %r10
    cmp SHARED(LOG_LIMIT), %r10
    ja 1f
    give_back_flags
    movq MM_ADDRESS, %r10
    jmp *SHARED(NEXT)
1:  give_back_flags
    movq MM_ADDRESS, %r10
    movq $handlers_tick, SHARED(HANDLER)
    jmp routines_break

routine routines_break
    movq MM_SCRATCH, SHARED(SCRATCH)
    movq MM_R11, SHARED(SPILLS)
    movq MM_R10, 8 + SHARED(SPILLS)
    movq MM_R9, 16 + SHARED(SPILLS)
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
    pcmpeqb MM_MINUS_ONE, MM_MINUS_ONE
    jmp resume

routine call_handler
    mov %rcx, SHARED(FLAGS)
    mov SHARED(MACHINE), %rcx
    each_register store
    mov SHARED(FLAGS), %rax
    mov %rax, GUEST_REGISTERS + 8(%rcx)
    movq MM_PROGRESS, SHARED(PROGRESS)
    movq MM_CLOCK, SHARED(CLOCK)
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
    pxor MM_PROGRESS, MM_PROGRESS
    movq SHARED(CLOCK), MM_CLOCK
    movq SHARED(TARGET), MM_ADDRESS
    mov SHARED(MACHINE), %rcx
    each_register load
    mov GUEST_REGISTERS + 8(%rcx), %rcx
    jmp *SHARED(NEXT)

    .section .note.GNU-stack, "", @progbits
