/* The heap blocks that the program holds, by their start. */
#pragma once

#include "core/base/platform.h"

struct live_block {
    uintptr_t address;
    uintptr_t size_bytes;
    struct heap_site *site;
};

void live_blocks_init(void);
/* No live block may start at the address. */
void live_blocks_add(struct live_block block);
/* Removes the block and copies it to `taken`. False if none starts there. */
bool live_blocks_take(uintptr_t address, struct live_block *taken);
