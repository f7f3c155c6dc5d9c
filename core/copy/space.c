#include "core/copy/space.h"

#include "core/module.h"
#include "core/valgrind/room.h"
#include "core/valgrind/system.h"

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    /* A zone's first steps, which spare a small program the huge pages. */
    SMALL_STEP_BYTES = HUGE_PAGE_BYTES / 4,
    MAX_ZONE_BYTES = 128 << 20,
    /* Newer Valgrinds allocate while the place is held. */
    SURVEY_BYTES = 8 << 20,
    ADVICE_HUGE_PAGES = 14,
};

static struct {
    uint8_t *start;
    size_t zone_bytes;
    size_t mapped_bytes[N_ZONES];
} space;

uint8_t *space_next[N_ZONES];

static uint8_t *start_of(enum zone zone)
{
    return space.start + zone * space.zone_bytes;
}

static size_t whole_bytes(void)
{
    return N_ZONES * space.zone_bytes + HUGE_PAGE_BYTES;
}

static long map(const uint8_t *start, size_t size_bytes, UWord protection, UWord flags)
{
    return system_call_6(__NR_mmap,
                         (UWord[6]){ (UWord)start, size_bytes, protection,
                                     VKI_MAP_PRIVATE | VKI_MAP_ANONYMOUS | flags, (UWord)-1 });
}

/* Under a limit on address space, it takes as much as that allows. */
static bool hold_place(void)
{
    extern uint8_t end[];
    space.start = (uint8_t *)VG_ROUNDUP(end, HUGE_PAGE_BYTES);
    for (space.zone_bytes = MAX_ZONE_BYTES; space.zone_bytes >= HUGE_PAGE_BYTES;
         space.zone_bytes /= 2) {
        if ((Addr)space.start + whole_bytes() > INT32_MAX)
            continue;
        long result =
            map(space.start, whole_bytes() + SURVEY_BYTES, VKI_PROT_NONE, VKI_MAP_NORESERVE);
        if (result == (long)space.start) {
            room_shelve(space.start + whole_bytes(), SURVEY_BYTES);
            return true;
        }
        if (result > 0)
            room_shelve((void *)result, whole_bytes() + SURVEY_BYTES);
    }
    space.zone_bytes = 0;
    return false;
}

Addr survey_with_space(Addr sp) REPLACES("vgPlain_am_startup");
Addr survey_address_space(Addr sp) __asm__("__real_vgPlain_am_startup");

/* Valgrind takes what it finds mapped at its start for its own, and never gives that away. */
Addr survey_with_space(Addr sp)
{
    bool is_held = hold_place();
    Addr result = survey_address_space(sp);
    if (is_held)
        room_shelve(space.start, whole_bytes());
    return result;
}

static bool open_pages(const uint8_t *start, size_t size_bytes, bool is_code)
{
    room_doubt();
    return map(start, size_bytes, VKI_PROT_READ | VKI_PROT_WRITE | (is_code ? VKI_PROT_EXEC : 0U),
               VKI_MAP_FIXED) == (long)start;
}

static bool grow(enum zone zone)
{
    size_t n_mapped = space.mapped_bytes[zone];
    bool is_small = n_mapped % HUGE_PAGE_BYTES ||
                    (!n_mapped && (zone != ZONE_HOT || platform_memory_limit() != UINT64_MAX));
    size_t step_bytes = is_small ? SMALL_STEP_BYTES : HUGE_PAGE_BYTES;
    uint8_t *start = start_of(zone) + n_mapped;
    if (n_mapped == space.zone_bytes || (n_mapped && !platform_has_room(step_bytes)) ||
        !open_pages(start, step_bytes, zone <= ZONE_COLD))
        return false;
    if (step_bytes == HUGE_PAGE_BYTES)
        system_call(__NR_madvise, (UWord)start, step_bytes, ADVICE_HUGE_PAGES, 0);
    space.mapped_bytes[zone] += step_bytes;
    return true;
}

bool space_open(void)
{
    for (enum zone zone = 0; zone < N_ZONES; zone++) {
        space_clear(zone);
        if (!grow(zone))
            return false;
    }
    return open_pages(space_log(), SPACE_LOG_BYTES, false) &&
           open_pages(space_log() + VG_PGROUNDDN(LOGGED_TAG_DISTANCE),
                      SPACE_LOG_BYTES + VKI_PAGE_SIZE, false);
}

Addr space_start(void)
{
    return (Addr)space.start;
}

uint8_t *space_log(void)
{
    return start_of(N_ZONES);
}

bool space_holds_code(Addr address)
{
    return address - (Addr)space.start < space.zone_bytes;
}

bool space_reaches(Addr address)
{
    return address <= (Addr)space.start + INT32_MAX;
}

bool space_make_room(enum zone zone, size_t size_bytes)
{
    while (space_next[zone] + size_bytes > start_of(zone) + space.mapped_bytes[zone])
        if (!grow(zone))
            return false;
    return true;
}

void space_clear(enum zone zone)
{
    space_next[zone] = start_of(zone);
}

const uint64_t *space_add_constant(uint64_t value)
{
    uint64_t *constant = space_take(ZONE_DATA, sizeof value);
    *constant = value;
    return constant;
}
