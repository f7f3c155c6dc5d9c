#include "tools/sharing/conflicts.h"

#include "core/base/array.h"
#include "core/heap/block_index.h"
#include "tools/sharing/contest.h"

enum {
    /* With fewer accesses to a line, a freed block is not kept for its neighbours. */
    MIN_KEPT_ACCESSES = 128,
    MIN_BLOCK_SPACING = 8,
};

static struct sheet_list in_chunk, rivals, in_line;

static void list_add(struct sheet_list *list, struct sheet *sheet)
{
    list->items = array_reserve("sharing.list", list->items, sizeof(struct sheet *),
                                &list->capacity, list->n_items + 1);
    list->items[list->n_items++] = sheet;
}

static uint64_t bits_in_line(Addr line, Addr start, Addr end)
{
    if (end <= line || start >= line + LINE_BYTES)
        return 0;
    return line_bits(start > line ? (unsigned)(start - line) : 0,
                     end - line < LINE_BYTES ? (unsigned)(end - line) : LINE_BYTES);
}

static Addr line_address(const struct sheet *sheet, unsigned line)
{
    return sheet->chunk + (Addr)line * LINE_BYTES;
}

/* The lines of a chunk that lie in [start, end), of which there must be some. */
struct lines {
    unsigned first;
    unsigned end;
};

static struct lines lines_within(Addr chunk, Addr start, Addr end)
{
    return (struct lines){ start > chunk ? (unsigned)(start - chunk) / LINE_BYTES : 0,
                           end - chunk < CHUNK_BYTES ? (unsigned)(end - chunk - 1) / LINE_BYTES + 1
                                                     : SHEET_LINES };
}

static bool has_bytes_within(const struct sheet *sheet, Addr start, Addr end)
{
    struct lines lines = lines_within(sheet->chunk, start, end);
    for (unsigned line = lines.first; line < lines.end; line++)
        if (sheet->lines[line].bytes & bits_in_line(line_address(sheet, line), start, end))
            return true;
    return false;
}

/* Whether `other` has used the memory of the freed block, before or after that. */
static bool has_reused(const struct sheet *other, const struct sheet *freed, unsigned line)
{
    bool is_itself = other->strand == freed->strand && sheets_have_one_block(other, freed);
    return freed->freed.end && !is_itself &&
           other->lines[line].bytes &
               bits_in_line(line_address(freed, line), freed->freed.start, freed->freed.end);
}

/* Of the open sheet's own strand, those of the same epoch count, since the figures build on them.
 */
static bool is_concurrent(const struct sheet *open, const struct sheet *other)
{
    return other->strand == open->strand ? other->epoch == open->epoch
                                         : other->epoch > open->strand->clock[other->strand->index];
}

/* Whether there are two threads, and a write. */
static bool may_conflict(const struct sheet *sheet, const struct sheet_list *others)
{
    bool has_write = sheet->is_write;
    bool has_other = false;
    for (size_t i = 0; i < others->n_items; i++) {
        has_write |= others->items[i]->is_write;
        has_other |= others->items[i]->strand != sheet->strand;
    }
    return has_write && has_other;
}

static void compare_with_rivals(struct sheet *sheet, Addr start, Addr end)
{
    if (!may_conflict(sheet, &rivals))
        return;
    struct lines lines = lines_within(sheet->chunk, start, end);
    for (unsigned line = lines.first; line < lines.end; line++) {
        uint64_t bytes = bits_in_line(line_address(sheet, line), start, end);
        if (!(sheet->lines[line].bytes & bytes))
            continue;
        in_line.n_items = 0;
        for (size_t i = 0; i < rivals.n_items; i++) {
            struct sheet *rival = rivals.items[i];
            if (rival->lines[line].bytes & bytes && !has_reused(rival, sheet, line) &&
                !has_reused(sheet, rival, line))
                list_add(&in_line, rival);
        }
        if (!may_conflict(sheet, &in_line))
            continue;
        list_add(&in_line, sheet);
        contest_settle(&in_line, line, bytes);
    }
}

void conflicts_close(struct strand *strand)
{
    for (struct sheet *sheet = NULL; (sheet = sheets_take_open(strand));) {
        rivals.n_items = 0;
        FOR_EACH_SHEET (each, sheet->chunk)
            if (!each->is_open && is_concurrent(sheet, each))
                list_add(&rivals, each);
        compare_with_rivals(sheet, sheet->chunk, sheet->chunk + CHUNK_BYTES);
        sheets_close(sheet);
    }
}

