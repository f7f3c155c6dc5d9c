/* The births and deaths of blocks, from whatever allocator: keeps the live blocks, their index and
 * the ledger in step, and tells the listeners. A piece that is carved from a live block takes its
 * bytes from that one, so that nothing is counted twice. */
#pragma once

#include "core/heap/ledger.h"
#include "core/heap/live_blocks.h"
#include "core/valgrind/api.h"

/* Returns its number. `old` is the block that was taken and goes on as this one, or NULL. */
uint32_t lifecycle_add(Addr address, UWord size_bytes, uint32_t owner, struct heap_site *site,
                       const struct live_block *old);

/* Ends a block and its pieces, and returns it as it was. Its life is not judged yet. */
struct live_block lifecycle_take(uint32_t number);
/* Undoes a take, but for the pieces. Returns its number. */
uint32_t lifecycle_restore(const struct live_block *block);

/* The innermost block that holds the address, or NO_BLOCK. The index is held from now on. */
uint32_t lifecycle_find_around(Addr address);

/* In instructions. */
uint64_t lifecycle_age_of(const struct live_block *block);

/* A block that was taken is gone for good; or goes on as the block `successor`. */
void lifecycle_count_death(const struct live_block *block);
void lifecycle_count_resize(const struct live_block *old, uint32_t successor);
/* Takes it and counts its death. For live_blocks_visit too. */
void lifecycle_free(uint32_t number, void *unused);

/* Short ways for malloc's blocks, while no listener has `allocating` or `freeing`. They return
 * false and do nothing if a block is there already; or if none is, or it has pieces. */
bool lifecycle_add_plain(Addr address, UWord size_bytes, struct heap_site *site);
bool lifecycle_free_plain(Addr address);
