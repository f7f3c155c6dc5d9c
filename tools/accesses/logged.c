#include "tools/accesses/logged.h"

#if HAS_COPYING_ENGINE

#include "core/heap/listeners.h"
#include "tools/accesses/fast_path.h"
#include "tools/accesses/slow_path.h"

_Static_assert(1 << MAX_LOGGED_SIZE_LOG2 == ROW_MAX_ACCESS_BYTES, "each size has rows");
_Static_assert(SCRAP_ROW == 0, "see count_open");

/* By an access's place in its row, and its kind: the index of its column in rows_counts. The top
 * bits make a carry when a slot's, turned to there, are added and say that it is open. Reads and
 * writes come in no order that a CPU could guess, so they take the same steps. */
static uint32_t columns[ROW_BYTES][UINT8_MAX + 1];

void logged_init(void)
{
    for (unsigned start = 0; start < ROW_BYTES; start++) {
        for (enum access_kind kind = 0; kind < N_ACCESS_KINDS; kind++) {
            uint32_t top = -(uint32_t)fast_path_openness_for(kind)
                           << (32 - FAST_PATH_OPENNESS_BITS);
            for (unsigned size_log2 = 0; size_log2 < ROW_SIZES; size_log2++)
                columns[start][logged_size_code(size_log2) |
                               (kind == ACCESS_WRITE ? LOGGED_WRITE : 0)] =
                    top | (uint32_t)(rows_counts[kind][size_log2][start] - (uint32_t *)rows_counts);
        }
    }
}

/* For `bextr`, which no CPU with BMI2 lacks: an address modulo `end_bytes`, in `unit_bytes`. */
#define ADDRESS_PART(unit_bytes, end_bytes) \
    ((UWord)(__builtin_ctzl(unit_bytes) | __builtin_ctzl((end_bytes) / (unit_bytes)) << 8))
#define EACH_PENDING ".irp pending, %%r8d, %%r9d, %%r10d, %%r11d, %%r12d, %%r13d\n"

/* As fast_path_count does, up to an entry that takes more than that, which it returns.
 *
 * Each addition waits in a register for six more accesses. By then the CPU knows its place, and
 * need not guess whether it is that of the next. Compilers spill those registers. */
static __attribute__((noinline)) const struct logged_access *
count_open(const struct logged_access *access)
{
    UWord word, slot, part;
    /* clang-format off */
    __asm__ volatile(
        EACH_PENDING "xor \\pending, \\pending\n .endr\n"
        ".p2align 5\n"
        "1: .set .Lahead, 0\n" EACH_PENDING
            "mov .Lahead(%[access]), %[word]\n"
            "bextr %[page_bits], %[word], %[slot]\n"
            "cmp %[last_page], %[slot]; ja 2f\n"
            "mov (%[table], %[slot], 4), %k[slot]\n"
            "bextr %[row_bits], %[word], %[part]\n"
            "movzwl %c[pages](%[slot], %[part], 2), %k[slot]\n"
            "rorx $56, %[word], %[word]; and %[column_mask], %k[word]\n"
            /* In 32 bits, the top ones fall away. */
            "incl %c[counts](, \\pending, 4)\n"
            "rorx %[openness_bits], %k[slot], \\pending\n"
            "add %c[columns](, %[word], 4), \\pending; jnc 4f\n"
            ".subsection 1\n"
                "4: xor \\pending, \\pending\n"
                "2: add $.Lahead, %[access]; jmp 3f\n"
            ".previous\n"
            ".set .Lahead, .Lahead + 8\n"
        ".endr; add $.Lahead, %[access]; jmp 1b\n"
        "3:" EACH_PENDING "incl %c[counts](, \\pending, 4)\n .endr"
        /* clang-format on */
        : [access] "+r"(access), [word] "=&r"(word), [slot] "=&r"(slot), [part] "=&r"(part)
        : [table] "r"(fast_path_table), [last_page] "r"(block_index_last_page),
          [page_bits] "r"(ADDRESS_PART(FAST_PATH_PAGE_BYTES, UINT64_C(1) << 56)),
          [row_bits] "r"(ADDRESS_PART(ROW_BYTES, FAST_PATH_PAGE_BYTES)),
          [pages] "i"(fast_path_pages), [counts] "i"(rows_counts), [columns] "i"(columns),
          [column_mask] "i"(sizeof columns / sizeof **columns - 1),
          [openness_bits] "i"(FAST_PATH_OPENNESS_BITS)
        : "r8", "r9", "r10", "r11", "r12", "r13", "memory");
    return access;
}

