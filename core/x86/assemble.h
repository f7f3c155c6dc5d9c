/* Writes the few x86-64 instructions that the copying engine adds to the program's. */
#pragma once

#include "core/x86/instruction.h"
#include "core/x86/register_numbers.h"

enum x86_segment {
    X86_FLAT = 0,
    X86_FS = 0x64,
    X86_GS = 0x65,
};

enum {
    X86_IF_BELOW = 2,
    X86_IF_ZERO = 4,
    X86_IF_NOT_ZERO = 5,
    /* Of a jump with a distance of 32 bits. */
    X86_JUMP_BYTES = 5,
};

/* What a ModRM byte can name. A register of any kind is `base`. */
struct x86_operand {
    bool is_memory;
    bool is_short;
    uint8_t segment;
    uint8_t base;
    uint8_t index;
    uint8_t scale_log2;
    /* With X86_RIP, the address itself, which must be within 2 GiB of the code. */
    int64_t displacement;
};

static inline struct x86_operand x86_register(unsigned number)
{
    return (struct x86_operand){ .base = (uint8_t)number };
}

static inline struct x86_operand x86_memory(unsigned base, unsigned index, unsigned scale_log2,
                                            int64_t displacement)
{
    return (struct x86_operand){ .is_memory = true,
                                 .base = (uint8_t)base,
                                 .index = (uint8_t)index,
                                 .scale_log2 = (uint8_t)scale_log2,
                                 .displacement = displacement };
}

static inline struct x86_operand x86_beside(unsigned base, int64_t displacement)
{
    return x86_memory(base, X86_NO_REGISTER, 0, displacement);
}

static inline struct x86_operand x86_variable(const void *address)
{
    return x86_beside(X86_RIP, (int64_t)(uintptr_t)address);
}

/* That of an instruction which ends at `next`. */
struct x86_operand x86_operand_of(const struct x86_instruction *instruction, uintptr_t next);

enum x86_operation {
    /* With a general register. */
    X86_LOAD,
    X86_STORE,
    X86_LOAD_ADDRESS,
    X86_LOAD_16,
    X86_ADD,
    X86_SUBTRACT,
    X86_COMPARE,
    X86_TEST_16,
    /* With an MMX register; the operand is a general one, or memory. */
    X86_TO_MMX,
    X86_FROM_MMX,
    /* The same; the operand is an MMX register, or memory. */
    X86_MMX_LOAD,
    X86_MMX_STORE,
    X86_MMX_ADD,
    X86_MMX_SUBTRACT,
    X86_MMX_AND,
    X86_MMX_OR,
    X86_MMX_XOR,
    /* With no register. */
    X86_INCREMENT,
    X86_SET_IF_OVERFLOW,
    X86_PUSH,
    X86_CALL_THROUGH,
    X86_JUMP_THROUGH,
    /* With a number. */
    X86_SET_BYTE,
    X86_SET_32,
    X86_ADD_BYTE,
    X86_TEST_BYTE,
    X86_COMPARE_WITH_BYTE,
    X86_COMPARE_16_WITH_BYTE,
};

/* Each writes at `*at`, and moves that on. */
void x86_put(uint8_t **at, enum x86_operation operation, unsigned number,
             struct x86_operand operand);
void x86_put_unary(uint8_t **at, enum x86_operation operation, struct x86_operand operand);
void x86_put_with(uint8_t **at, enum x86_operation operation, struct x86_operand operand,
                  int32_t value);
void x86_put_constant(uint8_t **at, enum x86_register number, uint64_t value);
/* Between %ah and the arithmetic flags, but for overflow. */
void x86_put_load_of_flags(uint8_t **at);
void x86_put_store_of_flags(uint8_t **at);
void x86_put_bytes(uint8_t **at, const void *bytes, size_t size_bytes);

/* These return their end, for x86_aim. */
uint8_t *x86_put_call(uint8_t **at, const void *target);
uint8_t *x86_put_jump(uint8_t **at, const void *target);
uint8_t *x86_put_branch(uint8_t **at, unsigned condition, const void *target);
void x86_aim(uint8_t *end, const void *target);
/* Whether the X86_JUMP_BYTES from `start` are a jump, and not the end of a branch. */
bool x86_is_jump(const uint8_t *start);

/* These go at most 127 bytes forward, to where x86_land is called. */
uint8_t *x86_put_skip_if(uint8_t **at, unsigned condition);
uint8_t *x86_put_skip_if_rcx_is_zero(uint8_t **at);
void x86_land(uint8_t *end, const uint8_t *at);

/* The program's instruction at `bytes`, with its %rip-relative operand corrected. */
void x86_put_moved(uint8_t **at, const uint8_t *bytes, const struct x86_instruction *instruction);
/* A register that could stand for that operand. */
enum x86_register x86_spare_base(const uint8_t *bytes, const struct x86_instruction *instruction);
/* The instruction with that operand taken from the address in that register. */
void x86_put_rebased(uint8_t **at, const uint8_t *bytes, const struct x86_instruction *instruction,
                     enum x86_register base);
