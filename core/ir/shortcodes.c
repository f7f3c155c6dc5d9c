/* A shortcode goes through VEX as a write to an offset that no guest state has. When VEX has
 * assembled that, its bytes are replaced. */
#include "core/ir/shortcodes.h"

#if defined(VGA_amd64)

enum {
    FIRST_OFFSET = 1 << 20,
    N_VARIANTS = 256,
    MAX_SHORTCODES = 8,
    /* In the guest state's second shadow, which is unused. Seeing this one proves the rest. */
    TRIAL_OFFSET = 3 * sizeof(VexGuestArchState) - sizeof(uint64_t),
};

/* movq $operand, offset(%rbp); without the operand, the same from a register. */
struct __attribute__((packed)) assembled_put {
    uint8_t opcode[3];
    uint32_t offset;
    uint32_t operand;
};

static bool does_work;
static shortcode *known[MAX_SHORTCODES];

bool shortcodes_add(IRSB *out, shortcode *assemble, uint8_t variant, IRExpr *operand)
{
    Int index = 0;
    while (index < MAX_SHORTCODES && known[index] && known[index] != assemble)
        index++;
    INVARIANT(index < MAX_SHORTCODES);
    known[index] = assemble;
    Int offset = does_work ? FIRST_OFFSET + index * N_VARIANTS + variant : TRIAL_OFFSET;
    addStmtToIRSB(out, IRStmt_Put(offset, operand));
    return does_work;
}

static Int expand(uint8_t *buffer, Int n_bytes, uint32_t operand)
{
    uint32_t offset = ((const struct assembled_put *)buffer)->offset;
    does_work |= offset == TRIAL_OFFSET;
    uint32_t index = (offset - FIRST_OFFSET) / N_VARIANTS;
    if (index >= MAX_SHORTCODES)
        return n_bytes;
    return (Int)(known[index](buffer, (uint8_t)offset, operand) - buffer);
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
    if (n_bytes == sizeof *write && buffer[0] == 0x48 && buffer[1] == 0xc7 && buffer[2] == 0x85)
        return expand(buffer, n_bytes, write->operand);
    if (n_bytes == offsetof(struct assembled_put, operand) && (buffer[0] & ~4) == 0x48 &&
        buffer[1] == 0x89 && (buffer[2] & 0xc7) == 0x85)
        return expand(buffer, n_bytes, (buffer[0] & 4U) << 1 | (buffer[2] >> 3 & 7U));
    return shorten_exit(buffer, n_bytes);
}

#else

bool shortcodes_add(IRSB *out, shortcode *assemble, uint8_t variant, IRExpr *operand)
{
    (void)out, (void)assemble, (void)variant, (void)operand;
    return false;
}

#endif
