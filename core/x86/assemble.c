#include "core/x86/assemble.h"

enum {
    REX = 0x40,
    REX_W = 8,
    REX_R = 4,
    REX_X = 2,
    REX_B = 1,
    ESCAPE = 0x0f,
    JUMP = 0xe9,
    SHORT_OPERAND = 0x66,
    SHORT_ADDRESS = 0x67,
    MOD_BYTE = 0x40,
    MOD_LONG = 0x80,
    MOD_REGISTER = 0xc0,
    /* As the low bits of a ModRM or SIB byte. */
    HAS_SIB = 4,
    NO_BASE = 5,
};

struct form {
    uint8_t opcode;
    bool is_escaped;
    bool is_wide;
    bool has_16_bits;
    /* In the place of a register. */
    uint8_t extension;
    uint8_t value_bytes;
};

static const struct form forms[] = {
    [X86_LOAD] = { 0x8b, .is_wide = true },
    [X86_STORE] = { 0x89, .is_wide = true },
    [X86_LOAD_ADDRESS] = { 0x8d, .is_wide = true },
    [X86_ADD] = { 0x03, .is_wide = true },
    [X86_SUBTRACT] = { 0x2b, .is_wide = true },
    [X86_COMPARE] = { 0x3b, .is_wide = true },
    [X86_TEST_16] = { 0x85, .has_16_bits = true },
    [X86_LOAD_16] = { 0xb7, .is_escaped = true },
    [X86_TO_MMX] = { 0x6e, .is_escaped = true, .is_wide = true },
    [X86_FROM_MMX] = { 0x7e, .is_escaped = true, .is_wide = true },
    [X86_MMX_LOAD] = { 0x6f, .is_escaped = true },
    [X86_MMX_STORE] = { 0x7f, .is_escaped = true },
    [X86_MMX_ADD] = { 0xd4, .is_escaped = true },
    [X86_MMX_SUBTRACT] = { 0xfb, .is_escaped = true },
    [X86_MMX_AND] = { 0xdb, .is_escaped = true },
    [X86_MMX_OR] = { 0xeb, .is_escaped = true },
    [X86_MMX_XOR] = { 0xef, .is_escaped = true },
    [X86_INCREMENT] = { 0xff, .is_wide = true },
    [X86_SET_IF_OVERFLOW] = { 0x90, .is_escaped = true },
    [X86_PUSH] = { 0xff, .extension = 6 },
    [X86_CALL_THROUGH] = { 0xff, .extension = 2 },
    [X86_JUMP_THROUGH] = { 0xff, .extension = 4 },
    [X86_SET_BYTE] = { 0xc6, .value_bytes = 1 },
    [X86_SET_32] = { 0xc7, .value_bytes = 4 },
    [X86_ADD_BYTE] = { 0x80, .value_bytes = 1 },
    [X86_TEST_BYTE] = { 0xf6, .value_bytes = 1 },
    [X86_COMPARE_WITH_BYTE] = { 0x83, .is_wide = true, .extension = 7, .value_bytes = 1 },
    [X86_COMPARE_16_WITH_BYTE] = { 0x83, .has_16_bits = true, .extension = 7, .value_bytes = 1 },
};

static inline void put_byte(uint8_t **at, unsigned value)
{
    *(*at)++ = (uint8_t)value;
}

static inline void write_32(uint8_t *at, int64_t value)
{
    __builtin_memcpy(at, &(int32_t){ (int32_t)value }, sizeof(int32_t));
}

static inline void put_32(uint8_t **at, int64_t value)
{
    write_32(*at, value);
    *at += sizeof(int32_t);
}

void x86_put_bytes(uint8_t **at, const void *bytes, size_t size_bytes)
{
    uint8_t *to = *at;
    for (size_t i = 0; i < size_bytes; i++)
        to[i] = ((const uint8_t *)bytes)[i];
    *at = to + size_bytes;
}

struct x86_operand x86_operand_of(const struct x86_instruction *instruction, uintptr_t next)
{
    if (!instruction->has_address)
        return x86_register(instruction->base);
    struct x86_operand operand =
        x86_memory(instruction->base, instruction->index, instruction->scale_log2,
                   instruction->displacement + (instruction->base == X86_RIP ? (int64_t)next : 0));
    operand.is_short = instruction->traits & X86_SHORT_ADDRESS;
    operand.segment = instruction->traits & X86_USES_FS ? X86_FS : X86_FLAT;
    return operand;
}

static bool is_extended(unsigned number)
{
    return number >= R8 && number <= R15;
}

static void put_address(uint8_t **at, unsigned field, struct x86_operand operand)
{
    bool has_base = operand.base != X86_NO_REGISTER;
    bool has_index = operand.index != X86_NO_REGISTER;
    unsigned base = has_base ? operand.base % 8U : NO_BASE;
    unsigned mod = !has_base || (!operand.displacement && base != NO_BASE) ? 0
                   : operand.displacement == (int8_t)operand.displacement  ? MOD_BYTE
                                                                           : MOD_LONG;
    if (has_base && !has_index && base != HAS_SIB) {
        put_byte(at, mod | field | base);
    } else {
        put_byte(at, mod | field | HAS_SIB);
        put_byte(at, (unsigned)operand.scale_log2 << 6 |
                         (has_index ? operand.index % 8U : HAS_SIB) << 3 | base);
    }
    if (mod == MOD_BYTE)
        put_byte(at, (uint8_t)operand.displacement);
    else if (mod == MOD_LONG || !has_base)
        put_32(at, operand.displacement);
}

