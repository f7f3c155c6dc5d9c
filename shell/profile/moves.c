#include "shell/profile/moves.h"

#include "core/x86/decode.h"

#include <string.h>

enum {
    REX_W = 8,
    REX_R = 4,
    REX_B = 1,
    NEAR_BYTES = 48,
};

struct code_bytes moves_code(const struct elf_image *image, uint64_t address)
{
    GElf_Ehdr header;
    GElf_Phdr part;
    size_t file_bytes = 0;
    const char *file = image ? elf_rawfile(image->elf, &file_bytes) : NULL;
    if (!file || !gelf_getehdr(image->elf, &header) || header.e_machine != EM_X86_64)
        return (struct code_bytes){ 0 };
    for (int i = 0; i < header.e_phnum && gelf_getphdr(image->elf, i, &part); i++)
        if (part.p_type == PT_LOAD && address - part.p_vaddr < part.p_filesz &&
            part.p_offset <= file_bytes && part.p_filesz <= file_bytes - part.p_offset)
            return (struct code_bytes){ (const uint8_t *)file + part.p_offset, part.p_vaddr,
                                        part.p_vaddr + part.p_filesz };
    return (struct code_bytes){ 0 };
}

struct decoded {
    struct x86_instruction is;
    const uint8_t *bytes;
    uint8_t rex;
    /* ModRM's middle field, as a register and as a part of the opcode. */
    uint8_t reg;
    uint8_t group;
};

static uint16_t bit_of(unsigned number)
{
    return number < N_REGISTERS ? (uint16_t)(1U << number) : 0;
}

static int64_t immediate_of(const struct decoded *code, size_t size_bytes)
{
    const uint8_t *end = code->bytes + code->is.length;
    int32_t wide = 0;
    if (size_bytes == 1)
        return (end[-1] ^ 0x80) - 0x80;
    memcpy(&wide, end - sizeof wide, sizeof wide);
    return GINT32_FROM_LE(wide);
}

static bool only_compares(const struct decoded *code)
{
    uint8_t opcode = code->is.opcode;
    return (opcode >= 0x38 && opcode <= 0x3d) || opcode == 0x84 || opcode == 0x85 ||
           opcode == 0xa8 || opcode == 0xa9 ||
           (opcode >= 0x80 && opcode <= 0x83 && code->group == 7) ||
           ((opcode == 0xf6 || opcode == 0xf7) && code->group == 0);
}

static bool is_vector(const struct x86_instruction *is)
{
    uint8_t opcode = is->opcode;
    return is->map == 1 && ((opcode >= 0x10 && opcode <= 0x2b) ||
                            (opcode >= 0x51 && opcode <= 0x7f) || opcode >= 0xd0);
}

static bool writes_memory(const struct decoded *code)
{
    uint8_t opcode = code->is.opcode;
    if (code->is.map == 1)
        return opcode == 0x11 || opcode == 0x13 || opcode == 0x17 || opcode == 0x29 ||
               opcode == 0x7f || opcode == 0xd6;
    return !code->is.map &&
           (opcode == 0x88 || opcode == 0x89 || opcode == 0xc6 || opcode == 0xc7 ||
            ((opcode == 0x01 || opcode == 0x29 || (opcode | 3) == 0x83) && !only_compares(code)));
}

/* The decoder does not tell what is read from what is written. */
static uint16_t spoiled_by(const struct decoded *code)
{
    const struct x86_instruction *is = &code->is;
    bool is_plain = !is->map && is->encoding == X86_LEGACY;
    if ((is_plain && only_compares(code)) || (is->has_address && writes_memory(code)))
        return 0;
    if (is_plain && is->opcode >= 0x50 && is->opcode <= 0x57)
        return bit_of(RSP);
    if (is->has_address && (is_vector(is) || (is->map == 1 && is->opcode == 0x1f)))
        return 0;
    /* `movq %rax, %xmm0` */
    if (is->map == 1 && is->opcode == 0x6e)
        return 0;
    if (is_plain && !is->has_address && (is->opcode == 0x89 || (is->opcode & 0xc7) == 0x01))
        return bit_of(is->base);
    if ((is_plain && (is->opcode == 0x8b || is->opcode == 0x8d || is->opcode == 0x63 ||
                      (is->opcode & 0xc7) == 0x03)) ||
        (is->map == 1 && ((is->opcode & 0xf6) == 0xb6 || (is->opcode & 0xf0) == 0x40)))
        return bit_of(code->reg);
    return is->registers;
}

static void set(struct move *move, enum move_kind kind, uint8_t target, uint8_t source)
{
    move->kind = kind;
    move->target = target;
    move->source = source;
}

static void set_address(struct move *move, uint8_t target, uint8_t base, int64_t displacement)
{
    set(move, MOVE_ADDRESS, target, X86_NO_REGISTER);
    move->operand = (struct operand){ base, X86_NO_REGISTER, 0, displacement };
}

