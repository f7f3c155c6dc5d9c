/* What an x86-64 instruction does with words that may be pointers. */
#pragma once

#include "core/x86/instruction.h"
#include "core/x86/register_numbers.h"
#include "shell/profile/elf_image.h"

enum {
    N_REGISTERS = 16,
    CALLER_SAVED = 0x0fc7,
};

enum move_kind {
    /* It only spoils registers, and perhaps writes memory. */
    MOVE_OTHER,
    /* `target` gets: `source`; that or nothing; the word at the operand; the operand's address. */
    MOVE_COPY,
    MOVE_COPY_IF,
    MOVE_LOAD,
    MOVE_ADDRESS,
    /* `target` grows by `source`, or by an unknown amount if that is X86_NO_REGISTER. */
    MOVE_ADD,
    /* The operand gets `source`. */
    MOVE_STORE,
    /* To `destination`, which is 0 if it is computed. */
    MOVE_CALL,
    MOVE_JUMP,
    MOVE_BRANCH,
    MOVE_RETURN,
    /* Nothing that can be followed. */
    MOVE_END,
};

/* An absolute or relative address has no base, and is all in `displacement`. */
struct operand {
    uint8_t base;
    uint8_t index;
    uint8_t scale_log2;
    int64_t displacement;
};

struct move {
    enum move_kind kind;
    uint64_t address;
    uint64_t next;
    uint64_t destination;
    uint8_t target;
    uint8_t source;
    /* A bit for each register that it may change. */
    uint16_t spoiled;
    bool writes_operand;
    struct operand operand;
};

/* The bytes of a file's code that lie around an address, which is the linker's. */
struct code_bytes {
    const uint8_t *first;
    uint64_t start;
    uint64_t end;
};

/* Empty if the image is NULL, or is not for x86-64. */
struct code_bytes moves_code(const struct elf_image *image, uint64_t address);
struct move moves_at(const struct code_bytes *code, uint64_t address);

/* Whether the code just before the address has this number in it. */
bool moves_mention(const struct code_bytes *code, uint64_t address, uint64_t number);