void x86_put(uint8_t **at, enum x86_operation operation, unsigned number,
             struct x86_operand operand)
{
    const struct form *form = &forms[operation];
    unsigned rex = (form->is_wide ? REX_W : 0U) | (is_extended(number) ? REX_R : 0U) |
                   (is_extended(operand.index) ? REX_X : 0U) |
                   (is_extended(operand.base) ? REX_B : 0U);
    if (operand.segment)
        put_byte(at, operand.segment);
    if (operand.is_short)
        put_byte(at, SHORT_ADDRESS);
    if (form->has_16_bits)
        put_byte(at, SHORT_OPERAND);
    if (rex)
        put_byte(at, REX | rex);
    if (form->is_escaped)
        put_byte(at, ESCAPE);
    put_byte(at, form->opcode);
    unsigned field = number % 8 << 3;
    if (!operand.is_memory) {
        put_byte(at, MOD_REGISTER | field | operand.base % 8U);
    } else if (operand.base == X86_RIP) {
        put_byte(at, field | NO_BASE);
        put_32(at, operand.displacement - (intptr_t)(*at + sizeof(int32_t) + form->value_bytes));
    } else {
        put_address(at, field, operand);
    }
}

void x86_put_unary(uint8_t **at, enum x86_operation operation, struct x86_operand operand)
{
    x86_put(at, operation, forms[operation].extension, operand);
}

void x86_put_with(uint8_t **at, enum x86_operation operation, struct x86_operand operand,
                  int32_t value)
{
    x86_put_unary(at, operation, operand);
    x86_put_bytes(at, &value, forms[operation].value_bytes);
}

void x86_put_constant(uint8_t **at, enum x86_register number, uint64_t value)
{
    bool is_wide = value > UINT32_MAX;
    if (is_wide || is_extended(number))
        put_byte(at, REX | (is_wide ? REX_W : 0U) | (is_extended(number) ? REX_B : 0U));
    put_byte(at, 0xb8 + number % 8);
    x86_put_bytes(at, &value, is_wide ? sizeof(uint64_t) : sizeof(uint32_t));
}

void x86_put_load_of_flags(uint8_t **at)
{
    put_byte(at, 0x9f);
}

void x86_put_store_of_flags(uint8_t **at)
{
    put_byte(at, 0x9e);
}

void x86_aim(uint8_t *end, const void *target)
{
    write_32(end - sizeof(int32_t), (intptr_t)target - (intptr_t)end);
}

static uint8_t *put_transfer(uint8_t **at, unsigned opcode, const void *target)
{
    put_byte(at, opcode);
    *at += sizeof(int32_t);
    x86_aim(*at, target);
    return *at;
}

uint8_t *x86_put_call(uint8_t **at, const void *target)
{
    return put_transfer(at, 0xe8, target);
}

uint8_t *x86_put_jump(uint8_t **at, const void *target)
{
    return put_transfer(at, JUMP, target);
}

bool x86_is_jump(const uint8_t *start)
{
    return *start == JUMP;
}

uint8_t *x86_put_branch(uint8_t **at, unsigned condition, const void *target)
{
    put_byte(at, ESCAPE);
    return put_transfer(at, 0x80 | condition, target);
}

static uint8_t *put_short_transfer(uint8_t **at, unsigned opcode)
{
    put_byte(at, opcode);
    put_byte(at, 0);
    return *at;
}

uint8_t *x86_put_skip_if(uint8_t **at, unsigned condition)
{
    return put_short_transfer(at, 0x70 | condition);
}

uint8_t *x86_put_skip_if_rcx_is_zero(uint8_t **at)
{
    return put_short_transfer(at, 0xe3);
}

void x86_land(uint8_t *end, const uint8_t *at)
{
    INVARIANT(at - end <= INT8_MAX);
    end[-1] = (uint8_t)(at - end);
}

void x86_put_moved(uint8_t **at, const uint8_t *bytes, const struct x86_instruction *instruction)
{
    uint8_t *start = *at;
    x86_put_bytes(at, bytes, instruction->length);
    if (instruction->has_address && instruction->base == X86_RIP)
        write_32(start + instruction->displacement_at,
                 instruction->displacement + ((intptr_t)bytes - (intptr_t)start));
}

/* The prefix's bit for the base means nothing beside %rip, so it may be set. */
static bool extends_base(const uint8_t *bytes, const struct x86_instruction *instruction)
{
    enum {
        TWO_BYTE_VEX = 0xc5,
        INVERTED_B = 0x20,
    };
    const uint8_t *prefix = bytes + instruction->prefix_end;
    if (instruction->encoding == X86_LEGACY)
        return (*prefix & 0xf0) == REX && *prefix & REX_B;
    return *prefix != TWO_BYTE_VEX && !(prefix[1] & INVERTED_B);
}

enum x86_register x86_spare_base(const uint8_t *bytes, const struct x86_instruction *instruction)
{
    unsigned eight = extends_base(bytes, instruction) ? 0xff00 : 0xff;
    unsigned spare = eight & ~(instruction->registers | 1U << RSP | 1U << R12);
    INVARIANT(spare);
    return (enum x86_register)__builtin_ctz(spare);
}

void x86_put_rebased(uint8_t **at, const uint8_t *bytes, const struct x86_instruction *instruction,
                     enum x86_register base)
{
    uint8_t *start = *at;
    x86_put_bytes(at, bytes, instruction->length);
    start[instruction->modrm_at] =
        (uint8_t)(MOD_LONG | (start[instruction->modrm_at] & 0x38U) | base % 8);
    write_32(start + instruction->displacement_at, 0);
}
