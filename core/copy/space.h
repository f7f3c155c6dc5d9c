/* The memory of copied code. It lies just after the tool, so that 32 bits reach all of it, the
 * tool's variables, and most programs' own. Each zone is mapped as it fills. */
#pragma once

#include "core/valgrind/api.h"

enum zone {
    ZONE_HOT,
    /* Code that seldom runs. */
    ZONE_COLD,
    /* Gates and constants. */
    ZONE_DATA,
    ZONE_CALLEES,
    N_ZONES,
};

enum {
    /* The page after it is not mapped. */
    SPACE_LOG_BYTES = 1 << 18,
};

/* Where each zone's free part begins. */
extern uint8_t *space_next[N_ZONES];

/* False if there is no such place, or no memory for a start. */
bool space_open(void);
Addr space_start(void);
uint8_t *space_log(void);
bool space_holds_code(Addr address);
/* Whether a %rip-relative operand in any zone can name it. */
bool space_reaches(Addr address);

/* False if the zone cannot grow so far. */
bool space_make_room(enum zone zone, size_t size_bytes);
void space_clear(enum zone zone);

/* From the room that was made. Not zeroed. */
static inline void *space_take(enum zone zone, size_t size_bytes)
{
    void *taken = space_next[zone];
    space_next[zone] += size_bytes;
    return taken;
}

const uint64_t *space_add_constant(uint64_t value);

/* Any address in the space, or in the tool. */
static inline uint32_t space_pack(const void *pointer)
{
    return (uint32_t)(Addr)pointer;
}

static inline void *space_unpack(uint32_t address)
{
    return (void *)(Addr)address;
}
