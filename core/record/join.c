/* A reader adds up a segment's rows, so a record with no rule here is right if it is only copied.
 * The rules keep the result as small as one segment, and find the heap's peak. */
#include "core/record/join.h"

#include "core/base/cursor.h"
#include "core/base/meter_table.h"
#include "core/record/join_rows.h"

enum {
    MAX_KEYS = 11,
    MAX_CURVE_POINTS = 512,
    /* A row in memory is at most about so many times as large as in the file. */
    GROWTH_IN_MEMORY = 32,
    N_PEAK_FIELDS = 5,
};

enum heap_field {
    HEAP_ALLOCATED = 2,
    HEAP_LIVE = HEAP_ALLOCATED + 2,
    HEAP_AT_PEAK = HEAP_LIVE + 2,
    /* 0 while it is only known to have held at the peak what it held at the start. */
    HEAP_HAS_PEAK = HEAP_AT_PEAK + 2,
    N_HEAP_FIELDS
};

struct joiner {
    struct segment out;
    bool is_in_second;
    bool has_bound;
    bool second_has[N_RECORD_KINDS];
    uint64_t peaks[2][N_PEAK_FIELDS];
    struct joined_rows rows[N_RECORD_KINDS];
};

struct rule {
    /* Takes one row. */
    void (*take)(struct joiner *joiner, enum record_kind kind, struct cursor *in);
    void (*write)(struct joiner *joiner, enum record_kind kind);
    size_t n_keys;
    size_t n_values;
    /* The second's makes the first's void. */
    bool replaces;
};

static const struct rule rules[N_RECORD_KINDS];

static uint64_t *take_keys(struct joiner *joiner, enum record_kind kind, struct cursor *in)
{
    uint64_t keys[MAX_KEYS] = { 0 };
    size_t n_keys = rules[kind].n_keys;
    for (size_t i = 0; i < n_keys; i++)
        keys[i] = cursor_number(in);
    return joined_rows_find(&joiner->rows[kind], keys, n_keys, n_keys + rules[kind].n_values);
}

static void raise_to(uint64_t *most, uint64_t value)
{
    *most = value > *most ? value : *most;
}

static void take_sums(struct joiner *joiner, enum record_kind kind, struct cursor *in)
{
    uint64_t *values = take_keys(joiner, kind, in) + rules[kind].n_keys;
    for (size_t i = 0; i < rules[kind].n_values; i++)
        values[i] += cursor_number(in);
}

static void take_depth(struct joiner *joiner, enum record_kind kind, struct cursor *in)
{
    uint64_t *most = take_keys(joiner, kind, in) + rules[kind].n_keys;
    raise_to(most, cursor_number(in));
}

static void take_figure(struct joiner *joiner, enum record_kind kind, struct cursor *in)
{
    uint64_t *row = take_keys(joiner, kind, in);
    uint64_t figure = row[2];
    uint64_t value = cursor_number(in);
    if (figure < FIGURE_MAX_BYTES || figure >= N_SITE_FIGURES)
        row[3] += value;
    else if (figure < FIGURE_FIRST_OF_LIVE)
        raise_to(&row[3], value);
    else
        row[3] = value;
}

static void take_event(struct joiner *joiner, enum record_kind kind, struct cursor *in)
{
    uint64_t *sum = take_keys(joiner, kind, in) + rules[kind].n_keys;
    uint64_t more[N_EVENT_COUNTS];
    for (size_t i = 0; i < N_EVENT_COUNTS; i++)
        more[i] = cursor_number(in);
    joined_event_add(sum, more);
}

static void encode_fields(struct encoder *out, const uint64_t *fields, size_t n_fields)
{
    for (size_t i = 0; i < n_fields; i++)
        encode_number(out, fields[i]);
}

static void write_rows(struct joiner *joiner, enum record_kind kind)
{
    struct encoder *record = segment_begin_record(&joiner->out, kind);
    for (uint32_t i = 0; i < joiner->rows[kind].all.n_items; i++)
        encode_fields(record, joined_rows_at(&joiner->rows[kind], i),
                      rules[kind].n_keys + rules[kind].n_values);
    segment_end_record(&joiner->out);
}

