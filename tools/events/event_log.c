#include "tools/events/event_log.h"

#include "core/base/length_buckets.h"
#include "core/calls/running.h"
#include "core/record/join_rows.h"
#include "core/record/tally.h"

enum {
    MAX_EVENT_NAMES = 10000,
    MAX_POINTS_PER_SEGMENT = 10000,
    MAX_POINTS = 1000000,
};

/* Of one event's occurrences that began in one context and lane. */
struct event_counts {
    struct table_link link;
    const struct event *event;
    const struct cell *cell;
    uint64_t since_seal[N_EVENT_COUNTS];
    uint64_t since_slice[N_EVENT_COUNTS];
    uint8_t changes;
};

/* Those of them whose lengths are in one bucket. */
struct event_lengths {
    struct table_link link;
    const struct event_counts *counts;
    uint64_t since_seal;
    uint64_t since_slice;
    uint32_t bucket;
    uint8_t changes;
};

static struct {
    struct pool events;
    struct table events_by_name;
    struct change_list counts;
    struct table counts_by_key;
    struct change_list lengths;
    struct table lengths_by_key;
    struct encoder points;
    size_t n_saved_point_bytes;
    uint32_t n_points_in_segment;
    uint32_t n_points;
    uint32_t n_forks;
    uint32_t n_labelled;
} event_log = {
    .events = { "events.event", sizeof(struct event) },
    .counts = CHANGE_LIST_OF("events.counts", struct event_counts),
    .lengths = CHANGE_LIST_OF("events.lengths", struct event_lengths),
};

static size_t name_hash(const char *name)
{
    return hash_bytes(name, VG_(strlen)(name));
}

static size_t event_hash(const void *item)
{
    return name_hash(((const struct event *)item)->name);
}

static size_t counts_hash(const void *item)
{
    const struct event_counts *counts = item;
    return hash_pair(counts->event->id, (uintptr_t)counts->cell);
}

static size_t lengths_hash(const void *item)
{
    const struct event_lengths *lengths = item;
    return hash_pair(lengths->bucket, (uintptr_t)lengths->counts);
}

void event_log_init(void)
{
    table_init(&event_log.lengths_by_key, lengths_hash);
    table_init(&event_log.events_by_name, event_hash);
    table_init(&event_log.counts_by_key, counts_hash);
}

const struct event *event_log_find(const char *name)
{
    TABLE_FOR_MATCHES (const struct event, event, &event_log.events_by_name, name_hash(name))
        if (VG_(strcmp)(event->name, name) == 0)
            return event;
    return NULL;
}

static const struct event *add_event(const char *name)
{
    struct event *event = pool_add(&event_log.events);
    event->name = VG_(strdup)("events.name", name);
    event->id = event_log.events.n_items - 1;
    table_add(&event_log.events_by_name, event);
    return event;
}

const struct event *event_log_intern(const char *name)
{
    const struct event *known = event_log_find(name);
    if (known)
        return known;
    if (event_log.events.n_items - event_log.n_labelled < MAX_EVENT_NAMES)
        return add_event(name);
    tally_add(TALLY_DROPPED_EVENTS);
    return NULL;
}

const struct event *event_log_add_labelled(const char *name)
{
    event_log.n_labelled++;
    return add_event(name);
}

static struct event_counts *counts_for(const struct event *event, const struct cell *cell)
{
    TABLE_FOR_MATCHES (struct event_counts, counts, &event_log.counts_by_key,
                       hash_pair(event->id, (uintptr_t)cell))
        if (counts->event == event && counts->cell == cell)
            return counts;
    struct event_counts *counts = change_list_add(&event_log.counts);
    counts->event = event;
    counts->cell = cell;
    table_add(&event_log.counts_by_key, counts);
    return counts;
}

static struct event_lengths *lengths_for(const struct event_counts *counts, uint32_t bucket)
{
    TABLE_FOR_MATCHES (struct event_lengths, lengths, &event_log.lengths_by_key,
                       hash_pair(bucket, (uintptr_t)counts))
        if (lengths->counts == counts && lengths->bucket == bucket)
            return lengths;
    struct event_lengths *lengths = change_list_add(&event_log.lengths);
    lengths->counts = counts;
    lengths->bucket = bucket;
    table_add(&event_log.lengths_by_key, lengths);
    return lengths;
}

static void add_point(const struct occurrence *occurrence, bool is_end, uint64_t n_instructions)
{
    change_list_note(&event_log.counts, occurrence->counts, &occurrence->counts->changes);
    if (event_log.n_points_in_segment == MAX_POINTS_PER_SEGMENT ||
        event_log.n_points == MAX_POINTS) {
        tally_add(TALLY_DROPPED_POINTS);
        return;
    }
    event_log.n_points_in_segment++;
    event_log.n_points++;
    encode_number(&event_log.points, running.clock);
    encode_number(&event_log.points, occurrence->event->id);
    encode_number(&event_log.points, occurrence->thread);
    encode_number(&event_log.points, is_end ? n_instructions + 1 : 0);
}

