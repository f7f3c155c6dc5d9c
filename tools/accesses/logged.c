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
    [LOGGED_END] = 0,
};

/* For `bextr`, which no CPU with BMI2 lacks: an address modulo `end_bytes`, in `unit_bytes`. */
#define ADDRESS_PART(unit_bytes, end_bytes) \
    ((UWord)(__builtin_ctzl(unit_bytes) | __builtin_ctzl((end_bytes) / (unit_bytes)) << 8))
#define EACH_PENDING ".irp pending, %%r8, %%r9, %%r10, %%r11, %%r12, %%r13\n"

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
            "mov %[word], %[part]; shr $56, %[part]\n"
            "test %[slot], %c[open_bits](, %[part], 8); jz 2f\n"
            "incl %c[counts](, \\pending, 4)\n"
            "and $15, %k[word]; add %c[planes](, %[part], 8), %[word]\n"
            "or %[open_for_reads], %k[slot]\n"
            "lea (%[word], %[slot], 8), \\pending\n"
            ".subsection 1; 2: add $.Lahead, %[access]; jmp 3f; .previous\n"
            ".set .Lahead, .Lahead + 8\n"
        ".endr; add $.Lahead, %[access]; jmp 1b\n"
        "3:" EACH_PENDING "incl %c[counts](, \\pending, 4)\n .endr"
        /* clang-format on */
        : [access] "+r"(access), [word] "=&r"(word), [slot] "=&r"(slot), [part] "=&r"(part)
        : [table] "r"(fast_path_table), [last_page] "r"(block_index_last_page),
          [page_bits] "r"(ADDRESS_PART(FAST_PATH_PAGE_BYTES, UINT64_C(1) << 56)),
          [row_bits] "r"(ADDRESS_PART(ROW_BYTES, FAST_PATH_PAGE_BYTES)),
          [pages] "i"(fast_path_pages), [counts] "i"(rows_counts), [planes] "i"(planes),
          [open_bits] "i"(open_bits), [open_for_reads] "i"(FAST_PATH_OPEN_FOR_READS)
        : "r8", "r9", "r10", "r11", "r12", "r13", "memory");
    return access;
}

static enum access_kind kind_of(const struct logged_access *access)
{
    return access->kind & LOGGED_WRITE ? ACCESS_WRITE : ACCESS_READ;
}

static void count_repeated(const struct logged_access *start, const struct logged_access *end)
{
    unsigned size_log2 = start->kind % LOGGED_WRITE;
    enum access_kind kind = kind_of(start);
    Addr size_bytes = (Addr)1 << size_log2;
    Addr step = end->address < start->address ? -size_bytes : size_bytes;
    uint32_t n_turns = 0;
    for (Addr address = start->address, stop = end->address; address != stop; address += step) {
        if (!fast_path_count(address, kind, size_log2))
            slow_path_count_and_open(address, size_bytes, kind);
        /* No time slice ends within it. */
        if (RARELY_TRUE(++n_turns % ROWS_DRAIN_INSTRUCTIONS == 0))
            rows_drain();
    }
}

void logged_count(const struct logged_access *first)
{
    if (!heap_is_outside_allocator || !heap_listeners.see_accesses)
        return;
    for (const struct logged_access *access = first;
         (access = count_open(access))->kind != LOGGED_END; access++) {
        if (access->kind & LOGGED_REPEATED) {
            count_repeated(access, access + 1);
            access++;
        } else if (access->address / FAST_PATH_PAGE_BYTES <= block_index_last_page) {
            slow_path_count_and_open(access->address, 1U << access->kind % LOGGED_WRITE,
                                     kind_of(access));
        }
    }
}

#endif
