#include "tools/machine/geometry.h"

#include "core/base/quantity.h"
#include "core/valgrind/api.h"

enum {
    MIN_LINE_BYTES = 16,
    MAX_FIRST_LEVEL_BYTES = 64 << 20,
    MAX_TEXT_BYTES = 100,
};

static struct geometry chosen[N_CACHE_LEVELS];

static bool is_power_of_two(uint64_t value)
{
    return value && !(value & (value - 1));
}

static const char *check(enum cache_level level, uint64_t size_bytes, uint64_t n_ways,
                         uint64_t line_bytes)
{
    if (line_bytes < MIN_LINE_BYTES || !is_power_of_two(line_bytes))
        return "a line size that is a power of two, and at least 16";
    if (size_bytes > (level == CACHE_LL ? INT32_MAX : MAX_FIRST_LEVEL_BYTES))
        return level == CACHE_LL ? "a size below 2G" : "a size of at most 64M";
    if (size_bytes <= line_bytes)
        return "a size that is larger than a line";
    if (!n_ways || n_ways > size_bytes / line_bytes)
        return "at least 1 way, and no more ways than lines";
    if (size_bytes % (n_ways * line_bytes) || !is_power_of_two(size_bytes / n_ways / line_bytes))
        return "a number of sets, SIZE / (WAYS * LINE), that is a power of two";
    return NULL;
}

const char *geometry_choose(enum cache_level level, const char *value)
{
    static const enum quantity_kind kinds[] = { QUANTITY_BYTES, QUANTITY_COUNT, QUANTITY_BYTES };
    uint64_t numbers[N_ITEMS(kinds)];
    for (size_t i = 0; i < N_ITEMS(kinds); i++) {
        char text[MAX_TEXT_BYTES] = "";
        size_t length = VG_(strcspn)(value, ",");
        if (length >= sizeof text || (value[length] == ',') != (i + 1 < N_ITEMS(kinds)) ||
            !quantity_parse(VG_(strncat)(text, value, length), kinds[i], &numbers[i]))
            return "SIZE,WAYS,LINE, such as 32768,8,64";
        value += length + 1;
    }
    const char *expected = check(level, numbers[0], numbers[1], numbers[2]);
    if (!expected)
        chosen[level] =
            (struct geometry){ (uint32_t)numbers[0], (uint32_t)numbers[1], (uint32_t)numbers[2] };
    return expected;
}

/* Real last levels have any number of sets. As Callgrind does, keep the size with fewer of them. */
static struct geometry round_sets(const VexCache *real)
{
    uint32_t n_sets = real->sizeB / real->assoc / real->line_sizeB;
    uint32_t fewer = n_sets ? 1U << (31 - __builtin_clz(n_sets)) : 1;
    uint32_t n_ways = (n_sets * real->assoc + fewer / 2) / fewer;
    return (struct geometry){ fewer * n_ways * real->line_sizeB, n_ways, real->line_sizeB };
}

static struct geometry detect(enum cache_level level)
{
    static const VexCacheKind kinds[N_CACHE_LEVELS] = { INSN_CACHE, DATA_CACHE, UNIFIED_CACHE };
    VexArchInfo cpu;
    VG_(machine_get_VexArchInfo)(NULL, &cpu);
    const VexCacheInfo *known = &cpu.hwcache_info;
    for (UInt i = 0; i < known->num_caches; i++) {
        const VexCache *real = &known->caches[i];
        if (real->kind != kinds[level] || !real->assoc || !real->line_sizeB ||
            real->level != (level == CACHE_LL ? known->num_levels : 1))
            continue;
        struct geometry found = round_sets(real);
        if (!check(level, found.size_bytes, found.n_ways, found.line_bytes))
            return found;
    }
    return level == CACHE_LL ? (struct geometry){ 8 << 20, 16, 64 }
                             : (struct geometry){ 32 << 10, 8, 64 };
}

struct geometry geometry_of(enum cache_level level)
{
    if (!chosen[level].size_bytes)
        chosen[level] = detect(level);
    return chosen[level];
}
