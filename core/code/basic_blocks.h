/* Blocks are runs of instructions that execute together. Each has a counter in every bank, and
 * those counters give the costs per line. Generated code counts in whichever bank is current. */
#pragma once

#include "core/code/code_map.h"

enum {
    MAX_BLOCK_INSTRUCTIONS = 200,
    MAX_BANKS = 64,
    /* Takes the counts that nobody wants. It is never saved. */
    SCRAP_BANK = MAX_BANKS,
};

void basic_blocks_init(void);

/* The number of the block with these instructions. A new one may move the banks. */
uint32_t basic_blocks_intern(const struct place *start, const struct function *function,
                             const uint8_t *lengths, uint32_t n_instructions);
uint32_t basic_blocks_count(void);

/* The block was counted in `bank` but stopped short of the instruction at `stop`.
 * Corrects the count, and returns how many instructions did run. May move the banks. */
uint32_t basic_blocks_cut_short(uint32_t block, unsigned bank, const struct place *stop);

/* An unused bank, or SHARED_BANK once there is none. */
unsigned basic_blocks_new_bank(void);
/* The bank's counters, which the next save will look through. */
uint64_t *basic_blocks_use_bank(unsigned bank);
/* NULL if the bank was not used since the last slice. They have room for whole groups of 16. */
const uint64_t *basic_blocks_changed_counters(unsigned bank);
void basic_blocks_end_slice(void);

struct block_origin {
    uint32_t function;
    uint32_t n_instructions;
    const uint8_t *lengths;
};
struct block_origin basic_blocks_origin(uint32_t block);

void basic_blocks_define(struct segment *out);
void basic_blocks_save(struct segment *out);
