#include "shell/merge/merger.h"

#include "core/record/store.h"
#include "shell/base/arrays.h"

void merger_init(struct merger *merger)
{
    *merger =
        (struct merger){ .tables = tables_new(), .scans = scans_new(), .deps = dep_sums_new() };
    survey_init(&merger->survey);
    members_init(&merger->members);
}

void merger_clear(struct merger *merger)
{
    for (guint i = 0; i < merger->n_periods; i++) {
        for (size_t kind = 0; kind < N_RECORD_KINDS; kind++)
            joined_rows_clear(&merger->periods[i].of[kind].rows);
        slice_sums_clear(&merger->periods[i].slices);
        g_clear_pointer(&merger->periods[i].maps, g_hash_table_unref);
    }
    g_free(merger->periods);
    joined_rows_clear(&merger->leaks.rows);
    scans_clear(&merger->scans);
    team_sums_clear(&merger->teams);
    dep_sums_free(merger->deps);
    members_clear(&merger->members);
    survey_clear(&merger->survey);
    tables_free(merger->tables);
}

/* `ends` has the moment at which each period ends. */
static void add_leaks(struct merger *merger, const struct profile *profile, const guint *ends,
                      const struct renumbering *numbers)
{
    const GArray *leaks = profile->answers.leaks;
    const struct scans *scans = &profile->answers.scans;
    FOR_EACH_ITEM (const struct suppression_text, file, scans->suppressions)
        scans_add_suppressions(&merger->scans, file->path, file->text);
    for (uint32_t site = 0; leaks && site < profile->call_sites->len; site++)
        if (g_hash_table_contains(scans->tail_calls, GUINT_TO_POINTER(site)))
            g_hash_table_add(merger->scans.tail_calls, GUINT_TO_POINTER(numbers->sites[site]));
    for (guint i = 0; leaks && i < leaks->len; i++) {
        const struct leak_row *row = &g_array_index(leaks, struct leak_row, i);
        const struct heap_site *site = profile_heap_site(profile, row->site);
        guint period = 0;
        while (period + 1 < merger->n_periods && row->born_segment >= ends[period])
            period++;
        sums_add(&merger->leaks, 4,
                 NUMBERS(numbers->nodes[site->node], numbers->lanes[site->lane], row->kind, period,
                         row->bytes, row->blocks));
    }
}

void merger_add(struct merger *merger, const struct profile *profile, guint *ends,
                const char *title, struct slicing slicing)
{
    if (!merger->periods) {
        merger->n_periods = merger->survey.marks->len + 1;
        merger->periods = g_new0(struct period, merger->n_periods);
    }
    ends[merger->survey.marks->len] = profile_now(profile);
    struct selection range;
    selection_init(&range, profile, &(struct filter){ 0 }, NULL);
    struct renumbering numbers;
    tables_add(merger->tables, profile, &numbers);
    if (numbers.rebuilt_object)
        merger->rebuilt_object = numbers.rebuilt_object;
    guint first = merger->members.processes->len;
    team_sums_add(&merger->teams, &range, &numbers, first);
    members_add(&merger->members, &range, &numbers, title);
    dep_sums_define(merger->deps, profile, &numbers);

    if (profile->answers.scans.samples->len)
        survey_remark(&merger->survey,
                      NOTE_ON_HEAP "lack resident memory, since processes share pages; process=PID "
                                   "gives that of one.");
    bool has_same_heap = profile->has_pages_as_heap == merger->survey.has_pages_as_heap;
    for (guint i = 0; i < merger->n_periods; range.from = ends[i++]) {
        range.to = ends[i];
        period_add_costs(&merger->periods[i], &range, &numbers);
        team_sums_add_period(&merger->periods[i], &range, &numbers, first);
        dep_sums_add(merger->deps, i, &range, &numbers);
        period_add_contention(&merger->periods[i], &range, &numbers);
        slice_sums_add(&merger->periods[i].slices, &range, &numbers, slicing, has_same_heap);
        if (has_same_heap)
            period_add_heap(&merger->periods[i], &range, &numbers);
    }
    if (has_same_heap)
        add_leaks(merger, profile, ends, &numbers);
    merger->scan_clock += profile->answers.leaks ? profile->answers.scan_clock
                                                 : profile_moment(profile, range.to)->clock;
    renumbering_clear(&numbers);
    selection_clear(&range);
}

static void encode_strings(struct encoder *out, const GPtrArray *strings)
{
    for (guint i = 0; i < strings->len; i++)
        encode_string(out, strings->pdata[i]);
}

