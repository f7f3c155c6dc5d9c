/* A shortcode goes through VEX as the write of a constant to an offset that no guest state has.
 * When VEX has assembled that, its bytes are replaced. They may use %rax, which VEX never
 * allocates, and the host's flags, which never live from one statement to the next. */
#include "core/ir/shortcodes.h"

#include "core/ir/counting.h"
#include "core/ir/emit.h"

#if defined(VGA_amd64)

enum {
    FIRST_OFFSET = 1 << 20,
    /* In the guest state's second shadow, which is unused. Seeing this one proves the rest. */
    TRIAL_OFFSET = 3 * sizeof(VexGuestArchState) - sizeof(uint64_t),
};

/* movq $operand, offset(%rbp) */
struct __attribute__((packed)) assembled_put {
    uint8_t opcode[3];
    uint32_t offset;
    uint32_t operand;
};

static bool does_work;

bool shortcodes_add(IRSB *out, enum shortcode shortcode, uint32_t operand)
{
    Int offset = does_work ? FIRST_OFFSET + (Int)shortcode : TRIAL_OFFSET;
    addStmtToIRSB(out, IRStmt_Put(offset, emit_word(operand)));
    return does_work;
}

static uint8_t *put_32(uint8_t *at, uint32_t value)
{
    __builtin_memcpy(at, &value, sizeof value);
    return at + sizeof value;
}

/* An instruction's first bytes, and a 32-bit displacement. */
static uint8_t *put(uint8_t *at, const char *opcode, size_t displacement)
{
    while (*opcode)
        *at++ = (uint8_t)*opcode++;
    return put_32(at, (uint32_t)displacement);
}

static uint8_t *assemble(uint8_t *at, enum shortcode shortcode, uint32_t operand)
{
    const size_t progress = (size_t)REGISTER_OFFSET(progress);
    switch (shortcode) {
    case SHORTCODE_OPEN_BLOCK:
        at = put(at, "\xc7\x85", (size_t)REGISTER_OFFSET(open_block)); /* movl $, (%rbp) */
        at = put_32(at, operand + 1);
        __attribute__((fallthrough));
    case SHORTCODE_BLOCK:
        at = put(at, "\x48\x8b\x85", (size_t)REGISTER_OFFSET(counters)); /* mov (%rbp), %rax */
        return put(at, "\x48\xff\x80", operand * sizeof(uint64_t));     /* incq (%rax) */
    case SHORTCODE_PROGRESS:
        return put_32(put(at, "\x81\x85", progress), operand); /* addl $, (%rbp) */
    default:
        at = put(at, "\x8b\x85", progress);       /* mov (%rbp), %eax */
        at = put(at, "\x05", operand);            /* add $, %eax */
        return put(at, "\x48\x89\x85", progress); /* mov %rax, (%rbp) */
    }
}

/* VEX ends a block by moving its target through %r11 to the guest's %rip. One store will do. */
static Int shorten_exit(uint8_t *buffer, Int n_bytes)
{
    enum {
        SKIP_BYTES = 2,
        MOVE_BYTES = 7,
        JUMP_BYTES = 13,
        EXIT_BYTES = 2 * MOVE_BYTES + JUMP_BYTES,
    };
    bool is_conditional = n_bytes == SKIP_BYTES + EXIT_BYTES && buffer[0] >> 4 == 7;
    uint8_t *at = buffer + (is_conditional ? SKIP_BYTES : 0);
    if (at + EXIT_BYTES != buffer + n_bytes || __builtin_memcmp(at, "\x49\xc7\xc3", 3) != 0 ||
        __builtin_memcmp(at + MOVE_BYTES, "\x4c\x89\x9d", 3) != 0 ||
        __builtin_memcmp(at + 2 * MOVE_BYTES, "\x49\xbb", 2) != 0)
        return n_bytes;
    struct assembled_put write = { { 0x48, 0xc7, 0x85 },
                                   ((const struct assembled_put *)(at + MOVE_BYTES))->offset,
                                   ((const struct assembled_put *)at)->offset };
    *(struct assembled_put *)at = write;
    VG_(memmove)(at + sizeof write, at + 2 * MOVE_BYTES, JUMP_BYTES);
    if (is_conditional)
        buffer[1] = sizeof write + JUMP_BYTES;
    return (Int)(at - buffer) + (Int)sizeof write + JUMP_BYTES;
}

/* All but the buffer is passed on as it came; the types differ between versions of VEX. */
typedef Int assembler(UWord, uint8_t *buffer, UWord, UWord, UWord, UWord, UWord, UWord, UWord,
                      UWord);
assembler assemble_with_shortcodes REPLACES("emit_AMD64Instr");
assembler assemble_as_vex __asm__("__real_emit_AMD64Instr");

Int assemble_with_shortcodes(UWord a, uint8_t *buffer, UWord c, UWord d, UWord e, UWord f, UWord g,
                             UWord h, UWord i, UWord j)
{
    Int n_bytes = assemble_as_vex(a, buffer, c, d, e, f, g, h, i, j);
    const struct assembled_put *write = (const void *)buffer;
    if (n_bytes != sizeof *write || buffer[0] != 0x48 || buffer[1] != 0xc7 || buffer[2] != 0x85)
        return shorten_exit(buffer, n_bytes);
    does_work |= write->offset == TRIAL_OFFSET;
    uint32_t shortcode = write->offset - FIRST_OFFSET;
    if (shortcode > SHORTCODE_CLOSING_PROGRESS)
        return n_bytes;
    return (Int)(assemble(buffer, shortcode, write->operand) - buffer);
}

#else

bool shortcodes_add(IRSB *out, enum shortcode shortcode, uint32_t operand)
{
    (void)out, (void)shortcode, (void)operand;
    return false;
}

#endif
