/* What an instruction reads and writes, as VEX has it, so that both engines count alike.
 * VEX is asked once for each form of instruction. So call these only after Valgrind's first
 * translation, and never during one. */
#pragma once

#include "core/x86/assemble.h"

enum {
    /* VEX reads the operand of a fused multiply-add lane by lane. */
    MAX_SHAPE_ACCESSES = 8
};

/* Its address follows from the registers as they are before the instruction. */
struct shape_access {
    /* Either may be X86_NO_REGISTER; neither is X86_RIP. */
    uint8_t base;
    uint8_t index;
    uint8_t scale_log2;
    bool adds_fs;
    /* It has 32 bits, unless the access is at a constant address. */
    int64_t displacement;
    uint16_t size_bytes;
    /* If both, the read comes first. */
    bool is_read;
    bool is_written;
};

static inline bool shape_access_is_constant(const struct shape_access *access)
{
    return access->base == X86_NO_REGISTER && access->index == X86_NO_REGISTER && !access->adds_fs;
}

/* As core/ir/origins.h has it: not at a constant address, nor at a constant distance from the stack
 * pointer or among a thread's own variables. */
static inline bool shape_access_may_be_in_heap(const struct shape_access *access)
{
    bool is_fixed = access->base == X86_NO_REGISTER || access->base == RSP;
    return !access->adds_fs && !(is_fixed && access->index == X86_NO_REGISTER);
}

enum shape_kind {
    SHAPE_REGULAR,
    /* Only VEX can count them: they are masked, too many, or at addresses of another make. */
    SHAPE_IRREGULAR,
    SHAPE_UNKNOWN_TO_VEX,
};

struct memory_shape {
    enum shape_kind kind;
    /* In their order; none unless it is regular. Those of one turn, if the instruction repeats. */
    unsigned n_accesses;
    struct shape_access accesses[MAX_SHAPE_ACCESSES];
};

/* `instruction` is what the bytes at `address` decode to. One that touches no memory is regular,
 * whether VEX knows it or not. */
struct memory_shape memory_shape_of(uintptr_t address, const struct x86_instruction *instruction);
bool memory_shape_is_known_to_vex(uintptr_t address, const struct x86_instruction *instruction);