_Static_assert(N_METERS <= 64, "the set of meters is read as a number");

static void take_meters(struct joiner *joiner, enum record_kind kind, struct cursor *in)
{
    uint64_t *amounts = take_keys(joiner, kind, in) + rules[kind].n_keys;
    uint64_t set = cursor_number(in);
    for (size_t meter = 0; meter < N_METERS; meter++)
        amounts[meter] += set >> meter & 1 ? cursor_number(in) : 0;
}

static void write_meters(struct joiner *joiner, enum record_kind kind)
{
    struct encoder *record = segment_begin_record(&joiner->out, kind);
    for (uint32_t i = 0; i < joiner->rows[kind].all.n_items; i++) {
        const uint64_t *row = joined_rows_at(&joiner->rows[kind], i);
        encode_fields(record, row, rules[kind].n_keys);
        meter_encode_amounts(record, row + rules[kind].n_keys, N_METERS);
    }
    segment_end_record(&joiner->out);
}

static void take_counts(struct joiner *joiner, enum record_kind kind, struct cursor *in)
{
    uint64_t keys[] = { cursor_number(in), 0 };
    while (cursor_has_more(in)) {
        keys[1] += cursor_number(in);
        joined_rows_find(&joiner->rows[kind], keys, 2, 3)[2] += cursor_number(in);
    }
}

/* The numbers in one record ascend, so there is a record for each such run. */
static void write_counts(struct joiner *joiner, enum record_kind kind)
{
    const struct joined_rows *rows = &joiner->rows[kind];
    for (uint32_t i = 0; i < rows->all.n_items;) {
        struct encoder *record = segment_begin_record(&joiner->out, kind);
        uint64_t bank = joined_rows_at(rows, i)[0];
        encode_number(record, bank);
        for (uint64_t last = 0; i < rows->all.n_items; last = joined_rows_at(rows, i++)[1]) {
            const uint64_t *row = joined_rows_at(rows, i);
            if (row[0] != bank || row[1] < last)
                break;
            encode_number(record, row[1] - last);
            encode_number(record, row[2]);
        }
        segment_end_record(&joiner->out);
    }
}

/* Of two equal peaks the first counts. */
static bool peaks_in_second(const struct joiner *joiner)
{
    return joiner->peaks[1][0] > joiner->peaks[0][0];
}

static void take_heap_site(struct joiner *joiner, enum record_kind kind, struct cursor *in)
{
    uint64_t *row = take_keys(joiner, RECORD_HEAP_SITES, in);
    bool is_before_peak = !joiner->is_in_second && peaks_in_second(joiner);
    bool states_peak = kind == RECORD_HEAP_SITES && joiner->is_in_second == peaks_in_second(joiner);
    for (size_t i = 0; i < 2; i++)
        row[HEAP_ALLOCATED + i] += cursor_number(in);
    for (size_t i = 0; i < 2; i++)
        row[HEAP_LIVE + i] = cursor_number(in);
    for (size_t i = 0; i < 2; i++) {
        uint64_t at_peak = kind == RECORD_HEAP_SITES ? cursor_number(in) : 0;
        if (is_before_peak || states_peak)
            row[HEAP_AT_PEAK + i] = is_before_peak ? row[HEAP_LIVE + i] : at_peak;
    }
    row[HEAP_HAS_PEAK] |= is_before_peak || states_peak;
}

static void write_heap_sites(struct joiner *joiner, enum record_kind kind)
{
    for (int has_peak = 1; has_peak >= 0; has_peak--) {
        struct encoder *record =
            segment_begin_record(&joiner->out, has_peak ? kind : RECORD_LATE_HEAP_SITES);
        for (uint32_t i = 0; i < joiner->rows[kind].all.n_items; i++) {
            const uint64_t *row = joined_rows_at(&joiner->rows[kind], i);
            if (row[HEAP_HAS_PEAK] == (uint64_t)has_peak)
                encode_fields(record, row, has_peak ? HEAP_HAS_PEAK : HEAP_AT_PEAK);
        }
        segment_end_record(&joiner->out);
    }
}

