#include "tools/accesses/probes.h"

#include "core/heap/listeners.h"
#include "core/ir/origins.h"
#include "core/valgrind/emit.h"
#include "tools/accesses/fast_path.h"
#include "tools/accesses/slow_path.h"

#define DEFINE_PROBE(name, kind, size_log2)                             \
    static void name##_##size_log2(Addr address)                        \
    {                                                                   \
        if (!fast_path_count(address, kind, size_log2))                 \
            slow_path_count_and_open(address, 1U << (size_log2), kind); \
    }
#define DEFINE_PROBES(size_log2)                  \
    DEFINE_PROBE(on_read, ACCESS_READ, size_log2) \
    DEFINE_PROBE(on_write, ACCESS_WRITE, size_log2)

DEFINE_PROBES(0)
DEFINE_PROBES(1)
DEFINE_PROBES(2)
DEFINE_PROBES(3)
DEFINE_PROBES(4)
DEFINE_PROBES(5)

static void add_probe(IRSB *out, const struct memory_use *use, enum access_kind kind)
{
    static void (*const probes[N_ACCESS_KINDS][ROW_SIZES])(Addr) = {
        { on_read_0, on_read_1, on_read_2, on_read_3, on_read_4, on_read_5 },
        { on_write_0, on_write_1, on_write_2, on_write_3, on_write_4, on_write_5 },
    };
    UWord size_bytes = (UWord)use->size_bytes;
    unsigned size_log2 = (unsigned)__builtin_ctzl(size_bytes);
    if (size_bytes > ROW_MAX_ACCESS_BYTES || size_bytes != 1U << size_log2)
        emit_call(out, use->guard, HELPER(slow_path_count_and_open),
                  mkIRExprVec_3(use->address, emit_word(size_bytes), emit_word(kind)));
    else
        emit_call(out, use->guard, "on_access", probes[kind][size_log2],
                  mkIRExprVec_1(use->address));
}

void probes_add(IRSB *out, const struct memory_use *use)
{
    if (origins_of(use->address) != ORIGIN_ANYWHERE)
        return;
    if (use->is_read)
        add_probe(out, use, ACCESS_READ);
    if (use->is_written)
        add_probe(out, use, ACCESS_WRITE);
}

/* Reads and writes come in no order that a CPU could guess, so they take the same steps. */
void probes_count_logged(const struct logged_access *accesses, size_t n_accesses)
{
#define SIZES(kind, first)                                                      \
    [first] = rows_counts[kind][0], rows_counts[kind][1], rows_counts[kind][2], \
    rows_counts[kind][3], rows_counts[kind][4], rows_counts[kind][5]
    static uint32_t *const counts[] = { SIZES(ACCESS_READ, 0), SIZES(ACCESS_WRITE, LOGGED_WRITE) };
#undef SIZES
    static const uint16_t open_bits[2 * LOGGED_WRITE] = { [0 ... LOGGED_WRITE - 1] =
                                                              FAST_PATH_OPEN_FOR_READS,
                                                          [LOGGED_WRITE... 2 * LOGGED_WRITE - 1] =
                                                              UINT16_MAX };
    _Static_assert(1 << MAX_LOGGED_SIZE_LOG2 <= ROW_MAX_ACCESS_BYTES, "each size has rows");
    if (!heap_is_outside_allocator || !heap_listeners.see_accesses)
        return;
    const uint32_t *table = fast_path_table;
    UWord last_page = block_index_last_page;
#pragma GCC unroll 4
    for (size_t i = 0; i < n_accesses; i++) {
        Addr address = (Addr)accesses[i].address;
        unsigned kind = accesses[i].kind;
        if (RARELY_TRUE(address / FAST_PATH_PAGE_BYTES > last_page))
            continue;
        UWord slot = fast_path_slot(table, address);
        if (LIKELY_TRUE(slot & open_bits[kind]))
            counts[kind][fast_path_index(slot | FAST_PATH_OPEN_FOR_READS, address)]++;
        else
            slow_path_count_and_open(address, 1U << kind % LOGGED_WRITE,
                                     kind & LOGGED_WRITE ? ACCESS_WRITE : ACCESS_READ);
    }
}
