#include "tools/sharing/contest.h"

#include "core/base/array.h"
#include "core/base/line_transfers.h"
#include "tools/sharing/line_findings.h"

enum {
    /* A granule that is cleared and then filled byte by byte has fewer writes. */
    MAX_FILLING_WRITES = 8,
    /* Further into an array, lines with fewer accesses are added up. */
    UNFOLDED_BYTES = 512,
    MIN_UNFOLDED_ACCESSES = 1000,
    MIN_HOME_SPACING = 8,
};

struct contest {
    const struct sheet_list *list;
    const struct sheet *newcomer;
    unsigned line;
    uint64_t bytes;
    Addr address;
};

/* By strand; all zeros between uses. */
static struct line_use *uses;
static size_t n_uses;

static struct line_tally *tally_of(const struct contest *contest, size_t index)
{
    return &contest->list->items[index]->lines[contest->line];
}

/* Those that the newcomer's thread and another both use, and one of them writes. */
static uint64_t common_bytes(const struct contest *contest)
{
    uint64_t used[2] = { 0 };
    uint64_t written[2] = { 0 };
    for (size_t i = 0; i < contest->list->n_items; i++) {
        const struct sheet *sheet = contest->list->items[i];
        bool is_own = sheet->strand == contest->newcomer->strand;
        used[is_own] |= tally_of(contest, i)->bytes;
        written[is_own] |= sheet->is_write ? tally_of(contest, i)->bytes : 0;
    }
    return contest->bytes & ((written[0] & used[1]) | (written[1] & used[0]));
}

/* One thread fills it once, and others read that. So it went through a queue or the like. */
static bool is_message(const struct contest *contest)
{
    const struct strand *writer = NULL;
    for (size_t i = 0; i < contest->list->n_items; i++) {
        const struct sheet *sheet = contest->list->items[i];
        if (!sheet->is_write)
            continue;
        if ((writer && sheet->strand != writer) || tally_of(contest, i)->n_reported)
            return false;
        writer = sheet->strand;
        struct tally_part parts[N_GRANULES];
        for (unsigned n = tally_parts(tally_of(contest, i), contest->bytes, parts); n-- > 0;)
            if (parts[n].count > MAX_FILLING_WRITES)
                return false;
    }
    return true;
}

/* The tally's accesses to its parts that have any of `wanted`. */
static uint64_t count_touching(const struct contest *contest, size_t index, uint64_t wanted)
{
    const struct line_tally *tally = tally_of(contest, index);
    if (wanted == contest->bytes)
        return tally_sum(tally, wanted);
    uint64_t count = tally->bytes & wanted ? tally->n_reported : 0;
    struct tally_part parts[N_GRANULES];
    for (unsigned n = tally_parts(tally, contest->bytes, parts); n-- > 0;)
        count += line_bits(parts[n].start, parts[n].end) & wanted ? parts[n].count : 0;
    return count;
}

/* Among the first `n_sheets`. */
static uint64_t count_transfers(const struct contest *contest, size_t n_sheets, uint64_t wanted)
{
    struct sheet **all_sheets = contest->list->items;
    struct line_use all = { 0 };
    for (size_t i = 0; i < n_sheets; i++) {
        struct line_use *use = &uses[all_sheets[i]->strand->index];
        uint64_t count = count_touching(contest, i, wanted);
        *(all_sheets[i]->is_write ? &use->n_writes : &use->n_reads) += count;
        *(all_sheets[i]->is_write ? &all.n_writes : &all.n_reads) += count;
    }
    uint64_t n_transfers = 0;
    for (size_t i = 0; i < n_sheets; i++) {
        struct line_use *use = &uses[all_sheets[i]->strand->index];
        n_transfers += transfers_to(*use, all);
        *use = (struct line_use){ 0 };
    }
    return n_transfers;
}

static uint64_t count_new_transfers(const struct contest *contest, uint64_t wanted)
{
    if (n_uses < order_count_strands()) {
        uses = array_reserve("sharing.uses", uses, sizeof *uses, &n_uses, order_count_strands());
        VG_(memset)(uses, 0, n_uses * sizeof *uses);
    }
    size_t n_sheets = contest->list->n_items;
    return wanted ? count_transfers(contest, n_sheets, wanted) -
                        count_transfers(contest, n_sheets - 1, wanted)
                  : 0;
}

