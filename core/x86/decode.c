#include "core/x86/decode.h"

#include "core/x86/opcodes.h"

enum {
    /* No run of prefixes, opcode, address and immediate is read beyond this. */
    LOOKAHEAD_BYTES = 32,
    N_ENCODINGS = 3,
    N_SELECTORS = 4,
    ALL_REGISTERS = 0xffff,
};

enum prefix {
    OPERAND_SIZE = 1,
    ADDRESS_SIZE = 2,
    LOCK = 4,
    REPEAT = 8,
    FS_SEGMENT = 16,
    GS_SEGMENT = 32,
    NULL_SEGMENT = 64,
    /* A REX prefix with another prefix after it, which the CPU ignores. */
    STRAY_REX = 128,
};

enum rex_bit {
    REX_B = 1,
    REX_X = 2,
    REX_R = 4,
    REX_W = 8,
};

/* The prefix that selects among an opcode's instructions, as VEX's field has it. */
enum selector {
    BY_NONE,
    BY_66,
    BY_F3,
    BY_F2,
};

static const uint8_t prefix_of_byte[256] = {
    [0x26] = NULL_SEGMENT, [0x2e] = NULL_SEGMENT, [0x36] = NULL_SEGMENT,
    [0x3e] = NULL_SEGMENT, [0x64] = FS_SEGMENT,   [0x65] = GS_SEGMENT,
    [0x66] = OPERAND_SIZE, [0x67] = ADDRESS_SIZE, [0xf0] = LOCK,
    [0xf2] = REPEAT,       [0xf3] = REPEAT,       [0x40 ... 0x4f] = STRAY_REX,
};

struct decoding {
    const uint8_t *bytes;
    unsigned at;
    /* A set of `enum prefix`, and an `enum selector`. */
    unsigned prefixes;
    unsigned selector;
    /* The REX prefix, or the like bits of VEX or EVEX; 0 if there is none. */
    unsigned rex;
    unsigned vvvv;
    bool is_256_bits;
    struct x86_instruction result;
};

/* One more than the number of the first rule that may fit, or 0. Each is found at its first use. */
static uint8_t first_rules[N_ENCODINGS][X86_N_MAPS][N_SELECTORS][256];

static void read_legacy_prefixes(struct decoding *d)
{
    for (; d->at < X86_MAX_BYTES && prefix_of_byte[d->bytes[d->at]]; d->at++) {
        unsigned byte = d->bytes[d->at], prefix = prefix_of_byte[byte];
        if (prefix == STRAY_REX && !prefix_of_byte[d->bytes[d->at + 1]])
            break;
        d->prefixes |= prefix;
        if (prefix == REPEAT)
            d->selector = byte == 0xf3 ? BY_F3 : BY_F2;
        else if (prefix == OPERAND_SIZE && d->selector == BY_NONE)
            d->selector = BY_66;
    }
    d->result.prefix_end = (uint8_t)d->at;
}

/* False if it is invalid, or uses the further registers of APX. */
static bool read_vector_prefix(struct decoding *d)
{
    const uint8_t *prefix = d->bytes + d->at;
    bool is_short = prefix[0] == 0xc5, is_evex = prefix[0] == 0x62;
    unsigned last = prefix[is_short ? 1 : 2];
    if (d->rex || d->prefixes & (OPERAND_SIZE | REPEAT | LOCK) || (is_evex && !(last & 4)))
        return false;
    unsigned rxb = (prefix[1] >> 5) ^ 7U;
    d->rex = is_short ? rxb & REX_R : rxb | (last >> 4 & REX_W);
    d->vvvv = ~last >> 3 & 15;
    d->is_256_bits = last & 4;
    d->selector = last & 3;
    d->at += is_short ? 2 : is_evex ? 4 : 3;
    d->result.encoding = is_evex ? X86_EVEX : X86_VEX;
    d->result.map = is_short ? 1 : prefix[1] & (is_evex ? 15 : 31);
    return d->result.map < X86_N_MAPS;
}

static bool read_opcode(struct decoding *d)
{
    if ((d->bytes[d->at] & 0xf0) == 0x40)
        d->rex = d->bytes[d->at++];
    unsigned byte = d->bytes[d->at];
    if (byte == 0x0f) {
        unsigned next = d->bytes[++d->at];
        d->result.map = next == 0x38 ? 2 : next == 0x3a ? 3 : 1;
        d->at += d->result.map > 1;
    } else if ((byte == 0xc4 || byte == 0xc5 || byte == 0x62) && !read_vector_prefix(d)) {
        return false;
    }
    d->result.opcode = d->bytes[d->at++];
    return true;
}

