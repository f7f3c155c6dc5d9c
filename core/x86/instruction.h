/* The length and kind of an x86-64 instruction: what it takes to copy one. */
#pragma once

#include "core/base/platform.h"

enum {
    X86_MAX_BYTES = 15,
    /* A client request of valgrind.h counts as one X86_SPECIAL instruction of this length. */
    X86_REQUEST_BYTES = 19,
    /* As a register: none; and as a base, the next instruction's address. */
    X86_NO_REGISTER = 16,
    X86_RIP = 17,
};

enum x86_kind {
    /* It does the same wherever it is, once a %rip-relative operand is corrected. */
    X86_PLAIN,
    /* On a condition of the flags. */
    X86_BRANCH,
    X86_JUMP,
    X86_CALL,
    X86_JUMP_INDIRECT,
    X86_CALL_INDIRECT,
    /* With no operand. */
    X86_RETURN,
    /* movs, stos, lods, cmps or scas, with a `rep` prefix of either kind and 64-bit addresses. */
    X86_REPEATED,
    /* It uses x87 or MMX state. */
    X86_FLOATING_STACK,
    /* Any other that must not run as it is: it enters the kernel, traps, tells of the CPU, saves or
     * loads state that Valgrind keeps, touches %gs or a segment register, or is a rare transfer. */
    X86_SPECIAL,
    /* No instruction that we know, or cut short. Nothing else is set. */
    X86_UNKNOWN,
};

enum x86_encoding {
    X86_LEGACY,
    X86_VEX,
    X86_EVEX,
};

/* These err to the safe side. Of X86_FLOATING_STACK and X86_SPECIAL they promise nothing: those
 * may fault, and use any flag and register. */
enum x86_trait {
    /* It sets all six arithmetic flags whatever its operands, or leaves them undefined in a way
     * that does not depend on the old ones; and it reads none. */
    X86_OVERWRITES_FLAGS = 1,
    /* It neither reads nor changes any of them. */
    X86_IGNORES_FLAGS = 2,
    /* It reads or writes memory, by an operand or implicitly. Not lea, a nop or a prefetch. */
    X86_TOUCHES_MEMORY = 4,
    /* By that, or as a division, an unmasked floating-point exception or a missing feature does.
     * The features of x86-64-v3, such as AVX2 and BMI2, are taken for granted. */
    X86_MAY_FAULT = 8,
    /* It has that prefix, or 67; either may be idle. */
    X86_USES_FS = 16,
    X86_SHORT_ADDRESS = 32,
    /* Its index is a vector register, of whose number `index` has four bits. */
    X86_GATHERS = 64,
    /* It uses a mask register, or is EVEX. */
    X86_USES_AVX512 = 128,
};

struct x86_instruction {
    uint8_t length;
    /* An `enum x86_kind`, an `enum x86_encoding`, and a set of `enum x86_trait`. */
    uint8_t kind;
    uint8_t encoding;
    uint8_t traits;
    /* Where the REX, VEX or EVEX prefix is, or else the first byte after the legacy prefixes. */
    uint8_t prefix_end;
    /* 0 for one byte; 1 after 0f, 2 after 0f38, 3 after 0f3a; and so on. */
    uint8_t map;
    uint8_t opcode;
    /* 0 if it has none. */
    uint8_t modrm_at;
    /* Whether its ModRM byte names memory. If that names a register, `base` is its number. */
    bool has_address;
    uint8_t base;
    uint8_t index;
    uint8_t scale_log2;
    /* As written, so not scaled for EVEX; for a direct transfer, from the next instruction. */
    int32_t displacement;
    /* 0 if it has none. */
    uint8_t displacement_at;
    /* A bit for each general register that it may read or write; too many are harmless. */
    uint16_t registers;
};
