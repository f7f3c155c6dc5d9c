#include "core/valgrind/room.h"

#include "core/base/pool.h"
#include "core/valgrind/resource_limits.h"
#include "core/valgrind/seccomp.h"
#include "core/valgrind/system.h"

enum {
    /* The tool allocates this much between two looks. */
    STEP_BYTES = 1 << 20,
    /* Valgrind's allocator maps this much at once, and a larger request by itself. */
    ARENA_BLOCK_BYTES = 4 << 20,
    /* One of those, and the small ones for threads and symbols. A save needs next to nothing. */
    SUNDRY_BYTES = ARENA_BLOCK_BYTES + (2 << 20),
    N_FOLLOWED_ARRAYS = 8,
    /* A look needs its room in one piece, which 32 bits seldom have. */
    MAX_MATCHED_MIB = sizeof(void *) == 8 ? 16384 : 128,
#if VG_WORDSIZE == 4
    MAP_CALL = __NR_mmap2,
#else
    MAP_CALL = __NR_mmap,
#endif
};

static struct {
    const struct room_listener *listener;
    uint64_t taken_bytes;
    /* As values of `taken_bytes`: when to look again; and up to where the last yes holds. */
    uint64_t next_look_bytes;
    uint64_t granted_bytes;
    struct followed_array {
        const void *start;
        size_t size_bytes;
    } arrays[N_FOLLOWED_ARRAYS];
    size_t pages_bytes;
    enum room_sector next_sector;
    Addr withheld;
    size_t withheld_bytes;
    uint64_t n_until_failure;
    bool is_failing;
} room;

void room_listen(const struct room_listener *listener)
{
    room.listener = listener;
}

bool room_may_remap(void)
{
    const UWord as_valgrind_maps[6] = { 0, VKI_PAGE_SIZE,
                                        VKI_PROT_READ | VKI_PROT_WRITE | VKI_PROT_EXEC,
                                        VKI_MAP_FIXED | VKI_MAP_PRIVATE | VKI_MAP_ANONYMOUS };
    return seccomp_allows(MAP_CALL, as_valgrind_maps) &&
           seccomp_allows(__NR_munmap, as_valgrind_maps);
}

static bool can_map(uint64_t size_bytes)
{
    if (!room_may_remap())
        return true;
    if (size_bytes > (SizeT)-1 / 2)
        return false;
    SysRes result = valgrind_map_pages((SizeT)size_bytes);
    if (!sr_isError(result))
        VG_(am_munmap_valgrind)(sr_Res(result), (SizeT)size_bytes);
    return !sr_isError(result);
}

bool room_holds(uint64_t size_bytes)
{
    return !room.is_failing && can_map(size_bytes);
}

void room_expect_sector(enum room_sector when)
{
    room.next_sector = when;
}

bool room_barely_holds_sector(void)
{
    const uint64_t least_bytes = ROOM_SECTOR_BYTES + SUNDRY_BYTES;
    return !room_holds(least_bytes + 2 * ARENA_BLOCK_BYTES) && room_holds(least_bytes);
}

/* It may come just after the tool has taken a block. */
static size_t near_sector_bytes(void)
{
    return room.next_sector == SECTOR_NEAR ? ROOM_SECTOR_BYTES + ARENA_BLOCK_BYTES : 0;
}

/* Beyond the reserve. */
static size_t margin_bytes(void)
{
    return (room.next_sector == SECTOR_FAR ? ROOM_SECTOR_BYTES : 0) + ARENA_BLOCK_BYTES;
}

uint64_t room_withheld_bytes(void)
{
    return near_sector_bytes() + SUNDRY_BYTES + 2 * STEP_BYTES;
}

uint64_t room_needed_bytes(void)
{
    uint64_t step_bytes = room.pages_bytes;
    for (size_t i = 0; i < N_FOLLOWED_ARRAYS; i++)
        if (2 * (uint64_t)room.arrays[i].size_bytes > step_bytes)
            step_bytes = 2 * (uint64_t)room.arrays[i].size_bytes;
    return step_bytes + near_sector_bytes() + SUNDRY_BYTES;
}

/* What is in pools can never be given back, so the tool leaves the program as much again. */
uint64_t room_wanted_bytes(void)
{
    const uint64_t most_bytes = (uint64_t)MAX_MATCHED_MIB << 20;
    uint64_t kept_bytes = pool_total_bytes;
    return room_needed_bytes() + margin_bytes() +
           (kept_bytes < most_bytes ? kept_bytes : most_bytes);
}

