/* See routines.h. All copied code shares these, which keeps it small. They take only what flow.c
 * would settle by a push, a pop or a new cell, and call C for all else. */
#include "core/copy/offsets.h"

#define SHARED(field) (shared + SHARED_##field)(%rip)
#define MM_PROGRESS %mm0
#define MM_SCRATCH %mm1
#define MM_ADDRESS %mm2
#define MM_MINUS_ONE %mm3
#define MM_CLOCK %mm4
#define MM_R9 MM_SCRATCH
#define PARKED_R11 SHARED(SPILLS)
#define PARKED_R10 8 + SHARED(SPILLS)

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

.macro borrow
    borrow_flags
    movq %r9, MM_R9
.endm

.macro give_back
    give_back_flags
    movq MM_R9, %r9
.endm

.macro call_c handler
    movq $\handler, SHARED(HANDLER)
    jmp call_handler
.endm

/* The cell in %r10. */
.macro charge scratch
    movq MM_PROGRESS, \scratch
    paddq MM_PROGRESS, MM_CLOCK
    pxor MM_PROGRESS, MM_PROGRESS
    add \scratch, CELL_SELF(%r10)
.endm

/* From the top frame in %r10 and the gate in %r11 to the entry for the callee in %r9. */
.macro find_callee
    mov FRAME_CELL(%r10), %r10
    charge %r9
    movzwl CELL_MASK(%r10), %r9d
    and GATE_PLACE(%r11), %r9d
    add CELL_CALLEES(%r10), %r9d
    mov (%r9), %r9
    mov GATE_EDGE(%r11), %r10
.endm

/* Recursion has no loop to tick in, so a call looks at the clock too. Each counts the one before
 * it: later loads would wait for a store whose place is still being looked up. */
.macro count_call missed
    movq MM_CLOCK, %r10
    cmp SHARED(DEADLINE), %r10
    ja \missed
    mov SHARED(UNCOUNTED), %r10
    incq CELL_CALLS(%r10)
    mov %r9, SHARED(UNCOUNTED)
    mov SHARED(TOP), %r10
.endm

/* The frame is in %r10. */
.macro begin_note note
    mov SHARED(POSTPONED), \note
    addq $NOTE_BYTES, SHARED(POSTPONED)
    mov %r10, NOTE_FRAME(\note)
    movq MM_CLOCK, NOTE_CLOCK(\note)
    mov SHARED(LOG), %r10
    mov %r10, NOTE_LOG(\note)
.endm

.macro note_call
    orl $CARE_TO_NOTE, FRAME_CARE(%r10)
    begin_note %r9
    mov SHARED(TOP), %r10
    mov FRAME_CELL(%r10), %r10
    mov %r10, NOTE_CELL(%r9)
    mov %rdi, NOTE_VALUES(%r9)
    mov %rsi, NOTE_VALUES + 8(%r9)
    mov %rdx, NOTE_VALUES + 16(%r9)
.endm

.macro check_room_for_note missed
    mov SHARED(POSTPONED), %r10
    cmp SHARED(POSTPONED_LIMIT), %r10
    je \missed
.endm

/* For the block that the transfer ends. That saves code, of which a large program has more than the
 * CPU's caches hold. */
.macro count_before_call
    paddq GATE_INSTRUCTIONS(%r11), MM_PROGRESS
    mov GATE_COUNTER(%r11), %r9d
    incq %gs:(%r9)
.endm

.macro count_before_jump
.endm

.macro check_call missed
    cmp SHARED(LAST), %r10
    je \missed
.endm

.macro finish_call is_indirect, is_noted
    add $FRAME_BYTES, %r10
    mov %r10, SHARED(TOP)
    mov %r9, FRAME_CELL(%r10)
    lea 8(%rsp), %r9
    mov %r9, FRAME_EXIT_SP(%r10)
    movq GATE_RETURN_ADDRESS(%r11), MM_ADDRESS
    movq MM_ADDRESS, FRAME_RETURN_ADDRESS(%r10)
    movq MM_CLOCK, FRAME_ENTRY_CLOCK(%r10)
    mov GATE_LANDING(%r11), %r9d
    mov %r9, FRAME_LANDING(%r10)
.if \is_indirect
    mov GATE_HOST(%r11), %r9d
    mov %r9, SHARED(CALLEE)
.endif
.if \is_noted
    note_call
.endif
    give_back
    ret
.endm

/* It is a tail call if the jumper's frame is gone. */
.macro check_jump missed
    lea 8(%rsp), %r9
    cmp FRAME_EXIT_SP(%r10), %r9
    jne \missed
.endm

.macro finish_jump is_indirect, is_noted
    mov %r9, FRAME_CELL(%r10)
    movq MM_CLOCK, FRAME_ENTRY_CLOCK(%r10)
    mov GATE_HOST(%r11), %r9d
    mov %r9, SHARED(NEXT)
.if \is_noted
    note_call
.endif
    give_back
    mov SHARED(LOG), %r11
    jmp *SHARED(NEXT)
.endm

.macro pass_gate kind, is_indirect
    mov SHARED(TOP), %r10
    check_\kind 4f
    find_callee
    cmp CELL_EDGE(%r9), %r10
    jne 3f
    count_call 4f
    finish_\kind \is_indirect, 0
.endm

