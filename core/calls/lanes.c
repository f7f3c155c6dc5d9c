#include "core/calls/lanes.h"

#include "core/code/basic_blocks.h"
#include "core/record/tally.h"

static struct {
    struct pool all;
    struct table by_key;
    uint32_t max_lanes;
    unsigned holders_bank;
    /* Without labels, by `is_holding`. */
    const struct lane *recent[2];
} lanes = { .all = { "lanes", sizeof(struct lane) }, .max_lanes = MAX_LANES };

bool lanes_any_holds;

static size_t key_hash(const struct lane_key *key)
{
    size_t hash = hash_pair(key->thread, key->is_collecting + 2U * key->is_holding);
    for (uint32_t i = 0; i < key->n_labels; i++)
        hash = hash_pair(hash, key->labels[i] + 1);
    return hash;
}

static size_t lane_hash(const void *item)
{
    return key_hash(&((const struct lane *)item)->key);
}

void lanes_init(void)
{
    table_init(&lanes.by_key, lane_hash);
}

void lanes_keep_bank_for_holders(void)
{
    if (lanes.holders_bank == SHARED_BANK)
        lanes.holders_bank = basic_blocks_new_bank();
}

void lanes_close(void)
{
    lanes.max_lanes = 0;
    /* Later threads count there, and it is mapped while there is room. */
    basic_blocks_use_bank(SHARED_BANK);
}

bool lane_key_add_label(struct lane_key *key, uint32_t label)
{
    uint32_t at = 0;
    while (at < key->n_labels && key->labels[at] < label)
        at++;
    if (at < key->n_labels && key->labels[at] == label)
        return true;
    if (key->n_labels == MAX_LANE_LABELS) {
        tally_add(TALLY_DROPPED_EVENTS);
        return false;
    }
    for (uint32_t i = key->n_labels++; i > at; i--)
        key->labels[i] = key->labels[i - 1];
    key->labels[at] = label;
    return true;
}

static const struct lane *look_up(const struct lane_key *key)
{
    TABLE_FOR_MATCHES (const struct lane, lane, &lanes.by_key, key_hash(key))
        if (VG_(memcmp)(&lane->key, key, offsetof(struct lane_key, labels[key->n_labels])) == 0)
            return lane;
    return NULL;
}

static __attribute__((noinline)) const struct lane *find_or_add(const struct lane_key *key)
{
    const struct lane *known = look_up(key);
    struct lane_key plain = { key->thread, key->is_collecting, key->is_holding };
    if (!known && key->n_labels && lanes.all.n_items >= lanes.max_lanes) {
        tally_add(TALLY_DROPPED_EVENTS);
        key = &plain;
        known = look_up(key);
    }
    if (known)
        return known;
    struct lane *lane = pool_add(&lanes.all);
    lane->key = *key;
    lane->id = lanes.all.n_items - 1;
    lane->bank = !key->is_collecting ? SCRAP_BANK
                 : lanes.max_lanes   ? basic_blocks_new_bank()
                                     : SHARED_BANK;
    if (key->is_holding && lane->bank == SHARED_BANK)
        lane->bank = lanes.holders_bank;
    lanes_any_holds |= key->is_holding;
    table_add(&lanes.by_key, lane);
    return lane;
}

const struct lane *lanes_find(const struct lane_key *key)
{
    /* A lock takes its thread to and fro between two. */
    const struct lane **recent = &lanes.recent[key->is_holding];
    if (key->n_labels)
        return find_or_add(key);
    if (!*recent || (*recent)->key.thread != key->thread ||
        (*recent)->key.is_collecting != key->is_collecting)
        *recent = find_or_add(key);
    return *recent;
}

uint32_t lanes_count(void)
{
    return lanes.all.n_items;
}

const struct lane *lanes_at(uint32_t id)
{
    return pool_at(&lanes.all, id);
}

bool lanes_is_collecting(uint32_t id)
{
    return lanes_at(id)->key.is_collecting;
}

static void encode_lane(struct encoder *out, const void *item)
{
    const struct lane *lane = item;
    encode_number(out, lane->key.thread);
    encode_number(out, lane->bank);
    encode_number(out, lane->key.n_labels);
    for (uint32_t i = 0; i < lane->key.n_labels; i++)
        encode_number(out, lane->key.labels[i]);
}

void lanes_save(struct segment *out)
{
    segment_define(out, RECORD_LANES, &lanes.all, encode_lane);
}
