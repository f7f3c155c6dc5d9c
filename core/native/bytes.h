/* Writing x86-64 machine code. Each function returns the end of what it wrote. The tool is linked
 * below 2 GiB, so 32 bits address its code and its tables. */
#pragma once

#include "core/valgrind/api.h"

/* VEX never allocates these, so our code may change them, and the flags. */
enum {
    RAX = 0,
    RCX = 1,
    RDX = 2,
    R11 = 11,
};

/* The guest state is at %rbp. */
#define GUEST_OFFSET(field) offsetof(VexGuestArchState, field)

static inline __attribute__((always_inline)) uint8_t *put_bytes(uint8_t *at, const void *bytes,
                                                                size_t size_bytes)
{
    __builtin_memcpy(at, bytes, size_bytes);
    return at + size_bytes;
}

/* A string literal's bytes; and the same, followed by a number or an address. */
#define PUT(at, bytes) put_bytes(at, bytes, sizeof(bytes) - 1)
#define PUT_8(at, bytes, value) put_bytes(PUT(at, bytes), &(uint8_t){ (uint8_t)(value) }, 1)
#define PUT_32(at, bytes, value) \
    put_bytes(PUT(at, bytes), &(uint32_t){ (uint32_t)(UWord)(value) }, 4)

#define STARTS_WITH(at, bytes) (__builtin_memcmp(at, bytes, sizeof(bytes) - 1) == 0)

static inline int32_t read_32(const uint8_t *at)
{
    int32_t value = 0;
    __builtin_memcpy(&value, at, sizeof value);
    return value;
}

static inline uint8_t *put_copy(uint8_t *at, uint32_t from_register, uint32_t to_register)
{
    *at++ = (uint8_t)(0x48 | from_register / 8 << 2 | to_register / 8);
    return PUT_8(at, "\x89", 0xc0 | from_register % 8 << 3 | to_register % 8);
}

/* Into %rax. */
static inline uint8_t *put_constant(uint8_t *at, uint64_t value)
{
    return value >> 32 ? put_bytes(PUT(at, "\x48\xb8"), &value, sizeof value)
                       : PUT_32(at, "\xb8", value);
}

/* Generated code is too far from the tool's for a relative jump. */
static inline uint8_t *put_far_jump(uint8_t *at, const void *target)
{
    return PUT(put_constant(at, (UWord)target), "\xff\xe0"); /* jmp *%rax */
}
