#include "core/limits/sectors.h"

#include "core/code/basic_blocks.h"
#include "core/valgrind/engine.h"
#include "core/valgrind/room.h"

enum {
    MIN_SECTORS = 2,
    /* They may take this part of the limit. */
    LIMIT_PART = 4,
    /* A sector is full with about twice as much of either. */
    HALF_ENTRIES = 21000,
    HALF_CODE_BYTES = 4900000,
    /* More than a small program runs. */
    MANY_BLOCKS = HALF_ENTRIES / 4,
    BLOCKS_BETWEEN_LOOKS = 512,
};

struct span {
    UWord low;
    UWord high;
};

static struct {
    enum room_sector next;
    /* Of the first sector. */
    struct span entries;
    struct span code;
    uint32_t next_look_blocks;
} sectors = { SECTOR_FAR, { (UWord)-1, 0 }, { (UWord)-1, 0 }, MANY_BLOCKS };

void sectors_fit_into(uint64_t limit_bytes)
{
    uint64_t n_sectors = limit_bytes / LIMIT_PART / ROOM_SECTOR_BYTES;
    if (n_sectors < VG_(clo_num_transtab_sectors))
        VG_(clo_num_transtab_sectors) = n_sectors > MIN_SECTORS ? (UInt)n_sectors : MIN_SECTORS;
}

/* Returns its length. */
static UWord widen(struct span *span, UWord value)
{
    span->low = value < span->low ? value : span->low;
    span->high = value > span->high ? value : span->high;
    return span->high - span->low;
}

/* VEX takes over all the copied code if counting ends, and then there is no room to find. So the
 * tool's records of much code must not take a sector's room first. */
static bool has_copied_much(void)
{
    uint32_t n_blocks = basic_blocks_count();
    if (!engine_is_copying() || n_blocks < sectors.next_look_blocks)
        return false;
    sectors.next_look_blocks = n_blocks + BLOCKS_BETWEEN_LOOKS;
    return n_blocks > HALF_ENTRIES || room_barely_holds_sector();
}

void sectors_watch(Addr ip)
{
    Addr code = 0;
    UShort sector = 0;
    UShort entry = 0;
    if (sectors.next == SECTOR_FAR && has_copied_much())
        room_expect_sector(sectors.next = SECTOR_NEAR);
    if (sectors.next == SECTOR_NEVER || !VG_(search_transtab)(&code, &sector, &entry, ip, False))
        return;
    if (sector + 1U == VG_(clo_num_transtab_sectors))
        sectors.next = SECTOR_NEVER;
    else if (sector || widen(&sectors.entries, entry) > HALF_ENTRIES ||
             widen(&sectors.code, code) > HALF_CODE_BYTES)
        sectors.next = SECTOR_NEAR;
    room_expect_sector(sectors.next);
}
