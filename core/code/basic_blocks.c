#include "core/code/basic_blocks.h"

#include "core/valgrind/room.h"

enum {
    FIRST_CAPACITY = 1 << 14,
    /* Counters only grow, so those of a group have changed if their sum has. */
    GROUP_COUNTERS = 16,
    LENGTHS_CHUNK_BYTES = 1 << 16,
    /* With more for one hash, each look-up costs more than the last. The tests check that. */
    MAX_CANDIDATES = 64,
    NEIGHBOURHOOD_BYTES = 256,
    BYTES_PER_BUCKET = 8,
};

struct basic_block {
    struct table_link link;
    Addr offset;
    const uint8_t *lengths;
    uint32_t id;
    uint32_t function;
    uint32_t object;
    uint32_t n_instructions : 31;
    /* Another block began at its place before it. */
    bool is_variant : 1;
};

struct bank {
    /* After the last one that there is room for comes the sum of each group, as it was saved. */
    uint64_t *counters;
    bool used_since_save;
    bool used_since_seal;
    bool used_since_slice;
};

static struct {
    struct pool all;
    struct table by_content;
    uint8_t *spare_lengths;
    size_t n_spare_lengths;
    struct bank banks[MAX_BANKS + 1];
    unsigned n_banks;
    size_t capacity;
} blocks = {
    .all = { "blocks", sizeof(struct basic_block) },
    .n_banks = SHARED_BANK + 1,
    .capacity = FIRST_CAPACITY,
};

/* Neighbours are made together, so their buckets share lines of the cache. But a JIT may put any
 * number of different blocks at one address. */
static size_t block_hash(const void *item)
{
    const struct basic_block *block = item;
    if (!block->is_variant)
        return hash_pair(block->offset / NEIGHBOURHOOD_BYTES, block->function) +
               block->offset / BYTES_PER_BUCKET;
    size_t shape = hash_bytes(block->lengths, block->n_instructions);
    return hash_pair(block->offset, shape + block->function);
}

uint32_t basic_blocks_count(void)
{
    return blocks.all.n_items;
}

void basic_blocks_init(void)
{
    table_init(&blocks.by_content, block_hash);
}

static size_t bank_bytes(size_t n_counters)
{
    return (n_counters + n_counters / GROUP_COUNTERS) * sizeof(uint64_t);
}

/* Fresh pages, so that a thread pays only for the counters of the code that it runs. */
static uint64_t *map_counters(size_t n_counters)
{
    room_follow_pages((ptrdiff_t)bank_bytes(n_counters));
    return platform_map_pages(bank_bytes(n_counters));
}

static void grow_banks(void)
{
    size_t old_capacity = blocks.capacity;
    blocks.capacity *= 2;
    for (size_t i = 0; i < N_ITEMS(blocks.banks); i++) {
        uint64_t *old = blocks.banks[i].counters;
        if (!old)
            continue;
        uint64_t *counters = blocks.banks[i].counters = map_counters(blocks.capacity);
        for (size_t id = 0; id < old_capacity; id++)
            if (old[id])
                counters[id] = old[id];
        platform_unmap_pages(old, bank_bytes(old_capacity));
        room_follow_pages(-(ptrdiff_t)bank_bytes(old_capacity));
    }
}

static const uint8_t *keep_lengths(const uint8_t *lengths, uint32_t n_instructions)
{
    if (blocks.n_spare_lengths < n_instructions) {
        blocks.spare_lengths = platform_alloc("blocks.lengths", LENGTHS_CHUNK_BYTES);
        blocks.n_spare_lengths = LENGTHS_CHUNK_BYTES;
    }
    blocks.n_spare_lengths -= n_instructions;
    return VG_(memcpy)(blocks.spare_lengths + blocks.n_spare_lengths, lengths, n_instructions);
}

static bool has_same_lengths(const struct basic_block *one, const struct basic_block *other)
{
    return one->n_instructions == other->n_instructions &&
           VG_(memcmp)(one->lengths, other->lengths, one->n_instructions) == 0;
}

/* The first block at its place; or for a variant, its equal. */
static const struct basic_block *find(const struct basic_block *wanted)
{
    unsigned n_candidates = 0;
    TABLE_FOR_MATCHES (struct basic_block, known, &blocks.by_content, block_hash(wanted)) {
        n_candidates++;
        INVARIANT(n_candidates <= MAX_CANDIDATES || VG_(clo_sanity_level) < 2);
        if (known->offset == wanted->offset && known->object == wanted->object &&
            known->function == wanted->function && known->is_variant == wanted->is_variant &&
            (!wanted->is_variant || has_same_lengths(known, wanted)))
            return known;
    }
    return NULL;
}

