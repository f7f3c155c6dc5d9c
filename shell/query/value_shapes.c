#include "shell/query/value_shapes.h"

enum {
    MAX_LIKENESS_DEPTH = 14,
    MAX_COPIES = 256,
    MAX_ADDRESS_DEPTH = 6,
};

struct value *value_origin(const struct value *value)
{
    for (int i = 0; i < MAX_COPIES && value_is_copy(value); i++)
        value = value->operands[0];
    return (struct value *)value;
}

int64_t value_constant(const struct value *constant)
{
    unsigned n_spare_bits = constant->width < 8 ? 64 - 8 * constant->width : 0;
    return (int64_t)(constant->number << n_spare_bits) >> n_spare_bits;
}

const struct value *value_less_constants(const struct value *value, uint64_t *sum)
{
    for (int i = 0; i < MAX_LIKENESS_DEPTH; i++) {
        value = value_origin(value);
        if ((value->op != OP_ADD && value->op != OP_SUBTRACT) || value->is_floating ||
            value->operands[1]->op != OP_CONSTANT || value->operands[1]->width > sizeof *sum)
            break;
        uint64_t amount = (uint64_t)value_constant(value->operands[1]);
        *sum += value->op == OP_ADD ? amount : -amount;
        value = value->operands[0];
    }
    return value;
}

/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it. */
static bool is_like(const struct value *a, const struct value *b, int depth)
{
    if (a->is_fixed && b->is_fixed)
        return a->base == b->base && a->offset == b->offset;
    uint64_t sums[2] = { 0 };
    a = value_less_constants(a, &sums[0]);
    b = value_less_constants(b, &sums[1]);
    if (a == b || sums[0] != sums[1])
        return sums[0] == sums[1];
    bool is_pure = a->op < N_MACHINE_OPS && a->op != OP_OBSCURE;
    if (!depth || !is_pure || a->op != b->op || a->number != b->number ||
        a->n_operands != b->n_operands || (a->op == OP_LOAD && a->width != b->width))
        return false;
    for (uint32_t i = 0; i < a->n_operands; i++)
        if (!is_like(a->operands[i], b->operands[i], depth - 1))
            return false;
    return true;
}

bool value_is_like(const struct value *a, const struct value *b)
{
    return is_like(a, b, MAX_LIKENESS_DEPTH);
}

bool value_is_same_place(const struct value *a, const struct value *b)
{
    if (a->op == VALUE_RECALL || a->op == VALUE_ASSIGN)
        return (b->op == VALUE_RECALL || b->op == VALUE_ASSIGN) && a->variable == b->variable;
    return (a->op == OP_LOAD || a->op == OP_STORE) && (b->op == OP_LOAD || b->op == OP_STORE) &&
           a->width == b->width && value_is_like(a->operands[0], b->operands[0]);
}

/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it. */
static bool is_from_frame(const struct value *address, uint64_t *offset, int depth)
{
    for (int i = 0; i < MAX_COPIES && (address->op == OP_MOVE || address->op == OP_PUT); i++)
        address = address->operands[0];
    if (address->is_fixed) {
        *offset += (uint64_t)address->offset;
        return address->base;
    }
    if (!depth || (address->op != OP_ADD && address->op != VALUE_MEETING))
        return false;
    bool has_frame = is_from_frame(address->operands[0], offset, depth - 1);
    return (address->op == OP_ADD && is_from_frame(address->operands[1], offset, depth - 1)) ||
           has_frame;
}

bool value_is_from_frame(const struct value *address, uint64_t *offset)
{
    return is_from_frame(address, offset, MAX_ADDRESS_DEPTH);
}