static void take_point(struct joiner *joiner, enum record_kind kind, struct cursor *in)
{
    uint64_t number = joiner->rows[kind].all.n_items;
    uint64_t *row = joined_rows_find(&joiner->rows[kind], &number, 1, 3);
    row[1] = cursor_number(in);
    row[2] = cursor_number(in);
}

/* If there are too many points, it keeps the highest of each few, and the last. */
static void write_curve(struct joiner *joiner, enum record_kind kind)
{
    const struct joined_rows *rows = &joiner->rows[kind];
    uint32_t last = rows->all.n_items - 1;
    uint32_t stride = last / MAX_CURVE_POINTS + 1;
    struct encoder *record = segment_begin_record(&joiner->out, kind);
    for (uint32_t first = 0; first < last; first += stride) {
        const uint64_t *highest = joined_rows_at(rows, first);
        for (uint32_t i = first; i < first + stride && i < last; i++)
            highest = joined_rows_at(rows, i)[2] > highest[2] ? joined_rows_at(rows, i) : highest;
        encode_fields(record, highest + 1, 2);
    }
    encode_fields(record, joined_rows_at(rows, last) + 1, 2);
    segment_end_record(&joiner->out);
}

static const struct rule rules[N_RECORD_KINDS] = {
    [RECORD_COSTS] = { take_sums, write_rows, 2, 2 },
    [RECORD_TALLIES] = { take_sums, write_rows, 1, 1 },
    [RECORD_JUMPS] = { take_sums, write_rows, 4, 2 },
    [RECORD_DEP_FLOWS] = { take_sums, write_rows, MAX_KEYS, 2 },
    [RECORD_DEP_FIGURES] = { take_sums, write_rows, 3, N_DEP_FIGURES },
    [RECORD_STACK_DEPTHS] = { take_depth, write_rows, 1, 1 },
    [RECORD_SITE_FIGURES] = { take_figure, write_rows, 3, 1 },
    [RECORD_EVENT_COUNTS] = { take_event, write_rows, 3, N_EVENT_COUNTS },
    [RECORD_EVENT_LENGTHS] = { take_sums, write_rows, 4, 1 },
    [RECORD_CONTEXT_METERS] = { take_meters, write_meters, 2, N_METERS },
    [RECORD_SPOT_METERS] = { take_meters, write_meters, 3, N_METERS },
    [RECORD_BASIC_BLOCK_COUNTS] = { take_counts, write_counts },
    [RECORD_HEAP_SITES] = { take_heap_site, write_heap_sites, 2, N_HEAP_FIELDS - 2 },
    [RECORD_LATE_HEAP_SITES] = { take_heap_site },
    [RECORD_HEAP_CURVE] = { take_point, write_curve },
    [RECORD_CLOCK].replaces = true,
    [RECORD_HEAP_SETTINGS].replaces = true,
    [RECORD_ACCESS_LIMIT].replaces = true,
    [RECORD_CACHES].replaces = true,
    [RECORD_LEAKS].replaces = true,
    [RECORD_WHO].replaces = true,
    [RECORD_NOTES].replaces = true,
    [RECORD_WANTED_NAMES].replaces = true,
    [RECORD_MERE_WRAPPER].replaces = true,
    [RECORD_UNDECODED].replaces = true,
};

static void survey_record(struct joiner *joiner, enum record_kind kind, struct cursor *record)
{
    joiner->second_has[kind] |= joiner->is_in_second;
    joiner->has_bound |= !joiner->is_in_second &&
                         (kind == RECORD_MARK || kind == RECORD_END || kind == RECORD_CALL_BOUND);
    for (size_t i = 0; kind == RECORD_HEAP_PEAK && i < N_PEAK_FIELDS; i++)
        joiner->peaks[joiner->is_in_second][i] = cursor_number(record);
}

