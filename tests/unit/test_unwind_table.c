#include "core/code/unwind_table.h"
#include "tests/unit/unit.h"

#include <glib.h>

static const uint8_t table[] = {
    /* A common entry, "zR", with signed 4-byte addresses relative to themselves. */
    16,
    0,
    0,
    0,
    0,
    0,
    0,
    0,
    1,
    'z',
    'R',
    0,
    1,
    0x78,
    16,
    1,
    0x1b,
    0,
    0,
    0,
    /* A function of 32 bytes that starts 28 bytes before its address field, so at the table. */
    16,
    0,
    0,
    0,
    24,
    0,
    0,
    0,
    0xe4,
    0xff,
    0xff,
    0xff,
    32,
    0,
    0,
    0,
    0,
    0x41,
    0x0e,
    16,
    /* A cold part of 8 bytes, which has a frame from its first instruction. */
    16,
    0,
    0,
    0,
    44,
    0,
    0,
    0,
    16,
    0,
    0,
    0,
    8,
    0,
    0,
    0,
    0,
    0x0e,
    16,
    0,
};

static void collect(void *ranges, const struct unwind_range *range)
{
    g_array_append_vals(ranges, range, 1);
}

UNIT_TEST(unwind_entries_give_bounds_and_tell_cold_parts)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct unwind_range));
    unwind_table_walk(table, sizeof table, 0x1000, collect, found);
    assert_int_equal(found->len, 2);
    const struct unwind_range *ranges = &g_array_index(found, struct unwind_range, 0);
    assert_true(ranges[0].start == 0x1000 && ranges[0].size_bytes == 32 &&
                !ranges[0].starts_mid_frame);
    assert_true(ranges[1].start == 0x1040 && ranges[1].size_bytes == 8 &&
                ranges[1].starts_mid_frame);
}

UNIT_TEST(a_cut_off_unwind_table_gives_its_whole_entries)
{
    for (size_t size_bytes = 0; size_bytes < sizeof table; size_bytes++) {
        g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct unwind_range));
        g_autoptr(GBytes) copy = g_bytes_new(table, size_bytes);
        unwind_table_walk(g_bytes_get_data(copy, NULL), size_bytes, 0, collect, found);
        assert_int_equal(found->len, size_bytes >= 40);
    }
}
