/* Every report on damaged profiles, whose checksums are right so that the damage gets through. */
#include "core/record/segment.h"
#include "core/record/store.h"
#include "shell/command/execute.h"
#include "tests/unit/every_report.h"
#include "tests/unit/unit.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define ADD_RECORD(segment, kind, fields) add_record(segment, kind, fields, sizeof(fields) - 1)

static void add_record(struct segment *segment, enum record_kind kind, const char *fields,
                       size_t size_bytes)
{
    encode_raw(segment_begin_record(segment, kind), fields, size_bytes);
    segment_end_record(segment);
}

/* [thread] calls f, which calls itself and allocates. Written out from doc/format.md. */
static struct segment small_profile(void)
{
    struct segment out;
    segment_init(&out, SAVE_SEAL, NULL);
    ADD_RECORD(&out, RECORD_PROCESS, "\1\0\0\3cpu\4prog");
    ADD_RECORD(&out, RECORD_OBJECTS, "\0\0\0\0");
    ADD_RECORD(&out, RECORD_FUNCTIONS,
               "\0\0\1T\0\0\1S\0\0\1C\0\0\1D\0\0\1O\0\0\1A\0\20\1f\0\40\1m");
    ADD_RECORD(&out, RECORD_CALL_SITES, "\0\0\0\6\0\22");
    ADD_RECORD(&out, RECORD_NODES, "\0\0\0\1\0\0\1\0\14\1\1\15\1\1\16");
    ADD_RECORD(&out, RECORD_BASIC_BLOCKS, "\6\0\20\2\2\3");
    ADD_RECORD(&out, RECORD_LANES, "\1\1\1\0");
    ADD_RECORD(&out, RECORD_EVENT_NAMES, "\1e");
    ADD_RECORD(&out, RECORD_EVENT_COUNTS, "\0\2\0\1\1\21\21\21");
    ADD_RECORD(&out, RECORD_EVENT_POINTS, "\0\0\1\0\21\0\1\22");
    ADD_RECORD(&out, RECORD_COSTS, "\2\0\4\1\3\0\6\2\4\0\7\1");
    ADD_RECORD(&out, RECORD_BASIC_BLOCK_COUNTS, "\1\0\5");
    ADD_RECORD(&out, RECORD_HEAP_PEAK, "\11\1\3\27\27");
    ADD_RECORD(&out, RECORD_COVERAGE, "\10accesses\21\5cache\21\5jumps\21");
    ADD_RECORD(&out, RECORD_CACHES, "\100\2\20\100\2\20\100\4\20");
    ADD_RECORD(&out, RECORD_CONTEXT_METERS, "\2\0\201\2\5\3\3\0\1\4");
    ADD_RECORD(&out, RECORD_SPOT_METERS, "\1\0\2\201\2\11\3");
    ADD_RECORD(&out, RECORD_MISSES, "\4\0\0\1\1\0\0\0\3\1\1\0\0");
    ADD_RECORD(&out, RECORD_JUMPS, "\1\0\11\3\5\4");
    ADD_RECORD(&out, RECORD_SITE_FIGURES, "\4\0\5\1\4\0\104\1");
    ADD_RECORD(&out, RECORD_ACCESS_LIMIT, "\20");
    ADD_RECORD(&out, RECORD_ACCESSES, "\4\0\0\1\4\0\0\0\3\4\1\0\0");
    ADD_RECORD(&out, RECORD_LEAKS, "\21\4\0\0\0\11\1");
    ADD_RECORD(&out, RECORD_SUPPRESSIONS,
               "\1s\50leak:x\n{\nn\nMemcheck:Leak\n...\nfun:z*\n}\n\n\n");
    ADD_RECORD(&out, RECORD_TAIL_CALLS, "\1");
    ADD_RECORD(&out, RECORD_OWNERS,
               "\0\0\0\1\1\6\0\0\3\0\0\0\10\1v\3\0\0\10\0\10\0\0\1\0"
               "\2\0\4\0\0\0\0\0\4\1\0\0\2\1\4\0\4\1\10\10\5\1\0\0");
    ADD_RECORD(&out, RECORD_DUPLICATES, "\21\4\0\200\20\1");
    ADD_RECORD(&out, RECORD_RESIDENT, "\3\11\1\1\1\1\1\0\3\11\1\1\1\1\2\3\4\0\2\21\11\1\1\1\1\1\0");
    ADD_RECORD(&out, RECORD_WHO, "\1\1\11\4\2\1\3\1\1\4\0\0");
    ADD_RECORD(&out, RECORD_HEAP_SITES, "\4\0\11\1\11\1\11\1");
    ADD_RECORD(&out, RECORD_HEAP_CURVE, "\3\11");
    ADD_RECORD(&out, RECORD_EVENT_LENGTHS, "\0\2\0\21\1");
    ADD_RECORD(&out, RECORD_SLOWEST,
               "\0\1\0\21\21\0\0\0\0\0\0\0\0\0"
               "\0\0\0\0\0\0\5\0\2\0\21\1\0\0\0\0");
    ADD_RECORD(&out, RECORD_SLICE,
               "\0\7\7\0\0\0\7\11\1\3\0\0"
               "\4\6\4\1\3\11\0\4\0\11\1\22\2\22\2\11\0\0\2\0\1\0\0\0\0\0\0"
               "\6\200\200\200\200\20\2\5\0\2\0\4\1\0\5\0\2\0\0\5\10\0\4\0\0\1\4\0\0\0");
    ADD_RECORD(&out, RECORD_SLICE,
               "\7\21\12\0\1\7\21\11\1\7\0\0"
               "\4\6\6\1\4\0\11\0\0\2\0\0\1\21\21\21\0\6\0\0\2\0\21\1"
               "\0\0\5\1\3\0\6\2\0\0\0");
    ADD_RECORD(&out, RECORD_CLOCK, "\21\1");
    ADD_RECORD(&out, RECORD_MARK, "\1a");
    return out;
}

