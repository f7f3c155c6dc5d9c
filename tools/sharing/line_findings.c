#include "tools/sharing/line_findings.h"

#include "tools/sharing/line_probes.h"
#include "tools/sharing/sheets.h"

struct finding {
    struct table_link link;
    struct finding_key key;
    uint64_t amounts[2];
};

static struct {
    struct pool all;
    struct table by_key;
} findings = { .all = { "sharing.finding", sizeof(struct finding) } };

static size_t key_hash(const struct finding_key *key)
{
    size_t line = hash_pair(key->home.base + key->home.number, (uint64_t)key->offset);
    size_t part = hash_pair(line + key->part_home.number, (uint64_t)key->part_offset);
    return hash_pair(part + key->subject + key->size_bytes * 8U,
                     (uint64_t)key->tag << 32 | key->thread << 8 | key->start);
}

static size_t finding_hash(const void *item)
{
    return key_hash(&((const struct finding *)item)->key);
}

static bool keys_equal(const struct finding_key *a, const struct finding_key *b)
{
    return a->offset == b->offset && a->part_offset == b->part_offset && a->tag == b->tag &&
           a->thread == b->thread && a->subject == b->subject && a->start == b->start &&
           a->size_bytes == b->size_bytes && a->is_folded == b->is_folded &&
           home_equals(&a->home, &b->home) && home_equals(&a->part_home, &b->part_home);
}

/* NULL if there is no room. */
static struct finding *find(const struct finding_key *key)
{
    if (!findings.by_key.buckets)
        table_init(&findings.by_key, finding_hash);
    TABLE_FOR_MATCHES (struct finding, each, &findings.by_key, key_hash(key))
        if (keys_equal(&each->key, key))
            return each;
    if (sheets.other_bytes > sheets.limit_bytes / 2) {
        sheets.is_full = true;
        return NULL;
    }
    if (findings.all.n_items % POOL_CHUNK_ITEMS == 0 &&
        !platform_has_room(POOL_CHUNK_ITEMS * sizeof(struct finding))) {
        sheets.is_starved = true;
        return NULL;
    }
    struct finding *added = pool_add(&findings.all);
    added->key = *key;
    table_add(&findings.by_key, added);
    sheets.other_bytes += sizeof *added + sizeof(void *);
    return added;
}

void line_findings_add(const struct finding_key *key, uint64_t first, uint64_t second)
{
    struct finding *finding = first | second ? find(key) : NULL;
    if (!finding)
        return;
    finding->amounts[0] += first;
    finding->amounts[1] += second;
}

static void encode(struct encoder *out, const struct finding *finding)
{
    const struct finding_key *key = &finding->key;
    homes_encode(out, &key->home, key->offset);
    encode_number(out, key->is_folded);
    encode_number(out, key->subject);
    if (key->subject != SHARED_LINE)
        encode_number(out, key->thread);
    if (key->subject == SHARED_READER || key->subject == SHARED_WRITER) {
        line_probes_encode_code(out, key->tag);
        return;
    }
    if (key->subject == SHARED_PART) {
        homes_encode(out, &key->part_home, key->part_offset);
        encode_number(out, key->start);
        encode_number(out, key->size_bytes);
    }
    encode_number(out, finding->amounts[0]);
    encode_number(out, finding->amounts[1]);
}

void line_findings_save(struct segment *out)
{
    if (!findings.all.n_items)
        return;
    struct encoder *record = segment_begin_record(out, RECORD_SHARED_LINES);
    for (uint32_t i = 0; i < findings.all.n_items; i++)
        encode(record, pool_at(&findings.all, i));
    segment_end_record(out);
    if (!out->is_sealing)
        return;
    pool_clear(&findings.all);
    table_clear(&findings.by_key);
    sheets.other_bytes = 0;
}
