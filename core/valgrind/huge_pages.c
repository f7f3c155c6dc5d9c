/* Valgrind's large mappings hold the translated code and the tool's tables. Both are filled from
 * the start and used all over, so they gain from huge pages. */
#include "core/valgrind/system.h"

SysRes map_with_huge_pages(SizeT size_bytes) REPLACES("vgPlain_am_mmap_anon_float_valgrind");

SysRes map_with_huge_pages(SizeT size_bytes)
{
    enum {
        MIN_BYTES = 4 << 20,
        ADVICE_HUGE_PAGES = 14,
    };
    SysRes result = valgrind_map_pages(size_bytes);
    if (size_bytes >= MIN_BYTES && !sr_isError(result))
        system_call(__NR_madvise, sr_Res(result), size_bytes, ADVICE_HUGE_PAGES, 0);
    return result;
}
