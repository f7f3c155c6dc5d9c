#include "shell/query/pointer_holders.h"

enum {
    MAX_OFFSET = 1 << 20
};

int32_t holders_moved(int32_t offset, int64_t distance)
{
    if (offset == NO_POINTER || offset == SOME_OFFSET)
        return offset;
    int64_t sum = offset + distance;
    return sum > -MAX_OFFSET && sum < MAX_OFFSET ? (int32_t)sum : NO_POINTER;
}

struct slot *holders_slot(struct holders *holders, const struct operand *operand)
{
    for (struct slot *slot = holders->slots; slot < holders->slots + holders->n_slots; slot++)
        if (slot->base == operand->base && slot->displacement == operand->displacement &&
            operand->index == X86_NO_REGISTER)
            return slot;
    return NULL;
}

int32_t holders_in(const struct holders *holders, unsigned number)
{
    return number < N_REGISTERS ? holders->registers[number] : NO_POINTER;
}

void holders_put(struct holders *holders, const struct operand *operand, int32_t offset)
{
    struct slot *slot = holders_slot(holders, operand);
    if (slot)
        *slot = holders->slots[--holders->n_slots];
    if (offset != NO_POINTER && (operand->base == RSP || operand->base == RBP) &&
        operand->index == X86_NO_REGISTER && holders->n_slots < MAX_SLOTS)
        holders->slots[holders->n_slots++] =
            (struct slot){ operand->base, offset, operand->displacement };
}

int32_t holders_result(struct holders *holders, const struct move *move)
{
    const struct operand *operand = &move->operand;
    const struct slot *slot = holders_slot(holders, operand);
    int32_t source = move->source < N_REGISTERS ? holders->registers[move->source]
                     : slot                     ? slot->offset
                                                : NO_POINTER;
    int32_t base = holders_in(holders, operand->base);
    switch (move->kind) {
    case MOVE_COPY:
    case MOVE_LOAD:
        return source;
    case MOVE_COPY_IF:
        return source != NO_POINTER ? source : holders->registers[move->target];
    case MOVE_ADD:
        return (source == NO_POINTER) != (holders->registers[move->target] == NO_POINTER)
                   ? SOME_OFFSET
                   : NO_POINTER;
    case MOVE_ADDRESS:
        if (operand->index == X86_NO_REGISTER)
            return holders_moved(base, operand->displacement);
        return base != NO_POINTER || holders_in(holders, operand->index) != NO_POINTER ? SOME_OFFSET
                                                                                       : NO_POINTER;
    default:
        return NO_POINTER;
    }
}

bool holders_assign(struct holders *holders, uint16_t spoiled, unsigned target, int32_t result)
{
    bool is_held = false;
    for (unsigned i = 0; i < N_REGISTERS; i++) {
        if (i == target || (spoiled >> i & 1))
            holders->registers[i] = i == target ? result : NO_POINTER;
        is_held |= holders->registers[i] != NO_POINTER;
    }
    for (unsigned i = holders->n_slots; i-- > 0;)
        if (spoiled >> holders->slots[i].base & 1)
            holders->slots[i] = holders->slots[--holders->n_slots];
    return is_held || holders->n_slots;
}