/* Takes the segment. NULL if the reader refuses it. */
static struct profile *read_back(struct segment segment, struct binaries *binaries)
{
    struct store store;
    assert_int_equal(store_init(&store, memfd_create("profile", 0), 1, 1), 0);
    assert_int_equal(store_save(&store, &segment), 0);
    struct profile *profile = NULL;
    profile_update(&profile, store.fd, "profile", binaries, NULL);
    close(store.fd);
    return profile;
}

static char *run_command(const struct profile *profile, const char *line)
{
    char *text = NULL;
    size_t size_bytes = 0;
    FILE *out = open_memstream(&text, &size_bytes);
    struct destination destination = { out, false, out };
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    g_autoptr(GError) error = NULL;
    bool succeeded = execute_on_profile(profile, words, &destination, &error);
    assert_int_equal(succeeded, !error);
    fclose(destination.out);
    return text;
}

UNIT_TEST(a_profile_written_from_the_format_document_reads_right)
{
    struct binaries *binaries = binaries_new();
    struct profile *profile = read_back(small_profile(), binaries);
    g_autofree char *top = run_command(profile, "top ..a format=json");
    assert_non_null(strstr(top, "\"calls\":3,"));
    assert_non_null(strstr(top, "\"self\":10,\"inclusive\":17"));
    g_autofree char *late = run_command(profile, "top 40%.. format=json");
    assert_non_null(strstr(late, "\"self\":6,\"inclusive\":10"));
    assert_non_null(strstr(late, "\"from_time\":7,\"to_time\":17,\"estimated_instructions\":4"));
    g_autofree char *slowest = run_command(profile, "top event=e occurrence=slowest format=json");
    assert_non_null(strstr(slowest, "\"self\":17,\"inclusive\":17"));
    g_autofree char *heap = run_command(profile, "heap at=peak");
    assert_non_null(strstr(heap, "9 B in 1 block at the peak"));
    g_autofree char *code = run_command(profile, "annotate f by=instruction metric=Dr format=json");
    assert_non_null(strstr(code, "\"self\":9,"));
    assert_non_null(strstr(code, "\"text\":null"));
    assert_non_null(strstr(code, "\"address\":\"0x12\",\"target\":\"0x10\""));
    profile_free(profile);
    binaries_free(binaries);
}

