#include "core/code/unwind_table.h"

/* Pointer encodings and instructions, from the Linux Standard Base and DWARF. */
enum {
    POINTER_WORD = 0x00,
    POINTER_LEB128 = 0x01,
    POINTER_2_BYTES = 0x02,
    POINTER_4_BYTES = 0x03,
    POINTER_8_BYTES = 0x04,
    POINTER_WIDTH_MASK = 0x07,
    POINTER_SIGNED = 0x08,
    POINTER_PC_RELATIVE = 0x10,

    CFA_OFFSET = 0x80,
    CFA_OPERAND_MASK = 0x3f,
    CFA_DEF_CFA = 0x0c,
    CFA_DEF_CFA_REGISTER = 0x0d,
    CFA_DEF_CFA_OFFSET = 0x0e,
    CFA_DEF_CFA_EXPRESSION = 0x0f,
};

struct cursor {
    const uint8_t *section;
    size_t at;
    size_t end;
    bool overran;
};

static void take(struct cursor *in, void *value, size_t size_bytes)
{
    if (in->at > in->end || size_bytes > in->end - in->at) {
        in->overran = true;
        return;
    }
    __builtin_memcpy(value, in->section + in->at, size_bytes);
    in->at += size_bytes;
}

static uint8_t take_byte(struct cursor *in)
{
    uint8_t value = 0;
    take(in, &value, 1);
    return value;
}

static uint32_t take_32(struct cursor *in)
{
    uint32_t value = 0;
    take(in, &value, sizeof value);
    return value;
}

static uint64_t take_leb128(struct cursor *in)
{
    uint64_t value = 0;
    uint8_t byte = 0x80;
    for (unsigned shift = 0; (byte & 0x80) && shift < 64; shift += 7) {
        byte = take_byte(in);
        value |= (uint64_t)(byte & 0x7f) << shift;
    }
    return value;
}

static uintptr_t take_pointer(struct cursor *in, uint8_t encoding)
{
    uint16_t narrow = 0;
    uint64_t wide = 0;
    uintptr_t word = 0;
    switch (encoding & POINTER_WIDTH_MASK) {
    case POINTER_LEB128:
        return (uintptr_t)take_leb128(in);
    case POINTER_2_BYTES:
        take(in, &narrow, sizeof narrow);
        return encoding & POINTER_SIGNED ? (uintptr_t)(int16_t)narrow : narrow;
    case POINTER_4_BYTES:
        return encoding & POINTER_SIGNED ? (uintptr_t)(int32_t)take_32(in) : take_32(in);
    case POINTER_8_BYTES:
        take(in, &wide, sizeof wide);
        return (uintptr_t)wide;
    default:
        take(in, &word, sizeof word);
        return word;
    }
}

/* What a common entry (CIE) says about the entries that refer to it. */
struct common_entry {
    size_t at;
    uint8_t pointer_encoding;
    bool has_augmentation;
};

static struct common_entry read_common_entry(struct cursor in)
{
    struct common_entry common = { in.at, POINTER_WORD, false };
    in.at += 2 * sizeof(uint32_t) + 1;
    struct cursor letters = in;
    while (take_byte(&in))
        continue;
    common.has_augmentation = take_byte(&letters) == 'z';
    if (!common.has_augmentation)
        return common;

    /* Two alignments, the return address register and the augmentation's length. */
    for (int i = 0; i < 4; i++)
        take_leb128(&in);
    for (uint8_t letter = 0; (letter = take_byte(&letters));) {
        if (letter == 'R')
            common.pointer_encoding = take_byte(&in);
        else if (letter == 'L')
            take_byte(&in);
        else if (letter == 'P')
            take_pointer(&in, take_byte(&in));
    }
    return common;
}

static bool describes_frame(uint8_t instruction)
{
    return (instruction & ~CFA_OPERAND_MASK) == CFA_OFFSET ||
           (instruction >= CFA_DEF_CFA && instruction <= CFA_DEF_CFA_EXPRESSION);
}

void unwind_table_walk(const uint8_t *section, size_t size_bytes, uintptr_t address,
                       void (*visit)(void *context, const struct unwind_range *range),
                       void *context)
{
    struct common_entry common = { .at = SIZE_MAX };
    struct cursor table = { section, 0, size_bytes, false };
    for (uint32_t length = 0; (length = take_32(&table)) && length <= size_bytes - table.at;) {
        struct cursor entry = { section, table.at, table.at + length, false };
        uint32_t common_distance = take_32(&entry);
        size_t common_at = table.at - common_distance;
        bool is_function = common_distance != 0 && common_distance <= table.at;
        table.at += length;
        if (!is_function)
            continue;
        if (common.at != common_at)
            common = read_common_entry((struct cursor){ section, common_at, size_bytes, false });

        struct unwind_range range;
        range.start = common.pointer_encoding & POINTER_PC_RELATIVE ? address + entry.at : 0;
        range.start += take_pointer(&entry, common.pointer_encoding);
        range.size_bytes = take_pointer(&entry, common.pointer_encoding);
        if (entry.overran || !range.size_bytes)
            continue;
        uint64_t augmentation_bytes = common.has_augmentation ? take_leb128(&entry) : 0;
        entry.at += (size_t)augmentation_bytes;
        range.starts_mid_frame = describes_frame(take_byte(&entry));
        visit(context, &range);
    }
}
