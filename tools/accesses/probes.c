#include "tools/accesses/probes.h"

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