void event_log_begin(struct occurrence *occurrence, const struct cell *cell, uint32_t thread,
                     uint64_t start)
{
    *occurrence = (struct occurrence){ occurrence->event,
                                       counts_for(occurrence->event, cell),
                                       start,
                                       thread,
                                       event_log.n_forks,
                                       running.clock,
                                       occurrence->log };
    occurrence->counts->since_seal[EVENTS_BEGUN]++;
    occurrence->counts->since_slice[EVENTS_BEGUN]++;
    add_point(occurrence, false, 0);
}

const struct cell *event_log_cell(const struct occurrence *occurrence)
{
    return occurrence->counts->cell;
}

bool event_log_end(const struct occurrence *occurrence, uint64_t end)
{
    if (occurrence->n_forks_before != event_log.n_forks)
        return false;
    struct event_counts *counts = occurrence->counts;
    uint64_t n_instructions = end - occurrence->start;
    const uint64_t ended[N_EVENT_COUNTS] = { 0, 1, n_instructions, n_instructions, n_instructions };
    joined_event_add(counts->since_seal, ended);
    joined_event_add(counts->since_slice, ended);
    struct event_lengths *lengths = lengths_for(counts, length_bucket(n_instructions));
    lengths->since_seal++;
    lengths->since_slice++;
    change_list_note(&event_log.lengths, lengths, &lengths->changes);
    add_point(occurrence, true, n_instructions);
    return true;
}

static void encode_event(struct encoder *out, const void *item)
{
    encode_string(out, ((const struct event *)item)->name);
}

static void encode_keys(struct encoder *out, const struct event_counts *counts)
{
    encode_number(out, counts->event->id);
    encode_number(out, counts->cell->node);
    encode_number(out, counts->cell->lane);
}

static void save_lengths(struct segment *out)
{
    struct encoder *record = segment_begin_record(out, RECORD_EVENT_LENGTHS);
    TAKE_EACH_CHANGE (struct event_lengths, lengths, &event_log.lengths, out->kind) {
        encode_keys(record, lengths->counts);
        encode_number(record, lengths->bucket);
        encode_number(record, lengths->since_seal);
        if (out->is_sealing)
            lengths->since_seal = lengths->since_slice = 0;
    }
    segment_end_record(out);
}

void event_log_slice(struct slice_draft *draft)
{
    enum {
        WORK_PER_ITEM = 10
    };
    for (uint32_t number = 0; number < event_log.counts.pool.n_items; number++) {
        struct event_counts *counts = pool_at(&event_log.counts.pool, number);
        if (!(counts->since_slice[EVENTS_BEGUN] | counts->since_slice[EVENTS_ENDED]))
            continue;
        struct slice_row row = { number,
                                 { counts->event->id, counts->cell->node, counts->cell->lane } };
        VG_(memcpy)
        (row.fields + slice_layouts[SLICE_EVENTS].n_keys, counts->since_slice,
         sizeof counts->since_slice);
        VG_(memset)(counts->since_slice, 0, sizeof counts->since_slice);
        slice_draft_add(draft, SLICE_EVENTS, &row);
    }
    for (uint32_t number = 0; number < event_log.lengths.pool.n_items; number++) {
        struct event_lengths *lengths = pool_at(&event_log.lengths.pool, number);
        if (!lengths->since_slice)
            continue;
        const struct event_counts *counts = lengths->counts;
        struct slice_row row = { number,
                                 { counts->event->id, counts->cell->node, counts->cell->lane,
                                   lengths->bucket, lengths->since_slice } };
        lengths->since_slice = 0;
        slice_draft_add(draft, SLICE_LENGTHS, &row);
    }
    draft->work +=
        ((uint64_t)event_log.counts.pool.n_items + event_log.lengths.pool.n_items) * WORK_PER_ITEM;
}

void event_log_save(struct segment *out)
{
    if (!event_log.events.n_items)
        return;
    segment_define(out, RECORD_EVENT_NAMES, &event_log.events, encode_event);
    struct encoder *record = segment_begin_record(out, RECORD_EVENT_COUNTS);
    TAKE_EACH_CHANGE (struct event_counts, counts, &event_log.counts, out->kind) {
        encode_keys(record, counts);
        for (size_t i = 0; i < N_EVENT_COUNTS; i++)
            encode_number(record, counts->since_seal[i]);
        if (out->is_sealing)
            *counts = (struct event_counts){ counts->link, counts->event, counts->cell };
    }
    segment_end_record(out);
    save_lengths(out);

    size_t first = out->kind == SAVE_UPDATE ? event_log.n_saved_point_bytes : 0;
    event_log.n_saved_point_bytes = event_log.points.size_bytes;
    encode_raw(segment_begin_record(out, RECORD_EVENT_POINTS), event_log.points.bytes + first,
               event_log.points.size_bytes - first);
    segment_end_record(out);
    if (out->is_sealing) {
        encoder_clear(&event_log.points);
        event_log.n_points_in_segment = 0;
    }
}

void event_log_forked(void)
{
    event_log.n_forks++;
    event_log.n_points = 0;
}