uint64_t room_taken_bytes(void)
{
    return room.taken_bytes;
}

void room_doubt(void)
{
    room.granted_bytes = 0;
}

static void tell_of_shortage(void)
{
    if (room.listener)
        room.listener->running_short();
}

void room_take(const char *tag, size_t size_bytes)
{
    if (RARELY_TRUE(room.n_until_failure) && --room.n_until_failure == 0) {
        room.is_failing = true;
        room.next_look_bytes = room.granted_bytes = 0;
    }
    room.taken_bytes += size_bytes;
    if (LIKELY_TRUE(room.taken_bytes < room.next_look_bytes))
        return;
    room.next_look_bytes = room.taken_bytes + STEP_BYTES;
    if (room_holds(room_wanted_bytes() + size_bytes))
        return;
    room_doubt();
    tell_of_shortage();
    if (room.listener && size_bytes > ARENA_BLOCK_BYTES && !can_map(size_bytes))
        room.listener->exhausted(tag, size_bytes);
}

bool platform_has_room(size_t size_bytes)
{
    if (LIKELY_TRUE(room.taken_bytes + size_bytes < room.granted_bytes))
        return true;
    if (!room_holds(near_sector_bytes() + SUNDRY_BYTES + margin_bytes() + STEP_BYTES +
                    (uint64_t)size_bytes)) {
        tell_of_shortage();
        return false;
    }
    room.granted_bytes = room.taken_bytes + size_bytes + STEP_BYTES;
    return true;
}

/* Keeps the largest. */
void room_follow_array(const void *old, const void *moved, size_t size_bytes)
{
    struct followed_array *smallest = room.arrays;
    for (struct followed_array *each = room.arrays; each < room.arrays + N_FOLLOWED_ARRAYS;
         each++) {
        if (each->start == old)
            *each = (struct followed_array){ 0 };
        if (each->size_bytes < smallest->size_bytes)
            smallest = each;
    }
    if (size_bytes > smallest->size_bytes)
        *smallest = (struct followed_array){ moved, size_bytes };
}

void room_follow_pages(ptrdiff_t change_bytes)
{
    room.pages_bytes += (size_t)change_bytes;
}

bool room_is_limited_by_data(void)
{
    return resource_limit_get(LIMIT_OF_DATA).soft < resource_limit_get(LIMIT_OF_ADDRESSES).soft;
}

uint64_t platform_memory_limit(void)
{
    return resource_limit_get(room_is_limited_by_data() ? LIMIT_OF_DATA : LIMIT_OF_ADDRESSES).soft;
}

void room_withhold(bool is_withheld)
{
    if (room.withheld)
        VG_(am_munmap_valgrind)(room.withheld, room.withheld_bytes);
    room.withheld = 0;
    const size_t sizes_bytes[] = { (size_t)room_withheld_bytes(), SUNDRY_BYTES };
    for (size_t i = 0;
         is_withheld && room_may_remap() && !room.withheld && i < N_ITEMS(sizes_bytes); i++) {
        room.withheld_bytes = sizes_bytes[i];
        SysRes result = valgrind_map_pages(room.withheld_bytes);
        room.withheld = sr_isError(result) ? 0 : sr_Res(result);
    }
}

static SizeT whole_pages_bytes(const void *start, size_t size_bytes)
{
    return VG_PGROUNDDN((Addr)start + size_bytes) - VG_PGROUNDUP(start);
}

void room_shelve(void *start, size_t size_bytes)
{
    system_call(__NR_munmap, VG_PGROUNDUP(start), whole_pages_bytes(start, size_bytes), 0, 0);
}

bool room_unshelve(void *start, size_t size_bytes)
{
    const UWord arguments[6] = { VG_PGROUNDUP(start), whole_pages_bytes(start, size_bytes),
                                 VKI_PROT_READ | VKI_PROT_WRITE,
                                 VKI_MAP_FIXED | VKI_MAP_PRIVATE | VKI_MAP_ANONYMOUS, (UWord)-1 };
    room_doubt();
    return (UWord)system_call_6(MAP_CALL, arguments) == arguments[0];
}

void room_fail_at(uint64_t number)
{
    room.n_until_failure = number;
}

void room_stop_failing(void)
{
    room.is_failing = false;
}