/* The three ways through a gate. */
.macro gate_routines kind
routine routines_\kind
    borrow
    count_before_\kind
    pass_gate \kind, 0

routine routines_\kind\()_guarded
    borrow
    count_before_\kind
    cmp GATE_TARGET(%r11), %r10
    jne 1f
    pass_gate \kind, 1

routine routines_\kind\()_any
    borrow
    count_before_\kind
    /* gates.c has the same hash. */
1:  lea (%r10, %r11, 8), %r9d
    imul $GATE_HASH_FACTOR, %r9d, %r9d
    shr $16, %r9d
    mov routines_gates(, %r9, 4), %r9d
    test %r9d, %r9d
    jz 5f
    cmp GATE_TARGET(%r9), %r10
    jne 5f
    cmp GATE_ORIGIN(%r9), %r11d
    jne 5f
    mov %r9d, %r11d
    pass_gate \kind, 1

3:  test $CALLEE_MARK, %r9b
    jz 4f
    add $CALLEE_MARK, %r9
    cmp CELL_EDGE(%r9), %r10
    jne 4f
    check_room_for_note 4f
    count_call 4f
    finish_\kind 1, 1

4:  mov GATE_TARGET(%r11), %r10
5:  mov %r10, SHARED(TARGET)
    mov GATE_ORIGIN(%r11), %r11d
    mov %r11d, SHARED(SUBJECT)
    give_back
    call_c handlers_\kind
.endm

/* The frame is in %r10, and its landing in %r11. */
.macro pop_frame
    mov %r11, (%rsp)
    lea -FRAME_BYTES(%r10), %r11
    mov %r11, SHARED(TOP)
    mov FRAME_CELL(%r10), %r10
    charge %r11
.endm

.macro take_return
    movq %r11, MM_ADDRESS
    mov SHARED(TOP), %r10
    cmp FRAME_RETURN_ADDRESS(%r10), %r11
    jne 2f
    lea 8(%rsp), %r11
    cmp FRAME_EXIT_SP(%r10), %r11
    jne 2f
    /* With `needs_care`, which makes it negative. */
    mov FRAME_LANDING(%r10), %r11
    test %r11, %r11
    jle 1f
    pop_frame
    give_back_flags
    ret
.endm

    .text
gate_routines call
gate_routines jump

routine routines_count_and_return
    borrow_flags
    incq %gs:(%r10)
    take_return

routine routines_return
    borrow_flags
    take_return

1:  cmpl $CARE_TO_NOTE, FRAME_CARE(%r10)
    jne 2f
    check_room_for_note 2f
    mov %r11d, %r11d
    test %r11d, %r11d
    jz 2f
    mov SHARED(TOP), %r10
    pop_frame
    mov SHARED(TOP), %r10
    add $FRAME_BYTES, %r10
    begin_note %r11
    movq $0, NOTE_CELL(%r11)
    mov SHARED(RAX), %r10
    mov %r10, NOTE_VALUES(%r11)
    give_back_flags
    ret

2:  give_back_flags
    movq MM_ADDRESS, SHARED(TARGET)
    call_c handlers_return

routine routines_go_back
    ret

routine routines_link_while_logging
    mov %r11, SHARED(LOG)
    jmp routines_link

routine routines_link
    call_c handlers_link

routine routines_tick
    borrow_flags
    movq MM_PROGRESS, MM_SCRATCH
    paddq MM_CLOCK, MM_SCRATCH
    movq MM_SCRATCH, %r10
    movq $handlers_tick, SHARED(HANDLER)
    cmp SHARED(DEADLINE), %r10
    ja 1f
    mov SHARED(LOG), %r10
    movq $handlers_empty_log, SHARED(HANDLER)
    cmp SHARED(LOG_LIMIT), %r10
    ja 1f
    give_back_flags
    mov SHARED(LOG), %r11
    jmp *SHARED(NEXT)
1:  give_back_flags
    jmp call_handler

routine routines_trip
    movq $handlers_trip, SHARED(HANDLER)
    jmp routines_break

routine routines_break
    movq MM_SCRATCH, SHARED(SCRATCH)
    mov %r11, SHARED(AT_FAULT)
    mov %r10, 8 + SHARED(AT_FAULT)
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

routine routines_run
.irp name, rbx, rbp, r12, r13, r14, r15, rax
    push %\name
.endr
    mov %rsp, SHARED(TOOL_SP)
    pcmpeqb MM_MINUS_ONE, MM_MINUS_ONE
.irp number, 5, 6, 7
    mov $\number - MM_SMALL_LESS, %eax
    movq %rax, %mm\number
.endr
    jmp resume

routine call_handler
    mov %rcx, SHARED(FLAGS)
    mov PARKED_R11, %r11
    mov PARKED_R10, %r10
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
    movq SHARED(PROGRESS), MM_PROGRESS
    movq SHARED(CLOCK), MM_CLOCK
    movq SHARED(TARGET), MM_ADDRESS
    mov SHARED(MACHINE), %rcx
    each_register load
    mov GUEST_REGISTERS + 8(%rcx), %rcx
    mov %r11, PARKED_R11
    mov %r10, PARKED_R10
    mov SHARED(LOG), %r11
    jmp *SHARED(NEXT)

    .section .note.GNU-stack, "", @progbits