static struct residence residence_of_freed(const struct sheet *sheet)
{
    return (struct residence){ { HOME_HEAP, sheet->freed.node }, sheet->freed.start };
}

/* The first thing in the line, whoever uses it: so all its contests have one name. */
static struct residence first_residence(const struct contest *contest)
{
    struct residence found = { 0 };
    for (Addr at = contest->address; at < contest->address + LINE_BYTES; at += MIN_HOME_SPACING) {
        for (size_t i = 0; i < contest->list->n_items; i++) {
            const struct sheet *sheet = contest->list->items[i];
            if (at >= sheet->freed.start && at < sheet->freed.end)
                return residence_of_freed(sheet);
        }
        found = homes_find(at);
        if (found.home.kind != HOME_OTHER)
            break;
    }
    return found;
}

static bool is_cool(const struct contest *contest)
{
    for (size_t i = 0; i < contest->list->n_items; i++)
        if (tally_sum(tally_of(contest, i), contest->bytes) >= MIN_UNFOLDED_ACCESSES)
            return false;
    return true;
}

/* `first` is the line's, and `shift` what folding takes from offsets in that. */
static void report_sheet(const struct contest *contest, size_t index, struct finding_key key,
                         const struct residence *first, Addr shift)
{
    const struct sheet *sheet = contest->list->items[index];
    struct line_tally *tally = tally_of(contest, index);
    struct tally_part parts[N_GRANULES];
    unsigned n_parts = tally_parts(tally, contest->bytes, parts);
    if (!n_parts)
        return;
    key.thread = sheet->thread;
    uint32_t tags[2 * N_TALLY_TAGS];
    tally_tags(tally, tags);
    key.subject = sheet->is_write ? SHARED_WRITER : SHARED_READER;
    for (size_t i = 0; i < N_ITEMS(tags); i++) {
        key.tag = tags[i];
        if (tags[i])
            line_findings_add(&key, 1, 0);
    }
    key.subject = SHARED_PART;
    key.tag = 0;
    for (const struct tally_part *part = parts; part < parts + n_parts; part++) {
        Addr address = contest->address + part->start;
        struct residence own = sheet->freed.end ? residence_of_freed(sheet) : homes_find(address);
        key.part_home = own.home;
        key.part_offset = (Word)(address - own.start - (own.start == first->start ? shift : 0));
        key.start = (uint8_t)part->start;
        key.size_bytes = (uint8_t)(part->end - part->start);
        line_findings_add(&key, sheet->is_write ? 0 : part->count,
                          sheet->is_write ? part->count : 0);
    }
    tally_set_reported(tally, contest->bytes);
}

void contest_settle(const struct sheet_list *list, unsigned line, uint64_t bytes)
{
    const struct sheet *newcomer = list->items[list->n_items - 1];
    struct contest contest = { list, newcomer, line, bytes,
                               newcomer->chunk + (Addr)line * LINE_BYTES };
    uint64_t common = common_bytes(&contest);
    if (common && is_message(&contest))
        return;
    uint64_t n_transfers = count_new_transfers(&contest, bytes);
    uint64_t n_true = count_new_transfers(&contest, common);
    n_true = n_true < n_transfers ? n_true : n_transfers;

    struct residence first = first_residence(&contest);
    Word offset = (Word)(contest.address - first.start);
    bool is_folded = offset >= UNFOLDED_BYTES && is_cool(&contest);
    Addr shift = is_folded ? (Addr)(offset - UNFOLDED_BYTES) / LINE_BYTES * LINE_BYTES : 0;
    struct finding_key key = { .home = first.home,
                               .offset = offset - (Word)shift,
                               .is_folded = is_folded,
                               .subject = SHARED_LINE };
    line_findings_add(&key, n_transfers - n_true, n_true);
    for (size_t i = 0; i < list->n_items; i++)
        report_sheet(&contest, i, key, &first, shift);
}
