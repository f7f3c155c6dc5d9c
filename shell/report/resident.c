/* The samples of resident memory, for `summary` and `heap`. */
#include "shell/report/resident.h"

#include "shell/report/sites.h"

enum {
    /* Of the marks, people see the last ones. */
    SHOWN_MARKS = 8,
    SHOWN_SITES = 5,
    MIN_SHOWN_BYTES = 1 << 20,
};

static uint64_t resident_bytes(const struct memory_sample *sample)
{
    uint64_t sum = 0;
    for (size_t part = 0; part < MEMORY_RESERVED; part++)
        sum += sample->bytes[part];
    return sum;
}

static struct cell cell_bytes(uint64_t size_bytes)
{
    return (struct cell){ size_bytes,
                          .shown = g_intern_string(text_rounded_bytes(size_bytes).text) };
}

static struct row *add_sample(struct table *table, const char *name,
                              const struct memory_sample *sample)
{
    TABLE_ROW(table, table->rows->len, cell_text(name), { sample->clock },
              cell_bytes(resident_bytes(sample)));
    for (size_t part = 0; part < N_MEMORY_PARTS; part++)
        TABLE_MORE(table, cell_bytes(sample->bytes[part]));
    return table_row(table, table->rows->len - 1);
}

static void add_samples(struct report *report, const struct memory_sample *peak)
{
    static const struct column columns[] = {
        { "at", "memory at", COLUMN_TEXT, .max_width = 20 },
        { "time", NULL, COLUMN_COUNT },
        { "resident_bytes", "resident", COLUMN_COUNT },
        { "block_bytes", "blocks", COLUMN_COUNT },
        { "slack_bytes", "slack", COLUMN_COUNT },
        { "stack_bytes", "stacks", COLUMN_COUNT },
        { "file_bytes", "files", COLUMN_COUNT },
        { "other_bytes", "other", COLUMN_COUNT },
        { "reserved_bytes", "reserved", COLUMN_COUNT },
        { 0 },
    };
    const struct profile *profile = report->profile;
    const struct selection *range = &report->selection;
    const GArray *samples = profile->answers.scans.samples;
    struct table *table =
        REPORT_TABLE(report, "memory.samples", columns, .has_gap = true, .noun = "mark",
                     .hidden = profile->has_pages_as_heap ? "block_bytes|slack_bytes" : NULL);
    add_sample(table, "peak", peak);
    guint next = 0;
    for (guint moment = MAX(range->from, 1); moment <= range->to; moment++) {
        const struct moment *end = profile_moment(profile, moment);
        const struct memory_sample *last = NULL;
        for (; next < samples->len; next++) {
            const struct memory_sample *sample =
                &g_array_index(samples, struct memory_sample, next);
            if (sample->clock > end->clock)
                break;
            last = sample->kind == SAMPLE_LAST ? sample : last;
        }
        bool is_now = moment == profile_now(profile);
        if (last && ((end->mark && last->clock == end->clock) || is_now))
            add_sample(table, end->mark ? end->mark : profile->end ? "end" : "now", last);
    }
    for (guint place = 1; place + SHOWN_MARKS < table->rows->len; place++, table->n_omitted++)
        table_row(table, place)->audience = FOR_SCRIPTS;
}

static void add_sites(struct report *report, const struct memory_sample *sample)
{
    static const struct column columns[] = {
        { "reserved_bytes", "reserved B", COLUMN_COUNT, "reserved" },
        { "site_id", "site", COLUMN_TEXT },
        { "callers", "in", COLUMN_TEXT },
        { 0 },
    };
    struct stack_view *stacks = report->selection.stacks;
    struct table *table = REPORT_TABLE(report, "memory.reserved_sites", columns, .has_gap = true,
                                       .title = "Counted above as heap, but not resident:");
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    FOR_EACH_ITEM (const struct site_amount, amount, sample->sites) {
        uint32_t node = profile_heap_site(report->profile, amount->site)->node;
        const char *id = stack_site_id(stacks, node);
        if (!g_hash_table_contains(places, id)) {
            g_autofree char *callers = stack_callers(stacks, node);
            g_hash_table_insert(places, (void *)id, GUINT_TO_POINTER(table->rows->len));
            TABLE_ROW(table, table->rows->len, { 0 }, cell_text(id), cell_text(callers));
        }
        table_cell(table, GPOINTER_TO_UINT(g_hash_table_lookup(places, id)), table->columns)
            ->count += amount->bytes;
    }
    table_sort(table, table->columns);
    for (guint place = 0; place < table->rows->len; place++)
        if (place >= SHOWN_SITES ||
            table_cell(table, place, table->columns)->count < MIN_SHOWN_BYTES)
            table_row(table, place)->audience = FOR_SCRIPTS;
}

void resident_add(struct report *report, bool with_sites)
{
    static const struct column columns[] = {
        { "peak_resident_bytes", NULL, COLUMN_COUNT },
        { "peak_reserved_bytes", NULL, COLUMN_COUNT },
        { 0 },
    };
    const struct profile *profile = report->profile;
    const struct selection *range = &report->selection;
    const struct memory_sample *fullest = NULL;
    const struct memory_sample *emptiest = NULL;
    FOR_EACH_ITEM (const struct memory_sample, sample, profile->answers.scans.samples) {
        if (sample->clock < profile_moment(profile, range->from)->clock ||
            sample->clock > profile_moment(profile, range->to)->clock)
            continue;
        if (!fullest || resident_bytes(sample) > resident_bytes(fullest))
            fullest = sample;
        if (!emptiest || sample->bytes[MEMORY_RESERVED] > emptiest->bytes[MEMORY_RESERVED])
            emptiest = sample;
    }
    if (!fullest || range->limits_lanes || range->limits_nodes) {
        if (profile->answers.scans.samples->len)
            report_note(report, "Resident memory is left out: it is sampled only now and then, and "
                                "for the whole process.");
        return;
    }
    TABLE_ROW(REPORT_TABLE(report, "memory", columns, SHAPE_RECORD), 0, { resident_bytes(fullest) },
              { emptiest->bytes[MEMORY_RESERVED] });
    report_paragraph(
        report, "Without the tool, up to %s were resident, and up to %s only reserved (sampled).",
        text_rounded_bytes(resident_bytes(fullest)).text,
        text_rounded_bytes(emptiest->bytes[MEMORY_RESERVED]).text);
    add_samples(report, fullest);
    if (with_sites)
        add_sites(report, emptiest);
}