static void write_opening(const struct merger *merger, struct segment *out)
{
    const struct survey *survey = &merger->survey;
    struct encoder *record = record_next(out, RECORD_PROCESS);
    encode_numbers(record, NUMBERS(0, survey->start_time_s, ORIGIN_START));
    encode_string(record, survey->cpu);
    for (char **word = survey->command; *word; word++)
        encode_string(record, *word);
    if (survey->engine)
        encode_string(record_next(out, RECORD_ENGINE), survey->engine);
    record_next(out, RECORD_METERS);
    for (uint32_t meter = 0; meter < known_meters_count(); meter++)
        if (survey->has_meter[meter])
            meter_encode_description(record, known_meter(meter));
    tables_write(merger->tables, out);
    members_write(&merger->members, out);
    team_sums_write(&merger->teams, out);
    encode_number(record_next(out, RECORD_WANTED_NAMES), survey->wanted_names->len);
    FOR_EACH_ITEM (const struct wanted_name, name, survey->wanted_names) {
        encode_number(record, name->kind);
        encode_string(record, name->option);
        encode_string(record, name->glob);
        encode_number(record, name->has_matched);
    }
    encode_strings(record_next(out, RECORD_REMARKS), survey->remarks);
    encode_number(record_next(out, RECORD_HEAP_SETTINGS), survey->has_pages_as_heap);
    encode_strings(record, survey->wrappers);
    encode_number(record_next(out, RECORD_ACCESS_LIMIT), survey->head_bytes);
    record_next(out, RECORD_CACHES);
    for (const struct cache_shape *shape = survey->caches.of;
         shape < survey->caches.of + N_CACHE_LEVELS; shape++)
        encode_numbers(record, NUMBERS(shape->size_bytes, shape->n_ways, shape->line_bytes));
}

static void write_suppressions(const struct scans *scans, struct segment *out)
{
    struct encoder *record = record_next(out, RECORD_SUPPRESSIONS);
    FOR_EACH_ITEM (const struct suppression_text, file, scans->suppressions) {
        encode_string(record, file->path);
        encode_bytes(record, g_bytes_get_data(file->text, NULL), g_bytes_get_size(file->text));
    }
    record_next(out, RECORD_TAIL_CALLS);
    guint n_left = g_hash_table_size(scans->tail_calls);
    for (uint32_t site = 0, last = 0; n_left; site++) {
        if (g_hash_table_contains(scans->tail_calls, GUINT_TO_POINTER(site))) {
            encode_number(record, site - last);
            last = site;
            n_left--;
        }
    }
}

static void write_closing(const struct merger *merger, struct segment *out)
{
    write_suppressions(&merger->scans, out);
    if (merger->survey.n_with_scan)
        encode_number(record_next(out, RECORD_LEAKS), merger->scan_clock);
    const uint64_t *row = NULL;
    for (guint i = 0; (row = sums_row(&merger->leaks, i)); i++) {
        /* The file has a time in the period, where the sums have its number. */
        uint64_t born_clock = row[3] ? merger->periods[row[3] - 1].clock + 1 : 0;
        encode_numbers(&out->bytes, NUMBERS(row[0], row[1], row[2], born_clock, row[4], row[5]));
    }
    if (merger->survey.n_running)
        return;
    encode_numbers(record_next(out, RECORD_END), NUMBERS(END_EXIT, 0));
    encode_string(&out->bytes, "");
}

int merger_write(int fd, void *context)
{
    struct merger *merger = context;
    if (merger->rebuilt_object)
        survey_remark(&merger->survey,
                      "The merged files ran different builds of %s, whose functions stay apart.",
                      merger->rebuilt_object);
    struct store store;
    struct holding live = { 0 };
    int error = store_init(&store, fd, 0, 0);
    for (guint i = 0; i < merger->n_periods && !error; i++) {
        struct segment out;
        segment_init(&out, SAVE_SEAL, NULL);
        if (i == 0)
            write_opening(merger, &out);
        period_write_costs(&merger->periods[i], merger->tables, &out);
        team_sums_write_period(&merger->periods[i], &out);
        period_write_heap(&merger->periods[i], &out);
        dep_sums_write(merger->deps, i, &out);
        period_write_contention(&merger->periods[i], &out);
        slice_sums_write(&merger->periods[i].slices, merger->tables,
                         i ? merger->periods[i - 1].clock : 0, &live, &out);
        if (i < merger->survey.marks->len)
            encode_string(record_next(&out, RECORD_MARK), merger->survey.marks->pdata[i]);
        else
            write_closing(merger, &out);
        segment_end_record(&out);
        error = store_save(&store, &out);
    }
    store_clear(&store);
    return error;
}
