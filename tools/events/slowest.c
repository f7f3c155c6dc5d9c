#include "tools/events/slowest.h"

#include "core/calls/running.h"
#include "tools/events/lane_changes.h"

enum {
    /* Of the process, the thread and the stack. */
    MAX_FOLLOWED = 3 * MAX_LANE_LABELS
};

struct slowest {
    /* The fields of its record; empty if none has ended since the last seal. */
    struct encoder bytes;
    uint64_t length;
    uint8_t changes;
};

static struct {
    /* By event. */
    struct change_list all;
    struct cost_log *followed[MAX_FOLLOWED];
    size_t n_followed;
    /* What has run since the logs were last added to. */
    uint64_t start_collected;
    uint32_t start_node;
    struct cost_log news;
    struct slice_draft draft;
} slowest = { .all = CHANGE_LIST_OF("events.slowest", struct slowest) };

static void pass_news_on(void)
{
    for (size_t i = 1; i < slowest.n_followed; i++)
        cost_log_append(slowest.followed[i], &slowest.news);
    if (slowest.n_followed)
        cost_log_take_over(slowest.followed[0], &slowest.news);
    slowest.news.n_entries = 0;
    slowest.news.n_instructions = 0;
}

void slowest_settle(void)
{
    const struct lane *lane = running.lane;
    uint64_t n_collected = running_collected();
    if (lane && lane->key.n_labels && n_collected > slowest.start_collected) {
        lane_changes_take(lane, slowest.start_node, n_collected - slowest.start_collected,
                          &slowest.news);
        pass_news_on();
    }
    slowest.start_collected = n_collected;
    if (running.stack)
        slowest.start_node = running.stack->top->cell->node;
}

void slowest_choose_lane(void)
{
    slowest_settle();
    slowest.n_followed = 0;
}

void slowest_follow(const struct occurrence *occurrence)
{
    if (occurrence->log && slowest.n_followed < MAX_FOLLOWED)
        slowest.followed[slowest.n_followed++] = occurrence->log;
}

void slowest_lane_changed(void)
{
    if (running.lane->key.n_labels)
        lane_changes_enter();
}

static void keep(struct slowest *kept, const struct occurrence *occurrence, uint64_t length)
{
    slowest.draft.head = (struct slice_head){ occurrence->start_clock, running.clock, length };
    cost_log_write(occurrence->log, &slowest.draft);
    encoder_clear(&kept->bytes);
    encode_number(&kept->bytes, occurrence->event->id);
    encode_number(&kept->bytes, occurrence->thread);
    slice_draft_write(&slowest.draft, &kept->bytes);
    kept->length = length;
    change_list_note(&slowest.all, kept, &kept->changes);
}

static void add_ending(const struct occurrence *occurrence, const struct cell *cell,
                       uint64_t length)
{
    uint32_t event = occurrence->event->id;
    cost_log_add(&slowest.news,
                 (struct cost_entry){ (uintptr_t)cell, COST_OF_EVENT, event, { 1, length } });
    cost_log_add(&slowest.news,
                 (struct cost_entry){ (uintptr_t)cell, COST_EXTREMES, event, { ~length, length } });
    pass_news_on();
}

void slowest_end(const struct occurrence *occurrence, const struct cell *cell, uint64_t length,
                 bool is_own)
{
    struct cost_log *log = occurrence->log;
    if (log)
        slowest_settle();
    add_ending(occurrence, cell, length);
    if (!log)
        return;
    while (slowest.all.pool.n_items <= occurrence->event->id)
        change_list_add(&slowest.all);
    struct slowest *kept = pool_at(&slowest.all.pool, occurrence->event->id);
    /* Past the limits on lanes, some of its work was not seen. */
    if (is_own && (length > kept->length || !kept->bytes.size_bytes) &&
        log->n_instructions == length)
        keep(kept, occurrence, length);
    for (size_t i = 0; i < slowest.n_followed; i++)
        if (slowest.followed[i] == log)
            slowest.followed[i] = slowest.followed[--slowest.n_followed];
    cost_log_free(log);
}

void slowest_save(struct segment *out)
{
    TAKE_EACH_CHANGE (struct slowest, kept, &slowest.all, out->kind) {
        encode_raw(segment_begin_record(out, RECORD_SLOWEST), kept->bytes.bytes,
                   kept->bytes.size_bytes);
        segment_end_record(out);
        if (out->is_sealing)
            encoder_clear(&kept->bytes);
    }
    if (out->is_sealing)
        lane_changes_forget();
}
