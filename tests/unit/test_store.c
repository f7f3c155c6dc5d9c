/* The tool's store against the host's reader. */
#include "core/base/pool.h"
#include "core/record/store.h"
#include "shell/profile/profile.h"
#include "tests/unit/unit.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    UNKNOWN_RECORD = 0
};

/* As if memory ran short after so many bytes of padding. */
static size_t room_bytes = SIZE_MAX;

static void encode_name(struct encoder *out, const void *item)
{
    encode_string(out, item);
}

static struct pool names = { "names", 1 };
/* Whether each save defines one more. */
static bool adds_names;
static struct defined sealed;
static struct defined saved;
static unsigned n_saves[SAVE_SEAL + 1];

/* A save that ends at `clock`, padded with a record that readers must skip. */
static int save(struct store *store, bool is_sealing, uint64_t clock, size_t padding_bytes)
{
    struct segment segment;
    enum save_kind kind = is_sealing ? SAVE_SEAL : store_next_kind(store);
    n_saves[kind]++;
    segment_init(&segment, kind, kind == SAVE_UPDATE ? &saved : &sealed);
    store_open_outlet(store, &segment);
    if (adds_names)
        pool_add(&names);
    segment_define(&segment, RECORD_EVENT_NAMES, &names, encode_name);
    if (kind == SAVE_WHOLE)
        segment_set_definitions_apart(&segment);
    struct encoder *record = segment_begin_record(&segment, RECORD_CLOCK);
    encode_number(record, clock);
    encode_number(record, 0);
    segment_end_record(&segment);
    record = segment_begin_record(&segment, RECORD_PROCESS);
    encode_raw(record, "\0\0\0\0", 4);
    segment_end_record(&segment);
    record = segment_begin_record(&segment, (enum record_kind)UNKNOWN_RECORD);
    for (size_t i = 0; i < padding_bytes; i++) {
        if (i == room_bytes)
            encoder_drain(record);
        encode_number(record, i % 100);
    }
    segment_end_record(&segment);
    int error = store_save(store, &segment);
    saved = segment.defined;
    if (is_sealing || (!error && segment.definitions_bytes))
        sealed = is_sealing ? saved : segment.defined_apart;
    return error;
}

/* It follows the store by taking in what is new. */
static struct profile *follower;

static struct store new_store(void)
{
    g_clear_pointer(&follower, profile_free);
    pool_clear(&names);
    sealed = (struct defined){ 0 };
    adds_names = true;
    struct store store;
    assert_int_equal(store_init(&store, memfd_create("store", 0), 1, 1), 0);
    assert_int_equal(save(&store, true, 0, 0), 0);
    return store;
}

static uint64_t saved_clock(int fd, guint *n_segments)
{
    struct profile *profile = NULL;
    assert_true(profile_update(&profile, fd, "store", NULL, NULL));
    assert_null(profile->damage);
    *n_segments = profile_now(profile);
    uint64_t clock = profile_moment(profile, *n_segments)->clock;
    /* One name for each save up to then, each defined once. */
    assert_int_equal(profile->event_names->len, clock + 1);

    const struct profile *before = follower;
    assert_true(profile_update(&follower, fd, "store", NULL, NULL));
    assert_true(!before || follower == before);
    assert_int_equal(profile_now(follower), *n_segments);
    assert_int_equal(profile_moment(follower, *n_segments)->clock, clock);
    assert_int_equal(follower->event_names->len, clock + 1);
    profile_free(profile);
    return clock;
}

UNIT_TEST(a_torn_save_leaves_the_last_whole_one_and_loses_no_seal)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(unit_seed(1));
    struct store store = new_store();
    uint64_t last_whole = 0;
    guint n_sealed = 1;
    guint n_torn = 0;
    for (uint64_t clock = 1; clock < 2000; clock++) {
        bool is_sealing = g_rand_int_range(random, 0, 4) == 0;
        unit_disk_space_bytes = g_rand_boolean(random) ? SIZE_MAX : g_rand_int(random) % 400;
        int error = save(&store, is_sealing, clock, g_rand_int(random) % 300);
        n_sealed += is_sealing;
        n_torn += error != 0;

        guint n_segments = 0;
        uint64_t found = saved_clock(store.fd, &n_segments);
        assert_in_range(found, error ? last_whole : clock, error ? clock - 1 : clock);
        if (!error)
            assert_int_equal(n_segments, n_sealed + !is_sealing);
        last_whole = found;
    }
    assert_true(n_torn > 100 && n_saves[SAVE_UPDATE] > 100);
    unit_disk_space_bytes = SIZE_MAX;
    close(store.fd);
    store_clear(&store);
}

UNIT_TEST(saves_that_flow_into_the_file_are_whole_and_leave_no_waste)
{
    enum {
        MAX_PADDING_BYTES = 100000
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct store store = new_store();
    guint n_sealed = 1;
    for (uint64_t clock = 1; clock < 200; clock++) {
        bool is_sealing = g_rand_int_range(random, 0, 8) == 0;
        size_t padding_bytes = 1 + g_rand_int(random) % MAX_PADDING_BYTES;
        room_bytes = g_rand_int(random) % (padding_bytes + padding_bytes / 4);
        assert_int_equal(save(&store, is_sealing, clock, padding_bytes), 0);
        n_sealed += is_sealing;
        guint n_segments = 0;
        assert_int_equal(saved_clock(store.fd, &n_segments), clock);
        assert_int_equal(n_segments, n_sealed + !is_sealing);
        assert_in_range(lseek(store.fd, 0, SEEK_END), store.layout.sealed_end,
                        store.layout.sealed_end + (is_sealing ? 0 : 6 * MAX_PADDING_BYTES));
    }
    room_bytes = SIZE_MAX;
    close(store.fd);
}

UNIT_TEST(without_memory_or_disk_the_file_keeps_the_last_whole_save)
{
    for (size_t space_bytes = 0; space_bytes < 2000; space_bytes += 7) {
        struct store store = new_store();
        assert_int_equal(save(&store, false, 1, 100), 0);
        room_bytes = 500;
        unit_disk_space_bytes = space_bytes;
        assert_int_not_equal(save(&store, true, 2, 1000), 0);
        unit_disk_space_bytes = room_bytes = SIZE_MAX;
        /* It would refer to what the lost seal defined. */
        assert_int_not_equal(save(&store, false, 3, 10), 0);
        guint n_segments = 0;
        assert_in_range(saved_clock(store.fd, &n_segments), 1, 2);
        close(store.fd);
    }
}

UNIT_TEST(a_million_checkpoints_do_not_grow_the_file)
{
    struct store store = new_store();
    adds_names = false;
    for (uint64_t clock = 1; clock <= 1000000; clock++) {
        assert_int_equal(save(&store, false, clock, 100 + clock % 7), 0);
        assert_true(lseek(store.fd, 0, SEEK_END) < 1000);
    }
    close(store.fd);
}

UNIT_TEST(a_moved_store_has_the_seals_that_the_old_file_refused)
{
    struct store store = new_store();
    int old_fd = store.fd;
    unit_disk_space_bytes = 0;
    assert_int_not_equal(save(&store, true, 1, 10), 0);
    unit_disk_space_bytes = SIZE_MAX;
    assert_int_equal(store_move(&store, memfd_create("rescue", 0)), 0);
    guint n_segments = 0;
    assert_int_equal(saved_clock(store.fd, &n_segments), 1);
    assert_int_equal(n_segments, 2);
    close(old_fd);
    close(store.fd);
}
