/* Which registers and stack slots point into one block, and at which offset. */
#pragma once

#include "shell/profile/moves.h"

enum {
    /* In place of an offset: one that is computed, and none. */
    SOME_OFFSET = INT32_MAX,
    NO_POINTER = INT32_MIN,
    MAX_SLOTS = 6,
};

/* Before the instruction at `address`. */
struct holders {
    uint64_t address;
    int32_t registers[N_REGISTERS];
    struct slot {
        uint8_t base;
        int32_t offset;
        int64_t displacement;
    } slots[MAX_SLOTS];
    unsigned n_slots;
};

int32_t holders_moved(int32_t offset, int64_t distance);
/* `number` may be that of no register. */
int32_t holders_in(const struct holders *holders, unsigned number);
/* NULL unless the operand is a slot that holds the pointer. */
struct slot *holders_slot(struct holders *holders, const struct operand *operand);
/* The operand is written. Only stack slots are remembered. */
void holders_put(struct holders *holders, const struct operand *operand, int32_t offset);

/* What the move's target gets. */
int32_t holders_result(struct holders *holders, const struct move *move);
/* Returns whether anything holds the pointer still. */
bool holders_assign(struct holders *holders, uint16_t spoiled, unsigned target, int32_t result);