static bool fits_opcode(const struct opcode_rule *rule, const struct decoding *d)
{
    return rule->first <= d->result.opcode && d->result.opcode <= rule->last &&
           rule->fit & 1U << d->result.encoding &&
           (!(rule->fit & ANY_PREFIX) || rule->fit & (unsigned)BARE << d->selector);
}

static bool fits_operands(const struct opcode_rule *rule, const struct decoding *d)
{
    if (!((rule->fit & ALL_CONDITIONS) | rule->extensions | rule->modrm))
        return true;
    unsigned modrm = d->bytes[d->at];
    unsigned met = (modrm >= 0xc0 ? IF_REGISTER : IF_MEMORY) | (d->is_256_bits ? IF_L1 : IF_L0) |
                   (d->rex & REX_W ? IF_W1 : IF_W0) | (d->vvvv ? 0 : IF_NO_VVVV) |
                   (d->rex & REX_B ? 0 : IF_NO_REX_B);
    return !(rule->fit & ALL_CONDITIONS & ~met) && (!rule->modrm || rule->modrm == modrm) &&
           (!rule->extensions || rule->extensions >> (modrm >> 3 & 7) & 1);
}

static const struct opcode_rule *find_rule(const struct decoding *d)
{
    const struct opcode_map *map = &x86_opcode_maps[d->result.map];
    uint8_t *first = &first_rules[d->result.encoding][d->result.map][d->selector][d->result.opcode];
    if (LIKELY_TRUE(*first) && fits_operands(&map->rules[*first - 1], d))
        return &map->rules[*first - 1];
    for (size_t i = *first; i < map->n_rules; i++) {
        if (!fits_opcode(&map->rules[i], d))
            continue;
        if (!*first)
            *first = (uint8_t)(i + 1);
        if (fits_operands(&map->rules[i], d))
            return &map->rules[i];
    }
    return NULL;
}

static bool has(unsigned form, enum opcode_form part)
{
    return (form & part) == part;
}

static uint8_t extended(const struct decoding *d, unsigned field, enum rex_bit bit)
{
    return (uint8_t)((field & 7) | (d->rex & bit ? 8 : 0));
}

/* Without a REX prefix, bytes 4 to 7 are %ah to %bh. */
static void note_register(struct decoding *d, unsigned number, bool is_byte)
{
    d->result.registers |= (uint16_t)(1U << (is_byte && !d->rex ? number & 3 : number));
}

static void read_displacement(struct decoding *d, unsigned size_bytes)
{
    const uint8_t *bytes = d->bytes + d->at;
    d->result.displacement_at = (uint8_t)d->at;
    d->at += size_bytes;
    if (size_bytes == 1)
        d->result.displacement = (bytes[0] ^ 0x80) - 0x80;
    else
        d->result.displacement = (int32_t)((uint32_t)(bytes[0] | bytes[1] << 8 | bytes[2] << 16) |
                                           (uint32_t)bytes[3] << 24);
}

static void read_address(struct decoding *d, unsigned modrm, unsigned form)
{
    struct x86_instruction *result = &d->result;
    unsigned mode = modrm >> 6, base = modrm & 7;
    bool has_sib = base == 4;
    if (has_sib) {
        unsigned sib = d->bytes[d->at++];
        uint8_t index = extended(d, sib >> 3, REX_X);
        base = sib & 7;
        if (index != 4 || has(form, GATHERS)) {
            result->index = index;
            result->scale_log2 = (uint8_t)(sib >> 6);
            if (!has(form, GATHERS))
                note_register(d, index, false);
        }
    }
    if (mode == 0 && base == 5) {
        result->base = has_sib ? X86_NO_REGISTER : X86_RIP;
        read_displacement(d, 4);
    } else {
        result->base = extended(d, base, REX_B);
        note_register(d, result->base, false);
        if (mode)
            read_displacement(d, mode == 1 ? 1 : 4);
    }
    result->has_address = true;
    if (!has(form, NO_ACCESS))
        result->traits |= X86_TOUCHES_MEMORY | X86_MAY_FAULT;
}

static void read_modrm(struct decoding *d, unsigned form)
{
    d->result.modrm_at = (uint8_t)d->at;
    unsigned modrm = d->bytes[d->at++];
    if (has(form, REG))
        note_register(d, extended(d, modrm >> 3, REX_R), has(form, REG8));
    if (modrm < 0xc0 && !has(form, NO_MODE)) {
        read_address(d, modrm, form);
        return;
    }
    d->result.base = extended(d, modrm, REX_B);
    if (has(form, RM))
        note_register(d, d->result.base, has(form, RM8));
}

static bool has_16_bit_operand(const struct decoding *d)
{
    return d->prefixes & OPERAND_SIZE && !(d->rex & REX_W);
}

