/* What the decoder knows of each opcode: for each map a list of rules, of which the first that fits
 * an instruction describes it. An instruction that no rule fits is unknown. */
#pragma once

#include "core/x86/instruction.h"

enum {
    X86_N_MAPS = 7
};

/* A rule fits an instruction whose encoding and whose selecting prefix it both names; one that
 * names no prefix takes any. The instruction must also meet every condition that the rule names. */
enum opcode_fit {
    LEGACY = 1 << X86_LEGACY,
    VEX = 1 << X86_VEX,
    EVEX = 1 << X86_EVEX,

    /* In the order of VEX's field. */
    BARE = 1 << 4,
    P66 = 1 << 5,
    PF3 = 1 << 6,
    PF2 = 1 << 7,
    ANY_PREFIX = BARE | P66 | PF3 | PF2,

    IF_MEMORY = 1 << 8,
    IF_REGISTER = 1 << 9,
    IF_L0 = 1 << 10,
    IF_L1 = 1 << 11,
    IF_W0 = 1 << 12,
    IF_W1 = 1 << 13,
    IF_NO_VVVV = 1 << 14,
    IF_NO_REX_B = 1 << 15,
    ALL_CONDITIONS = 0xff << 8,
};

/* What follows the opcode, and what the instruction does. */
enum opcode_form {
    /* The low bits are one of these. */
    IMM8 = 1,
    IMM16 = 2,
    IMM24 = 3,
    /* Of the operand's size, up to 32 or 64 bits. */
    IMM32 = 4,
    IMM64 = 5,
    ABSOLUTE = 6,
    REL8 = 7,
    REL32 = 8,
    IMMEDIATE_BITS = 15,

    MODRM = 1 << 4,
    /* The fields that name a general register, and those of them that name a byte of one. */
    REG = 1 << 5 | MODRM,
    RM = 1 << 6 | MODRM,
    VVVV = 1 << 7,
    IN_OPCODE = 1 << 8,
    REG8 = 1 << 9 | REG,
    RM8 = 1 << 10 | RM,
    IN_OPCODE8 = 1 << 11 | IN_OPCODE,
    /* Its ModRM byte names a register whatever its mode. */
    NO_MODE = 1 << 12 | MODRM,
    /* It does not touch the memory that its operand names. */
    NO_ACCESS = 1 << 13,

    TRAITS_SHIFT = 16,
    SETS = X86_OVERWRITES_FLAGS << TRAITS_SHIFT,
    KEEPS = X86_IGNORES_FLAGS << TRAITS_SHIFT,
    /* These two are for what it does besides using its ModRM operand. */
    FAULTS = X86_MAY_FAULT << TRAITS_SHIFT,
    MEMORY = X86_TOUCHES_MEMORY << TRAITS_SHIFT | FAULTS,
    GATHERS = X86_GATHERS << TRAITS_SHIFT,
    MASKS = X86_USES_AVX512 << TRAITS_SHIFT,

    KIND_SHIFT = 24,
    BRANCH = X86_BRANCH << KIND_SHIFT,
    JUMP = X86_JUMP << KIND_SHIFT,
    CALL = X86_CALL << KIND_SHIFT,
    JUMP_INDIRECT = X86_JUMP_INDIRECT << KIND_SHIFT,
    CALL_INDIRECT = X86_CALL_INDIRECT << KIND_SHIFT,
    RETURN = X86_RETURN << KIND_SHIFT,
    REPEATED = X86_REPEATED << KIND_SHIFT,
    FLOATING_STACK = X86_FLOATING_STACK << KIND_SHIFT,
    SPECIAL = X86_SPECIAL << KIND_SHIFT,
};

struct opcode_rule {
    uint8_t first;
    uint8_t last;
    /* A set of `enum opcode_fit`, and one of `enum opcode_form`. */
    uint16_t fit;
    uint32_t form;
    /* The general registers that it uses without naming them. */
    uint8_t registers;
    /* Unless 0: a bit for each value that ModRM's middle field may have; and that whole byte. */
    uint8_t extensions;
    uint8_t modrm;
};

struct opcode_map {
    const struct opcode_rule *rules;
    size_t n_rules;
};

extern const struct opcode_map x86_opcode_maps[X86_N_MAPS];
