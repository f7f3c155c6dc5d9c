#include "shell/report/histogram.h"

enum {
    MAX_BARS = 20,
    /* It fits in 80 columns beside lengths of ten digits. */
    BAR_WIDTH = 26,
};

static const struct column histogram_columns[] = {
    { "from", "from", COLUMN_COUNT },
    { "to", "to", COLUMN_COUNT },
    { "count", "occurrences", COLUMN_COST },
    { NULL, "", COLUMN_TEXT },
    { 0 },
};

static uint32_t bucket_at(const GArray *buckets, guint place)
{
    return g_array_index(buckets, struct length_count, place).bucket;
}

/* The rare slow ones are what matters, so any count has a mark. */
static char *draw_bar(uint64_t count, uint64_t most)
{
    GString *bar = g_string_new("");
    guint width = (guint)((double)count / (double)most * BAR_WIDTH);
    for (guint i = 0; i < width; i++)
        g_string_append(bar, "█");
    if (count && !width)
        g_string_append(bar, "▏");
    return g_string_free(bar, FALSE);
}

void histogram_add(struct report *report, const char *event, const struct event_lengths *lengths)
{
    const GArray *buckets = lengths->buckets;
    bool is_for_people = request_is_for_people(report->request);
    uint32_t first = bucket_at(buckets, 0);
    uint32_t n_buckets = bucket_at(buckets, buckets->len - 1) - first + 1;
    uint32_t stride = is_for_people ? (n_buckets + MAX_BARS - 1) / MAX_BARS : 1;
    g_autofree uint64_t *counts = g_new0(uint64_t, n_buckets);
    uint64_t most = 0;
    FOR_EACH_ITEM (const struct length_count, each, buckets) {
        uint64_t *count = &counts[(each->bucket - first) / stride];
        *count += each->count;
        most = MAX(most, *count);
    }
    g_autofree char *title = g_strdup_printf("Instructions in each occurrence of %s", event);
    struct table *table = REPORT_TABLE(report, "histogram", histogram_columns, .has_gap = true,
                                       .title = title, .total = lengths->sum.n_ended);
    for (uint32_t bar = 0; bar * stride < n_buckets; bar++) {
        uint32_t last = first + MIN((bar + 1) * stride, n_buckets) - 1;
        g_autofree char *drawn = draw_bar(counts[bar], most);
        if (counts[bar] || is_for_people)
            TABLE_ROW(
                table, bar,
                { MAX(length_bucket_first(first + bar * stride), lengths->sum.min_instructions) },
                { MIN(length_bucket_last(last), lengths->sum.max_instructions) }, { counts[bar] },
                cell_text(drawn));
    }
}