static void take_record(struct joiner *joiner, enum record_kind kind, struct cursor *record)
{
    while (rules[kind].take && cursor_has_more(record))
        rules[kind].take(joiner, kind, record);
    bool is_void = rules[kind].replaces && !joiner->is_in_second && joiner->second_has[kind];
    if (is_void || kind == RECORD_HEAP_PEAK || !cursor_has_more(record))
        return;
    encode_raw(segment_begin_record(&joiner->out, kind), record->next,
               (size_t)(record->end - record->next));
    segment_end_record(&joiner->out);
}

/* Definitions may lie between the two segments. */
static void visit_records(struct joiner *joiner, struct cursor parts,
                          void (*visit)(struct joiner *, enum record_kind, struct cursor *))
{
    for (joiner->is_in_second = false; cursor_has_more(&parts); joiner->is_in_second = true) {
        struct cursor head = parts;
        struct cursor part = cursor_split(&parts, cursor_fixed(&head, sizeof(uint32_t)));
        cursor_split(&part, PART_HEADER_BYTES);
        while (cursor_has_more(&part)) {
            enum record_kind kind = cursor_index(&part, N_RECORD_KINDS);
            struct cursor record = cursor_split(&part, cursor_fixed(&part, sizeof(uint32_t)));
            visit(joiner, kind, &record);
        }
    }
}

static bool join_parts(struct joiner *joiner, struct cursor parts)
{
    visit_records(joiner, parts, survey_record);
    if (joiner->has_bound)
        return false;
    segment_init(&joiner->out, SAVE_SEAL, NULL);
    visit_records(joiner, parts, take_record);
    struct encoder *record = segment_begin_record(&joiner->out, RECORD_HEAP_PEAK);
    encode_fields(record, joiner->peaks[peaks_in_second(joiner)], N_PEAK_FIELDS - 1);
    encode_number(record, joiner->peaks[1][N_PEAK_FIELDS - 1]);
    segment_end_record(&joiner->out);
    for (enum record_kind kind = 0; kind < N_RECORD_KINDS; kind++) {
        if (joiner->rows[kind].all.n_items)
            rules[kind].write(joiner, kind);
        joined_rows_clear(&joiner->rows[kind]);
    }
    return true;
}

static int find_pair(const struct store *store, uint32_t index, uint64_t *start, uint64_t *end)
{
    *end = HEADER_BYTES;
    for (uint64_t n_seen = 0; n_seen < (uint64_t)index + 2;) {
        uint8_t header[PART_HEADER_BYTES];
        if (*end >= store->layout.sealed_end)
            return JOIN_REFUSED;
        int error = platform_read_at(store->fd, header, sizeof header, *end);
        uint64_t size_bytes = error ? 0 : get_fixed(header + PART_LENGTH_AT, sizeof(uint32_t));
        if (size_bytes < PART_HEADER_BYTES)
            return error ? error : JOIN_REFUSED;
        if (header[PART_KIND_AT] == PART_SEGMENT && n_seen++ == index)
            *start = *end;
        *end += size_bytes;
    }
    return 0;
}

static bool all_meters_add_up(void)
{
    for (size_t i = 0; i < N_METERS; i++)
        if (meter_table[i].span != SPAN_SUM)
            return false;
    return true;
}

int join_segments(struct store *store, uint32_t index)
{
    uint64_t start = 0;
    uint64_t end = 0;
    int error = all_meters_add_up() ? find_pair(store, index, &start, &end) : JOIN_REFUSED;
    if (error)
        return error;
    if (end - start > SIZE_MAX / GROWTH_IN_MEMORY ||
        !platform_has_room((size_t)(end - start) * GROWTH_IN_MEMORY))
        return JOIN_REFUSED;
    size_t size_bytes = (size_t)(end - start);
    uint8_t *bytes = platform_resize("join.parts", NULL, size_bytes);
    struct joiner *joiner = platform_alloc("join", sizeof *joiner);
    error = platform_read_at(store->fd, bytes, size_bytes, start);
    if (!error)
        error = join_parts(joiner, (struct cursor){ bytes, bytes + size_bytes, false })
                    ? store_replace(store, start, end, &joiner->out)
                    : JOIN_REFUSED;
    platform_free(joiner);
    platform_free(bytes);
    return error;
}