static void read_wide(struct move *move, const struct decoded *code)
{
    const struct x86_instruction *is = &code->is;
    uint8_t other = is->has_address ? X86_NO_REGISTER : is->base;
    if (is->map == 1 && (is->opcode & 0xf0) == 0x40)
        set(move, MOVE_COPY_IF, code->reg, other);
    if (is->map)
        return;
    if (is->opcode == 0x89)
        set(move, is->has_address ? MOVE_STORE : MOVE_COPY, other, code->reg);
    else if (is->opcode == 0x8b)
        set(move, is->has_address ? MOVE_LOAD : MOVE_COPY, code->reg, other);
    else if (is->opcode == 0x8d)
        set(move, MOVE_ADDRESS, code->reg, X86_NO_REGISTER);
    else if (is->opcode == 0x01 && !is->has_address)
        set(move, MOVE_ADD, other, code->reg);
    else if (is->opcode == 0x03)
        set(move, MOVE_ADD, code->reg, other);
    else if (is->opcode == 0x05)
        set_address(move, RAX, RAX, immediate_of(code, 4));
    else if ((is->opcode == 0x81 || is->opcode == 0x83) && !is->has_address &&
             (code->group == 0 || code->group == 5))
        set_address(move, other, other,
                    (code->group ? -1 : 1) * immediate_of(code, is->opcode == 0x83 ? 1 : 4));
}

static enum move_kind kind_of(const struct x86_instruction *is)
{
    switch (is->kind) {
    case X86_BRANCH:
        return MOVE_BRANCH;
    case X86_JUMP:
    case X86_JUMP_INDIRECT:
        return MOVE_JUMP;
    case X86_CALL:
    case X86_CALL_INDIRECT:
        return MOVE_CALL;
    case X86_RETURN:
        return MOVE_RETURN;
    case X86_SPECIAL:
    case X86_UNKNOWN:
        return MOVE_END;
    default:
        return MOVE_OTHER;
    }
}

struct move moves_at(const struct code_bytes *code, uint64_t address)
{
    struct move move = { MOVE_END, address, .target = X86_NO_REGISTER, .source = X86_NO_REGISTER };
    if (address < code->start || address >= code->end)
        return move;
    struct decoded decoded = { .bytes = code->first + (address - code->start) };
    decoded.is = x86_decode(decoded.bytes, code->end - address);
    const struct x86_instruction *is = &decoded.is;
    move.kind = kind_of(is);
    if (move.kind == MOVE_END)
        return move;
    move.next = address + is->length;
    if (is->kind == X86_BRANCH || is->kind == X86_JUMP || is->kind == X86_CALL)
        move.destination = move.next + (uint64_t)is->displacement;
    if (move.kind != MOVE_OTHER) {
        move.spoiled = move.kind == MOVE_CALL ? CALLER_SAVED : 0;
        return move;
    }
    uint8_t prefix = decoded.bytes[is->prefix_end];
    decoded.rex = is->encoding == X86_LEGACY && (prefix & 0xf0) == 0x40 ? prefix : 0;
    decoded.group = is->modrm_at ? decoded.bytes[is->modrm_at] >> 3 & 7 : 0;
    decoded.reg = decoded.group | (decoded.rex & REX_R ? 8 : 0);
    move.spoiled =
        is->encoding == X86_LEGACY || is_vector(is) ? spoiled_by(&decoded) : is->registers;
    if (is->traits & (X86_USES_FS | X86_SHORT_ADDRESS))
        return move;
    move.writes_operand = is->has_address && writes_memory(&decoded);
    move.operand = (struct operand){ is->base, is->index, is->scale_log2, is->displacement };
    if (is->has_address && is->base == X86_RIP)
        move.operand = (struct operand){ X86_NO_REGISTER, X86_NO_REGISTER, 0,
                                         (int64_t)move.next + is->displacement };
    if (decoded.rex & REX_W)
        read_wide(&move, &decoded);
    else if (!is->map && (is->opcode & 0xf8) == 0xb8 && is->length >= 5)
        set_address(&move, (is->opcode & 7) | (decoded.rex & REX_B ? 8 : 0), X86_NO_REGISTER,
                    immediate_of(&decoded, 4));
    return move;
}

bool moves_mention(const struct code_bytes *code, uint64_t address, uint64_t number)
{
    if (address <= code->start || address >= code->end || number > UINT32_MAX)
        return false;
    uint32_t written = GUINT32_TO_LE((uint32_t)number);
    uint64_t n_bytes = MIN(address - code->start, NEAR_BYTES);
    return memmem(code->first + (address - code->start - n_bytes), n_bytes, &written,
                  sizeof written);
}
