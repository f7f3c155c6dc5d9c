#include "tools/accesses/logged.h"

#if HAS_COPYING_ENGINE

#include "core/heap/listeners.h"
#include "tools/accesses/fast_path.h"
#include "tools/accesses/slow_path.h"

#define EACH_SIZE(kind, first)                                                  \
    [first] = rows_counts[kind][0], rows_counts[kind][1], rows_counts[kind][2], \
    rows_counts[kind][3], rows_counts[kind][4], rows_counts[kind][5]
_Static_assert(1 << MAX_LOGGED_SIZE_LOG2 == ROW_MAX_ACCESS_BYTES, "each size has rows");

/* By an access's kind. Reads and writes come in no order that a CPU could guess, so they take the
 * same steps. */
static uint32_t *const planes[] = { EACH_SIZE(ACCESS_READ, 0),
                                    EACH_SIZE(ACCESS_WRITE, LOGGED_WRITE) };
static const UWord open_bits[] = {
    [0 ... LOGGED_WRITE - 1] = FAST_PATH_OPEN_FOR_READS,
    [LOGGED_WRITE... 2 * LOGGED_WRITE - 1] = UINT16_MAX,
};

/* The address modulo `end_bytes`, in units of `unit_bytes`. Copying needs BMI2, which no CPU has
 * without this instruction. */
#define ADDRESS_PART(word, unit_bytes, end_bytes)               \
    __builtin_ia32_bextr_u64(word, __builtin_ctzl(unit_bytes) | \
                                       __builtin_ctzl((end_bytes) / (unit_bytes)) << 8)

/* As fast_path_count does. Returns the first that must take the slow path, or `end`. */
__attribute__((target("bmi,bmi2"), noinline)) static const struct logged_access *
count_open(const struct logged_access *access, const struct logged_access *end)
{
    const uint32_t *table = fast_path_table;
    UWord last_page = block_index_last_page;
#pragma GCC unroll 4
    for (Word i = access - end; i < 0; i++) {
        uint64_t word = *(const uint64_t *)&end[i];
        UWord kind = word >> 56;
        UWord number = ADDRESS_PART(word, FAST_PATH_PAGE_BYTES, UINT64_C(1) << 56);
        if (RARELY_TRUE(number > last_page))
            continue;
        const struct fast_path_page *page = (const void *)((char *)fast_path_pages + table[number]);
        UWord slot = page->slots[ADDRESS_PART(word, ROW_BYTES, FAST_PATH_PAGE_BYTES)];
        /* Else the compiler works in 16 bits, which takes more instructions. */
        __asm__("" : "+r"(slot));
        if (RARELY_TRUE(!(slot & open_bits[kind])))
            return &end[i];
        planes[kind][fast_path_index(slot | FAST_PATH_OPEN_FOR_READS, word % ROW_BYTES)]++;
    }
    return end;
}

void logged_count(const struct logged_access *accesses, size_t n_accesses)
{
    if (!heap_is_outside_allocator || !heap_listeners.see_accesses)
        return;
    const struct logged_access *end = accesses + n_accesses;
    for (const struct logged_access *missed = accesses; (missed = count_open(missed, end)) != end;
         missed++)
        slow_path_count_and_open(missed->address, 1U << missed->kind % LOGGED_WRITE,
                                 missed->kind & LOGGED_WRITE ? ACCESS_WRITE : ACCESS_READ);
}

#endif
