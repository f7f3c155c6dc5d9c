#include "core/x86/form.h"

enum {
    /* The registers of a form's three fields. They differ, as a gather demands. */
    VVVV = 1,
    REG = 2,
    RM = 3,
    MODRM_WITH_SIB = 0x04,
    SIB_OF_NO_REGISTER = 0x25,
};

/* Whether ModRM's middle field chooses the operation, and in its register form the last may too. */
static bool is_group(const struct x86_instruction *instruction)
{
    static const bool groups[3][256] = {
        { [0x80 ... 0x83] = true,
          [0x8c] = true,
          [0x8e ... 0x8f] = true,
          [0xc0 ... 0xc7] = true,
          [0xd0 ... 0xdf] = true,
          [0xf6 ... 0xff] = true },
        { [0x00 ... 0x0d] = true,
          [0x18 ... 0x23] = true,
          [0x71 ... 0x73] = true,
          [0x78] = true,
          [0x90 ... 0x9f] = true,
          [0xae] = true,
          [0xba] = true,
          [0xc7] = true },
        { [0xf3] = true },
    };
    return instruction->map < 3 && groups[instruction->map][instruction->opcode];
}

static uint8_t with_plain_vvvv(uint8_t byte)
{
    return (byte & 0x78) == 0x78 ? byte : (uint8_t)((byte & 0x87) | (VVVV ^ 15) << 3);
}

/* Returns how many bytes the prefixes and the opcode take. */
static unsigned write_opcode(uint8_t *form, const uint8_t *bytes,
                             const struct x86_instruction *instruction)
{
    unsigned at = instruction->prefix_end, first = bytes[at];
    bool has_rex = (first & 0xf0) == 0x40;
    unsigned end = at + 1;
    if (instruction->encoding == X86_LEGACY)
        end += has_rex + (instruction->map < 2 ? instruction->map : 2U);
    else
        end += first == 0xc5 ? 2 : first == 0xc4 ? 3 : 4;
    for (unsigned i = 0; i < end; i++)
        form[i] = bytes[i];
    /* The bits that extend R, X and B; VEX has them inverted. */
    uint8_t dropped = is_group(instruction) ? 3 : 7;
    if (has_rex) {
        form[at] &= (uint8_t)~dropped;
    } else if (first == 0xc5) {
        form[at + 1] = with_plain_vvvv(bytes[at + 1]) | (dropped << 5 & 0x80);
    } else if (instruction->encoding != X86_LEGACY) {
        form[at + 1] |= (uint8_t)(dropped << 5);
        form[at + 2] = with_plain_vvvv(bytes[at + 2]);
    }
    return end;
}

static uint8_t *write_address(uint8_t *out)
{
    out[3] = X86_FORM_ADDRESS >> 24;
    return out + 4;
}

static uint8_t *write_modrm(uint8_t *out, unsigned modrm, const struct x86_instruction *instruction)
{
    bool keeps_fields = is_group(instruction);
    if (!instruction->has_address) {
        *out = (uint8_t)(keeps_fields ? modrm : 0xc0 | REG << 3 | RM);
        return out + 1;
    }
    out[0] = (uint8_t)((keeps_fields ? modrm & 0x38 : REG << 3) | MODRM_WITH_SIB);
    out[1] = SIB_OF_NO_REGISTER;
    return write_address(out + 2);
}

static unsigned modrm_bytes(unsigned modrm, const struct x86_instruction *instruction)
{
    if (!instruction->has_address)
        return 1;
    unsigned displacement_bytes = !instruction->displacement_at ? 0 : modrm >> 6 == 1 ? 1 : 4;
    return 1U + ((modrm & 7) == 4) + displacement_bytes;
}

/* Of a vector instruction, `enter` or `int`, the constant chooses the operation. Otherwise only 0
 * and -1 are special: `and` and `or` then need not read. */
static void write_immediate(uint8_t *out, const uint8_t *immediate, unsigned size_bytes,
                            const struct x86_instruction *instruction)
{
    bool is_kept = instruction->map ? size_bytes <= 2
                                    : instruction->opcode == 0xc8 || instruction->opcode == 0xcd;
    unsigned in_any = 0, in_all = 0xff;
    for (unsigned i = 0; i < size_bytes; i++) {
        in_any |= immediate[i];
        in_all &= immediate[i];
    }
    if (!is_kept && in_any && in_all != 0xff) {
        out[0] = 1;
        return;
    }
    for (unsigned i = 0; i < size_bytes; i++)
        out[i] = immediate[i];
}

union x86_form x86_form_of(const uint8_t *bytes, const struct x86_instruction *instruction)
{
    union x86_form form = { .words = { 0 } };
    unsigned at = write_opcode(form.bytes, bytes, instruction);
    uint8_t *out = form.bytes + at;
    if (x86_has_absolute_address(instruction)) {
        write_address(out);
        return form;
    }
    if (instruction->modrm_at) {
        out = write_modrm(out, bytes[at], instruction);
        at += modrm_bytes(bytes[at], instruction);
    }
    write_immediate(out, bytes + at, instruction->length - at, instruction);
    return form;
}