static enum access_kind kind_of(const struct logged_access *access)
{
    return access->kind & LOGGED_WRITE ? ACCESS_WRITE : ACCESS_READ;
}

static void count_repeated(const struct logged_access *start, const struct logged_access *end)
{
    enum {
        MIN_ELEMENTS_AT_ONCE = 16
    };
    unsigned size_log2 = logged_size_log2(start->kind);
    enum access_kind kind = kind_of(start);
    Addr size_bytes = (Addr)1 << size_log2;
    Addr step = end->address < start->address ? -size_bytes : size_bytes;
    Addr lowest = end->address < start->address ? end->address + size_bytes : start->address;
    UWord n_elements = (UWord)((Word)(end->address - (Addr)start->address) / (Word)step);
    if (n_elements >= MIN_ELEMENTS_AT_ONCE &&
        slow_path_count_elements(lowest, size_bytes, n_elements, kind))
        return;
    uint32_t n_turns = 0;
    for (Addr address = start->address, stop = end->address; address != stop; address += step) {
        if (!fast_path_count(address, kind, size_log2))
            slow_path_count_and_open(address, size_bytes, kind);
        /* No time slice ends within it. */
        if (RARELY_TRUE(++n_turns % ROWS_DRAIN_INSTRUCTIONS == 0))
            rows_drain();
    }
}

/* Returns the first entry that may be in the heap, or is no single access. */
static const struct logged_access *skip_outside_heap(const struct logged_access *access)
{
    enum {
        N_AT_ONCE = 4
    };
    uint64_t lowest = (uint64_t)block_index_lowest << 8;
    uint64_t span = ((uint64_t)block_index_highest << 8) - lowest;
    for (;; access += N_AT_ONCE) {
#pragma GCC unroll 4
        for (size_t i = 0; i < N_AT_ONCE; i++) {
            uint64_t word = *(const uint64_t *)&access[i];
            if (RARELY_TRUE(word >= (uint64_t)LOGGED_REPEATED << 56 ||
                            (word << 8) - lowest <= span))
                return &access[i];
        }
    }
}

/* Loops over variables on the stack or in static memory need not look each one up. Returns the
 * entry from which on too many are in the heap for that to pay. */
static const struct logged_access *count_sparse(const struct logged_access *access)
{
    enum {
        MIN_MEAN_GAP = 8
    };
    for (const struct logged_access *paid = access + MIN_MEAN_GAP;;
         paid += MIN_MEAN_GAP, access++) {
        access = skip_outside_heap(access);
        if (access < paid || access->kind >= LOGGED_REPEATED ||
            !fast_path_count(access->address, kind_of(access), logged_size_log2(access->kind)))
            return access;
    }
}

void logged_count(const struct logged_access *first)
{
    if (!heap_is_outside_allocator || !heap_listeners.see_accesses)
        return;
    for (const struct logged_access *access = count_sparse(first);
         (access = count_open(access))->kind != LOGGED_END; access++) {
        if (access->kind & LOGGED_REPEATED) {
            count_repeated(access, access + 1);
            access++;
        } else if (!(access->kind & LOGGED_FIXED) &&
                   access->address / FAST_PATH_PAGE_BYTES <= block_index_last_page) {
            slow_path_count_and_open(access->address, 1U << logged_size_log2(access->kind),
                                     kind_of(access));
        }
    }
}

#endif