/* As if the open sheets closed one by one, but only for that memory. */
static void compare_within(Addr start, Addr end)
{
    for (size_t i = 0; i < in_chunk.n_items; i++) {
        struct sheet *sheet = in_chunk.items[i];
        if (!sheet->is_open)
            continue;
        rivals.n_items = 0;
        for (size_t j = 0; j < in_chunk.n_items; j++) {
            struct sheet *other = in_chunk.items[j];
            if ((j < i || !other->is_open) && is_concurrent(sheet, other))
                list_add(&rivals, other);
        }
        compare_with_rivals(sheet, start, end);
    }
}

static bool has_neighbour(const struct sheet *sheet, unsigned line, uint64_t own_bytes)
{
    for (unsigned at = 0; at < LINE_BYTES; at += MIN_BLOCK_SPACING)
        if (!(own_bytes >> at & 1) && block_index_find(line_address(sheet, line) + at))
            return true;
    FOR_EACH_SHEET (each, sheet->chunk)
        if (each->freed.end && each->lines[line].bytes & ~own_bytes)
            return true;
    return false;
}

/* Another thread may use the next block at the same time, and only run later here. */
static void keep_for_neighbours(const struct sheet *sheet, unsigned line, uint64_t bytes,
                                const struct freed_block *block)
{
    const struct line_tally *tally = &sheet->lines[line];
    if (tally_sum(tally, bytes) < MIN_KEPT_ACCESSES || !has_neighbour(sheet, line, bytes))
        return;
    struct sheet *kept = sheets_for_freed(sheet, *block);
    if (kept)
        tally_add_up(&kept->lines[line], tally, bytes);
}

/* `block` may be NULL, and then no sheet is added. */
static void end_in_chunk(Addr chunk, Addr start, Addr end, const struct freed_block *block)
{
    bool has_two_threads = false;
    in_chunk.n_items = 0;
    struct lines lines = lines_within(chunk, start, end);
    /* Each thread's tallies lie elsewhere, and are mostly out of the CPU's caches. */
    FOR_EACH_SHEET (each, chunk)
        __builtin_prefetch(&each->lines[lines.first]);
    FOR_EACH_SHEET (each, chunk) {
        if (each->freed.end || sheet_is_past(each) || !has_bytes_within(each, start, end))
            continue;
        list_add(&in_chunk, each);
        has_two_threads |= each->strand != in_chunk.items[0]->strand;
    }
    if (has_two_threads)
        compare_within(start, end);
    for (size_t i = 0; i < in_chunk.n_items; i++) {
        struct sheet *sheet = in_chunk.items[i];
        for (unsigned line = lines.first; line < lines.end; line++) {
            uint64_t bytes = bits_in_line(line_address(sheet, line), start, end);
            if (!(sheet->lines[line].bytes & bytes))
                continue;
            if (block && ~bytes)
                keep_for_neighbours(sheet, line, bytes, block);
            tally_erase(&sheet->lines[line], bytes);
        }
        sheets_drop_if_empty(sheet);
    }
}

static Addr chunk_of(Addr address)
{
    return address / CHUNK_BYTES * CHUNK_BYTES;
}

/* Of the bucket's chunks in [start, end); or `end`. */
static Addr lowest_chunk(size_t bucket, Addr start, Addr end)
{
    TABLE_FOR_MATCHES (const struct sheet, each, &sheets.table, bucket)
        end = each->chunk >= start && each->chunk < end ? each->chunk : end;
    return end;
}

void conflicts_end_memory(Addr start, Addr end)
{
    if (start >= end)
        return;
    if ((end - start) / CHUNK_BYTES <= sheets.table.mask) {
        for (Addr chunk = chunk_of(start); chunk < end; chunk += CHUNK_BYTES)
            end_in_chunk(chunk, start, end, NULL);
        return;
    }
    for (size_t bucket = 0; bucket <= sheets.table.mask; bucket++)
        for (Addr from = chunk_of(start); (from = lowest_chunk(bucket, from, end)) < end;
             from += CHUNK_BYTES)
            end_in_chunk(from, start, end, NULL);
}

void conflicts_end_block(struct freed_block block)
{
    if (block.start == block.end)
        return;
    Addr first = chunk_of(block.start);
    Addr last = chunk_of(block.end - 1);
    end_in_chunk(first, block.start, block.end, &block);
    if (last == first)
        return;
    conflicts_end_memory(first + CHUNK_BYTES, last);
    end_in_chunk(last, block.start, block.end, &block);
}
