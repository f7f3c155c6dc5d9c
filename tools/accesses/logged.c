#include "tools/accesses/logged.h"

#if HAS_COPYING_ENGINE

#include "core/heap/listeners.h"
#include "tools/accesses/fast_path.h"
#include "tools/accesses/slow_path.h"

/* fast_path_index, but for what the slot and the address add. */
#define PLANE(kind, size_log2) (((kind)*ROW_SIZES + (size_log2)) * ROWS_PLANE_ITEMS - ROW_BYTES / 2)
#define EACH_SIZE(kind) \
    PLANE(kind, 0), PLANE(kind, 1), PLANE(kind, 2), PLANE(kind, 3), PLANE(kind, 4), PLANE(kind, 5)
_Static_assert(1 << MAX_LOGGED_SIZE_LOG2 == ROW_MAX_ACCESS_BYTES, "each size has rows");
_Static_assert(ROW_BYTES == 16 && SCRAP_ROW == 0, "see count_open");

/* By an access's kind. Reads and writes come in no order that a CPU could guess, so they take the
 * same steps. */
static const Word planes[] = { EACH_SIZE(ACCESS_READ), [LOGGED_WRITE] = EACH_SIZE(ACCESS_WRITE) };
static const UWord open_bits[] = {
    [0 ... LOGGED_WRITE - 1] = FAST_PATH_OPEN_FOR_READS,
    [LOGGED_WRITE... 2 * LOGGED_WRITE - 1] = UINT16_MAX,
};

/* For `bextr`, which no CPU with BMI2 lacks: an address modulo `end_bytes`, in `unit_bytes`. */
#define ADDRESS_PART(unit_bytes, end_bytes) \
    ((UWord)(__builtin_ctzl(unit_bytes) | __builtin_ctzl((end_bytes) / (unit_bytes)) << 8))
#define EACH_PENDING ".irp pending, %%r8, %%r9, %%r10, %%r11, %%r12\n"

/* As fast_path_count does. Returns the first that must take the slow path, or `end`.
 *
 * Each addition waits in a register for five more accesses. By then the CPU knows its place, and
 * need not guess whether it is that of the next. Compilers spill those registers. */
static __attribute__((noinline)) const struct logged_access *
count_open(const struct logged_access *first, const struct logged_access *end)
{
    Word i = first - end;
    UWord word, slot, part;
    /* clang-format off */
    __asm__ volatile(
        EACH_PENDING "xor \\pending, \\pending\n .endr\n"
        "test %[i], %[i]; jz 3f\n"
        ".p2align 5\n"
        "1:" EACH_PENDING
            "mov (%[end], %[i], 8), %[word]\n"
            "bextr %[page_bits], %[word], %[slot]\n"
            "cmp %[last_page], %[slot]; ja 2f\n"
            "mov (%[table], %[slot], 4), %k[slot]\n"
            "bextr %[row_bits], %[word], %[part]\n"
            "movzwl %c[pages](%[slot], %[part], 2), %k[slot]\n"
            "mov %[word], %[part]; shr $56, %[part]\n"
            "test %[slot], %c[open_bits](, %[part], 8); jz 3f\n"
            "incl %c[counts](, \\pending, 4)\n"
            "and $15, %k[word]; add %c[planes](, %[part], 8), %[word]\n"
            "or %[open_for_reads], %k[slot]\n"
            "lea (%[word], %[slot], 8), \\pending\n"
            "2: inc %[i]; jz 3f\n"
        ".endr; jmp 1b\n"
        "3:" EACH_PENDING "incl %c[counts](, \\pending, 4)\n .endr"
        /* clang-format on */
        : [i] "+r"(i), [word] "=&r"(word), [slot] "=&r"(slot), [part] "=&r"(part)
        : [end] "r"(end), [table] "r"(fast_path_table), [last_page] "r"(block_index_last_page),
          [page_bits] "r"(ADDRESS_PART(FAST_PATH_PAGE_BYTES, UINT64_C(1) << 56)),
          [row_bits] "r"(ADDRESS_PART(ROW_BYTES, FAST_PATH_PAGE_BYTES)),
          [pages] "i"(fast_path_pages), [counts] "i"(rows_counts), [planes] "i"(planes),
          [open_bits] "i"(open_bits), [open_for_reads] "i"(FAST_PATH_OPEN_FOR_READS)
        : "r8", "r9", "r10", "r11", "r12", "memory");
    return end + i;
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
