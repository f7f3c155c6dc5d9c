/* The form of an instruction: one that does the same to other registers, at a fixed address, and
 * with another constant. A large program has a few thousand forms. */
#pragma once

#include "core/x86/instruction.h"

enum {
    /* Where a form's memory operand is. */
    X86_FORM_ADDRESS = 0x40000000,
};

/* The bytes after the instruction are zero. */
union x86_form {
    /* That address can take five bytes more than the original's. */
    uint8_t bytes[24];
    uint64_t words[3];
};

/* `instruction` is what `bytes` decode to; neither unknown nor a client request. */
union x86_form x86_form_of(const uint8_t *bytes, const struct x86_instruction *instruction);

/* A move with a whole address and no ModRM byte. Those 4 or 8 bytes end the instruction. */
static inline bool x86_has_absolute_address(const struct x86_instruction *instruction)
{
    return instruction->map == 0 && (instruction->opcode & 0xfc) == 0xa0;
}