/* f has run on, the heap has a higher peak, and there is a new function. */
static struct segment small_update(void)
{
    struct segment out;
    segment_init(&out, SAVE_UPDATE, NULL);
    ADD_RECORD(&out, RECORD_FUNCTIONS, "\0\60\1g");
    ADD_RECORD(&out, RECORD_NODES, "\3\1\20");
    ADD_RECORD(&out, RECORD_COSTS, "\2\0\24\1\5\0\1\1");
    ADD_RECORD(&out, RECORD_BASIC_BLOCK_COUNTS, "\1\0\7");
    ADD_RECORD(&out, RECORD_HEAP_PEAK, "\14\2\3\27\27");
    ADD_RECORD(&out, RECORD_HEAP_SITES, "\5\0\3\1\3\1\3\1");
    ADD_RECORD(&out, RECORD_SITE_FIGURES, "\4\0\5\2\4\0\16\1");
    ADD_RECORD(&out, RECORD_ACCESSES, "\4\0\0\2\10\0\0\0\3\4\2\0\0");
    ADD_RECORD(&out, RECORD_CLOCK, "\42\2");
    return out;
}

/* Follows the file through an open segment and its update, and then returns a copy. */
static struct profile *follow(struct segment update, struct binaries *binaries)
{
    struct store store;
    assert_int_equal(store_init(&store, memfd_create("profile", 0), 1, 1), 0);
    struct segment open = small_profile();
    open.kind = SAVE_WHOLE;
    g_autoptr(owned_profile) profile = NULL;
    assert_int_equal(store_save(&store, &open), 0);
    assert_true(profile_update(&profile, store.fd, "profile", binaries, NULL));
    assert_int_equal(store_save(&store, &update), 0);
    assert_true(profile_update(&profile, store.fd, "profile", binaries, NULL));
    close(store.fd);
    return profile_copy(profile, binaries);
}

UNIT_TEST(an_update_replaces_its_rows_and_keeps_the_others)
{
    struct binaries *binaries = binaries_new();
    struct profile *profile = follow(small_update(), binaries);
    assert_int_equal(profile_now(profile), 1);
    g_autofree char *top = run_command(profile, "top format=json");
    assert_non_null(strstr(top, "\"calls\":3,"));
    assert_non_null(strstr(top, "\"self\":26,\"inclusive\":34"));
    g_autofree char *heap = run_command(profile, "heap at=peak format=json");
    assert_non_null(strstr(heap, "\"peak_bytes\":12,"));
    profile_free(profile);
    binaries_free(binaries);
}

UNIT_TEST(reports_survive_a_damaged_update)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(unit_seed(12));
    struct binaries *binaries = binaries_new();
    unsigned n_damaged = 0;
    for (int round = 0; round < 300; round++) {
        struct segment update = small_update();
        update.bytes.bytes[g_rand_int(random) % update.bytes.size_bytes] =
            (uint8_t)(g_rand_int(random) % (round % 2 ? 256 : 8));
        g_autoptr(owned_profile) profile = follow(update, binaries);
        n_damaged += profile->damage != NULL;
        for (size_t i = 0; i < G_N_ELEMENTS(every_report); i++)
            free(run_command(profile, every_report[i]));
    }
    assert_in_range(n_damaged, 30, 270);
    binaries_free(binaries);
}

UNIT_TEST(reports_survive_any_damage_that_the_reader_lets_in)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(unit_seed(2));
    struct binaries *binaries = binaries_new();
    unsigned n_accepted = 0;
    for (int round = 0; round < 4000; round++) {
        struct segment segment = small_profile();
        for (int i = 0; i <= round % 3; i++)
            segment.bytes.bytes[g_rand_int(random) % segment.bytes.size_bytes] =
                (uint8_t)(g_rand_int(random) % (round % 2 ? 256 : 8));
        struct profile *profile = read_back(segment, binaries);
        bool names_a_file = profile && profile->objects->len && *profile_object(profile, 0)->path;
        for (size_t i = 0; profile && !names_a_file && i < G_N_ELEMENTS(every_report); i++) {
            g_autofree char *json_line = g_strconcat(every_report[i], " format=json", NULL);
            g_autofree char *text = run_command(profile, every_report[i]);
            g_autofree char *json = run_command(profile, json_line);
            assert_true(g_utf8_validate(text, -1, NULL) && g_utf8_validate(json, -1, NULL));
        }
        n_accepted += profile != NULL;
        profile_free(profile);
    }
    assert_in_range(n_accepted, 500, 3500);
    binaries_free(binaries);
}