static uint32_t intern(struct basic_block *wanted)
{
    wanted->is_variant = false;
    const struct basic_block *known = find(wanted);
    if (known && !has_same_lengths(known, wanted)) {
        wanted->is_variant = true;
        known = find(wanted);
    }
    if (known)
        return known->id;

    if (blocks.all.n_items == blocks.capacity)
        grow_banks();
    struct basic_block *block = pool_add(&blocks.all);
    *block = *wanted;
    block->id = blocks.all.n_items - 1;
    block->lengths = keep_lengths(wanted->lengths, wanted->n_instructions);
    table_add(&blocks.by_content, block);
    return block->id;
}

uint32_t basic_blocks_intern(const struct place *start, const struct function *function,
                             const uint8_t *lengths, uint32_t n_instructions)
{
    return intern(&(struct basic_block){ .offset = start->offset,
                                         .lengths = lengths,
                                         .function = function->id,
                                         .object = start->object->id,
                                         .n_instructions = n_instructions & INT32_MAX });
}

uint32_t basic_blocks_cut_short(uint32_t block, unsigned bank, const struct place *stop)
{
    struct basic_block done = *(const struct basic_block *)pool_at(&blocks.all, block);
    uint32_t n_done = 0;
    Addr offset = done.offset;
    while (offset < stop->offset && n_done < done.n_instructions)
        offset += done.lengths[n_done++];
    done.n_instructions = offset == stop->offset ? n_done & INT32_MAX : 0;

    basic_blocks_use_bank(bank)[block]--;
    if (done.n_instructions) {
        uint32_t prefix = intern(&done);
        basic_blocks_use_bank(bank)[prefix]++;
    }
    return done.n_instructions;
}

unsigned basic_blocks_new_bank(void)
{
    return blocks.n_banks < MAX_BANKS ? blocks.n_banks++ : SHARED_BANK;
}

uint64_t *basic_blocks_use_bank(unsigned bank)
{
    struct bank *used = &blocks.banks[bank];
    if (!used->counters)
        used->counters = map_counters(blocks.capacity);
    used->used_since_save = used->used_since_seal = used->used_since_slice = true;
    return used->counters;
}

const uint64_t *basic_blocks_changed_counters(unsigned bank)
{
    return blocks.banks[bank].used_since_slice ? blocks.banks[bank].counters : NULL;
}

void basic_blocks_end_slice(void)
{
    for (unsigned bank = 0; bank < blocks.n_banks; bank++)
        blocks.banks[bank].used_since_slice = false;
}

struct block_origin basic_blocks_origin(uint32_t block)
{
    const struct basic_block *known = pool_at(&blocks.all, block);
    return (struct block_origin){ known->function, known->n_instructions, known->lengths };
}

static void encode_block(struct encoder *out, const void *item)
{
    const struct basic_block *block = item;
    encode_number(out, block->function);
    encode_number(out, block->object);
    encode_number(out, block->offset);
    encode_bytes(out, block->lengths, block->n_instructions);
}

void basic_blocks_define(struct segment *out)
{
    segment_define(out, RECORD_BASIC_BLOCKS, &blocks.all, encode_block);
}

/* Whether the save has to write the group. */
static bool take_group(const uint64_t *counters, uint64_t *saved_sum, enum save_kind kind)
{
    uint64_t sum = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < GROUP_COUNTERS; i++)
        sum += counters[i];
    if (!sum || (kind == SAVE_UPDATE && sum == *saved_sum))
        return false;
    *saved_sum = kind == SAVE_SEAL ? 0 : sum;
    return true;
}

static void save_bank(struct segment *out, unsigned bank)
{
    struct encoder *record = segment_begin_record(out, RECORD_BASIC_BLOCK_COUNTS);
    encode_number(record, bank);
    uint64_t *counters = blocks.banks[bank].counters;
    uint64_t *saved_sum = counters + blocks.capacity;
    for (uint32_t first = 0, previous = 0; first < blocks.all.n_items; first += GROUP_COUNTERS) {
        if (!take_group(counters + first, saved_sum++, out->kind))
            continue;
        for (uint32_t id = first; id < first + GROUP_COUNTERS; id++) {
            if (!counters[id])
                continue;
            encode_number(record, id - previous);
            encode_number(record, counters[id]);
            previous = id;
            if (out->is_sealing)
                counters[id] = 0;
        }
    }
    segment_end_record(out);
    blocks.banks[bank].used_since_save = false;
    blocks.banks[bank].used_since_seal = !out->is_sealing;
}

void basic_blocks_save(struct segment *out)
{
    for (unsigned bank = 0; bank < blocks.n_banks; bank++)
        if (out->kind == SAVE_UPDATE ? blocks.banks[bank].used_since_save
                                     : blocks.banks[bank].used_since_seal)
            save_bank(out, bank);
}