static void read_immediate(struct decoding *d, unsigned immediate)
{
    if (immediate <= IMM24)
        d->at += immediate;
    else if (immediate == REL8 || immediate == REL32)
        read_displacement(d, immediate == REL8 ? 1 : 4);
    else if (immediate == ABSOLUTE)
        d->at += d->prefixes & ADDRESS_SIZE ? 4 : 8;
    else if (immediate == IMM64 && d->rex & REX_W)
        d->at += 8;
    else
        d->at += has_16_bit_operand(d) ? 2 : 4;
}

static void read_operands(struct decoding *d, const struct opcode_rule *rule)
{
    unsigned form = rule->form;
    d->result.kind = (uint8_t)(form >> KIND_SHIFT);
    d->result.traits = (uint8_t)(form >> TRAITS_SHIFT);
    d->result.registers = rule->registers;
    if (d->result.encoding == X86_EVEX)
        d->result.traits |= X86_USES_AVX512;
    if (has(form, MODRM))
        read_modrm(d, form);
    if (has(form, IN_OPCODE))
        note_register(d, extended(d, d->result.opcode, REX_B), has(form, IN_OPCODE8));
    if (has(form, VVVV))
        note_register(d, d->vvvv, false);
    read_immediate(d, form & IMMEDIATE_BITS);
}

static bool is_special_by_prefix(const struct decoding *d)
{
    const struct x86_instruction *result = &d->result;
    bool is_transfer = result->kind >= X86_BRANCH && result->kind <= X86_RETURN;
    if (d->prefixes & (GS_SEGMENT | STRAY_REX))
        return true;
    /* Intel ignores the prefix, and AMD cuts the target down to 16 bits. */
    if (is_transfer && has_16_bit_operand(d))
        return true;
    if (d->prefixes & LOCK && (is_transfer || result->kind == X86_REPEATED))
        return true;
    return d->prefixes & ADDRESS_SIZE && (result->base == X86_RIP || result->kind == X86_REPEATED ||
                                          (is_transfer && result->has_address));
}

static void apply_prefixes(struct decoding *d)
{
    if (d->prefixes & FS_SEGMENT)
        d->result.traits |= X86_USES_FS;
    if (d->prefixes & ADDRESS_SIZE)
        d->result.traits |= X86_SHORT_ADDRESS;
    /* It is invalid on most instructions. */
    if (d->prefixes & LOCK)
        d->result.traits |= X86_MAY_FAULT;
    if (is_special_by_prefix(d))
        d->result.kind = X86_SPECIAL;
}

/* Four rotations of %rdi that come to none, and an exchange of a register with itself. */
static bool is_client_request(const uint8_t *bytes)
{
    static const uint8_t start[X86_REQUEST_BYTES - 1] = {
        0x48, 0xc1, 0xc7, 3,    0x48, 0xc1, 0xc7, 13,   0x48,
        0xc1, 0xc7, 61,   0x48, 0xc1, 0xc7, 51,   0x48, 0x87,
    };
    for (size_t i = 0; i < sizeof(start); i++) {
        if (bytes[i] != start[i])
            return false;
    }
    unsigned modrm = bytes[sizeof(start)];
    return modrm == 0xdb || modrm == 0xc9 || modrm == 0xd2 || modrm == 0xff;
}

/* As one function it keeps its state in registers. */
__attribute__((flatten)) struct x86_instruction x86_decode(const uint8_t *bytes, size_t n_readable)
{
    static const struct x86_instruction unknown = { .kind = X86_UNKNOWN };
    uint8_t padded[LOOKAHEAD_BYTES];
    if (RARELY_TRUE(n_readable < LOOKAHEAD_BYTES)) {
        for (size_t i = 0; i < LOOKAHEAD_BYTES; i++)
            padded[i] = i < n_readable ? bytes[i] : 0;
        bytes = padded;
    }
    struct decoding d = {
        .bytes = bytes,
        .result = { .base = X86_NO_REGISTER, .index = X86_NO_REGISTER },
    };
    read_legacy_prefixes(&d);
    const struct opcode_rule *rule = read_opcode(&d) ? find_rule(&d) : NULL;
    if (!rule)
        return unknown;
    read_operands(&d, rule);
    if (d.at > X86_MAX_BYTES || d.at > n_readable)
        return unknown;
    if (d.prefixes)
        apply_prefixes(&d);
    if (d.result.opcode == 0xc1 && is_client_request(bytes)) {
        d.result.kind = X86_SPECIAL;
        d.at = X86_REQUEST_BYTES;
    }
    if (d.result.kind >= X86_FLOATING_STACK) {
        d.result.traits &= (uint8_t) ~(X86_OVERWRITES_FLAGS | X86_IGNORES_FLAGS);
        d.result.traits |= X86_MAY_FAULT;
        d.result.registers = ALL_REGISTERS;
    }
    d.result.length = (uint8_t)d.at;
    return d.result;
}
