/* Reads a part's records, and among them those of code, costs, the heap and events. */
#include "core/base/length_buckets.h"
#include "shell/profile/record_reader.h"

enum {
    MAX_THREAD_NUMBER = 1 << 20,
};

static void read_process(struct record_reader *reader, struct cursor *in)
{
    struct profile *profile = reader->profile;
    profile->parent_pid = cursor_index(in, UINT32_MAX);
    profile->start_time_s = cursor_number(in);
    profile->origin = cursor_index(in, ORIGIN_EXEC + 1);
    profile->cpu = cursor_interned(in);
    GPtrArray *words = g_ptr_array_new();
    while (cursor_has_more(in))
        g_ptr_array_add(words, cursor_string(in));
    g_ptr_array_add(words, NULL);
    g_strfreev(profile->command);
    profile->command = (char **)g_ptr_array_free(words, FALSE);
}

static void read_engine(struct record_reader *reader, struct cursor *in)
{
    reader->profile->engine = cursor_interned(in);
    reader->profile->engine_cause = cursor_has_more(in) ? cursor_interned(in) : NULL;
}

static void read_object(struct record_reader *reader, struct cursor *in)
{
    struct object object = { .path = cursor_interned(in) };
    struct cursor build_id = records_lasting_bytes(reader, in);
    object.build_id = build_id.next;
    object.build_id_bytes = (size_t)(build_id.end - build_id.next);
    CURSOR_NUMBERS(in, &object.size_bytes, &object.modified_ns);
    object.modified_ns *= reader->version == 1 ? NS_PER_S : 1;
    records_define(reader, reader->profile->objects, &object, in);
}

static void read_function(struct record_reader *reader, struct cursor *in)
{
    GArray *functions = reader->profile->functions;
    struct function function = { .entry = records_place(reader->profile, in, functions->len) };
    function.symbol = cursor_string(in);
    if (!records_define(reader, functions, &function, in))
        g_free(function.symbol);
}

static void read_late_name(struct record_reader *reader, struct cursor *in)
{
    uint32_t id = cursor_index(in, reader->profile->functions->len);
    g_autofree char *symbol = cursor_string(in);
    struct function *function = in->is_bad ? NULL : profile_function(reader->profile, id);
    if (!function || *function->symbol)
        return;
    g_free(function->symbol);
    function->symbol = g_steal_pointer(&symbol);
    g_clear_pointer(&function->name, g_free);
}

static void read_site(struct record_reader *reader, struct cursor *in)
{
    struct code site = records_code(reader->profile, in);
    records_define(reader, reader->profile->call_sites, &site, in);
}

static void read_node(struct record_reader *reader, struct cursor *in)
{
    const struct profile *profile = reader->profile;
    guint id = reader->seen.n_rows[RECORD_NODES];
    struct node node = { .parent = id - cursor_index(in, id + 1) };
    node.site = cursor_index(in, profile->call_sites->len);
    uint32_t function_and_flag = cursor_index(in, 2 * profile->functions->len);
    node.function = function_and_flag / 2;
    node.is_recursive = function_and_flag % 2;
    if (node.parent == id && id != ROOT_NODE)
        cursor_reject(in);
    records_define(reader, profile->nodes, &node, in);
}

static void read_block(struct record_reader *reader, struct cursor *in)
{
    struct basic_block block = { .start = records_code(reader->profile, in) };
    struct cursor lengths = records_lasting_bytes(reader, in);
    block.lengths = lengths.next;
    block.n_instructions = (size_t)(lengths.end - lengths.next);
    records_define(reader, reader->profile->basic_blocks, &block, in);
}

static void read_lane(struct record_reader *reader, struct cursor *in)
{
    const struct profile *profile = reader->profile;
    struct lane lane = { .thread = cursor_index(in, MAX_THREAD_NUMBER) };
    lane.bank = cursor_index(in, MAX_BANK_NUMBER);
    lane.first_label = profile->labels->len;
    lane.n_labels = cursor_index(in, UINT32_MAX);
    for (uint32_t i = 0; i < lane.n_labels && !in->is_bad; i++) {
        uint32_t label = cursor_index(in, UINT32_MAX);
        records_keep(profile->labels, &label, in);
    }
    records_define(reader, profile->lanes, &lane, in);
}

static void read_thread(struct record_reader *reader, struct cursor *in)
{
    uint32_t number = cursor_index(in, MAX_THREAD_NUMBER);
    g_hash_table_insert(reader->profile->thread_names, GUINT_TO_POINTER(number), cursor_string(in));
}

static void read_cost(struct record_reader *reader, struct cursor *in)
{
    const struct profile *profile = reader->profile;
    struct cost_row row = { .node = cursor_index(in, profile->nodes->len) };
    row.lane = cursor_index(in, profile->lanes->len);
    CURSOR_NUMBERS(in, &row.self_instructions, &row.n_calls);
    records_keep(profile->rows[ROWS_COSTS], &row, in);
}

static void read_block_counts(struct record_reader *reader, struct cursor *in)
{
    const struct profile *profile = reader->profile;
    struct basic_block_row row = { .bank = cursor_index(in, MAX_BANK_NUMBER) };
    while (cursor_has_more(in)) {
        row.block += cursor_index(in, profile->basic_blocks->len - row.block);
        row.count = cursor_number(in);
        records_keep(profile->rows[ROWS_BASIC_BLOCKS], &row, in);
    }
}

static void read_clock(struct record_reader *reader, struct cursor *in)
{
    uint64_t earlier = reader->moment->clock;
    CURSOR_NUMBERS(in, &reader->moment->clock, &reader->moment->elapsed_us);
    if (reader->moment->clock < earlier)
        cursor_reject(in);
}

static void read_mark(struct record_reader *reader, struct cursor *in)
{
    reader->moment->mark = cursor_interned(in);
}

static void read_end(struct record_reader *reader, struct cursor *in)
{
    struct profile *profile = reader->profile;
    profile->end = cursor_index(in, END_UNTRACED_EXEC + 1);
    profile->exit_status = (int)cursor_index(in, INT32_MAX);
    profile->exec_path = cursor_interned(in);
}

static void read_tally(struct record_reader *reader, struct cursor *in)
{
    uint64_t kind = cursor_number(in);
    uint64_t count = cursor_number(in);
    if (kind < N_TALLY_KINDS)
        reader->moment->tallies[kind] += count;
}

static struct holding read_holding(struct cursor *in)
{
    struct holding holding = { .bytes = (int64_t)cursor_number(in) };
    holding.blocks = (int64_t)cursor_number(in);
    if (holding.bytes < 0 || holding.blocks < 0)
        cursor_reject(in);
    return holding;
}

static void read_heap_peak(struct record_reader *reader, struct cursor *in)
{
    reader->moment->peak = read_holding(in);
    CURSOR_NUMBERS(in, &reader->moment->peak_clock, &reader->moment->peak_overhead_bytes,
                   &reader->moment->overhead_bytes);
}

static void read_heap_site(struct record_reader *reader, struct cursor *in)
{
    struct heap_row row = { .site = records_heap_site(reader, in) };
    row.allocated = read_holding(in);
    row.live = read_holding(in);
    row.at_peak = read_holding(in);
    records_keep(reader->profile->rows[ROWS_HEAP], &row, in);
}

static void read_curve_point(struct record_reader *reader, struct cursor *in)
{
    struct curve_point point = { .clock = cursor_number(in) };
    point.live_bytes = cursor_number(in);
    records_keep(reader->profile->rows[ROWS_CURVE], &point, in);
}

static void read_event_name(struct record_reader *reader, struct cursor *in)
{
    records_define_name(reader, reader->profile->event_names, in);
}

static void read_event_counts(struct record_reader *reader, struct cursor *in)
{
    const struct profile *profile = reader->profile;
    struct event_row row = { .event = cursor_index(in, profile->event_names->len) };
    row.node = cursor_index(in, profile->nodes->len);
    row.lane = cursor_index(in, profile->lanes->len);
    CURSOR_NUMBERS(in, &row.n_begun, &row.n_ended, &row.sum_instructions, &row.min_instructions,
                   &row.max_instructions);
    records_keep(profile->rows[ROWS_EVENTS], &row, in);
}

static void read_event_lengths(struct record_reader *reader, struct cursor *in)
{
    const struct profile *profile = reader->profile;
    struct length_row row = { .event = cursor_index(in, profile->event_names->len) };
    row.node = cursor_index(in, profile->nodes->len);
    row.lane = cursor_index(in, profile->lanes->len);
    row.bucket = cursor_index(in, N_LENGTH_BUCKETS);
    row.count = cursor_number(in);
    records_keep(profile->rows[ROWS_LENGTHS], &row, in);
}

static void read_event_point(struct record_reader *reader, struct cursor *in)
{
    struct event_point point = { .clock = cursor_number(in) };
    point.event = cursor_index(in, reader->profile->event_names->len);
    point.thread = cursor_index(in, MAX_THREAD_NUMBER);
    uint64_t length_and_one = cursor_number(in);
    point.is_end = length_and_one != 0;
    point.n_instructions = length_and_one - point.is_end;
    records_keep(reader->profile->rows[ROWS_EVENT_POINTS], &point, in);
}

static void read_slice(struct record_reader *reader, struct cursor *in)
{
    struct slice slice = slice_read(in);
    records_keep(reader->profile->rows[ROWS_SLICES], &slice, in);
}

static void read_slowest(struct record_reader *reader, struct cursor *in)
{
    struct slowest_row row = { .event = cursor_index(in, reader->profile->event_names->len) };
    row.thread = cursor_index(in, MAX_THREAD_NUMBER);
    row.costs = slice_read(in);
    records_keep(reader->profile->rows[ROWS_SLOWEST], &row, in);
}

static void read_call_bound(struct record_reader *reader, struct cursor *in)
{
    struct call_bound *call = &reader->moment->call;
    call->kind = cursor_index(in, CALL_BOUND_END + 1);
    if (call->kind != CALL_BOUND_START)
        return;
    call->node = cursor_index(in, reader->profile->nodes->len);
    call->lane = cursor_index(in, reader->profile->lanes->len);
    CURSOR_NUMBERS(in, &call->n_earlier, &call->offset);
}

static void read_notes(struct record_reader *reader, struct cursor *in)
{
    g_ptr_array_set_size(reader->profile->remarks, 0);
    while (cursor_has_more(in)) {
        g_autofree char *note = cursor_string(in);
        if (!note || !*note)
            break;
        g_ptr_array_add(reader->profile->remarks, g_steal_pointer(&note));
    }
}

static void read_wanted_names(struct record_reader *reader, struct cursor *in)
{
    g_array_set_size(reader->profile->wanted_names, 0);
    for (uint64_t n_left = cursor_number(in); n_left && !in->is_bad; n_left--) {
        uint64_t kind = cursor_number(in);
        struct wanted_name name = { (enum wanted_kind)kind, .option = cursor_interned(in) };
        name.glob = cursor_interned(in);
        name.has_matched = cursor_number(in) != 0;
        if (kind < N_WANTED_KINDS)
            records_keep(reader->profile->wanted_names, &name, in);
    }
}

static void read_mere_wrapper(struct record_reader *reader, struct cursor *in)
{
    struct mere_wrapper *wrapper = &reader->profile->gaps.wrapper;
    wrapper->work = cursor_index(in, N_WRAPPED_WORKS);
    wrapper->name = cursor_interned(in);
    wrapper->programs = cursor_interned(in);
}

static void read_undecoded(struct record_reader *reader, struct cursor *in)
{
    struct gaps *gaps = &reader->profile->gaps;
    uint32_t count = cursor_index(in, MAX_UNDECODED + 1);
    for (gaps->n_undecoded = 0; gaps->n_undecoded < count && !in->is_bad;) {
        uint32_t function = cursor_index(in, reader->profile->functions->len);
        struct cursor code = records_lasting_bytes(reader, in);
        gaps->undecoded[gaps->n_undecoded] =
            (struct undecoded){ function, code.next, (size_t)(code.end - code.next) };
        gaps->n_undecoded += !in->is_bad;
    }
}

static const record_syntaxes basic_records = {
    [RECORD_PROCESS] = { read_process, false },
    [RECORD_ENGINE] = { read_engine, false },
    [RECORD_OBJECTS] = { read_object, true },
    [RECORD_FUNCTIONS] = { read_function, true },
    [RECORD_LATE_NAMES] = { read_late_name, true },
    [RECORD_CALL_SITES] = { read_site, true },
    [RECORD_NODES] = { read_node, true },
    [RECORD_BASIC_BLOCKS] = { read_block, true },
    [RECORD_LANES] = { read_lane, true },
    [RECORD_THREADS] = { read_thread, true },
    [RECORD_COSTS] = { read_cost, true },
    [RECORD_BASIC_BLOCK_COUNTS] = { read_block_counts, false },
    [RECORD_CLOCK] = { read_clock, false },
    [RECORD_MARK] = { read_mark, false },
    [RECORD_END] = { read_end, false },
    [RECORD_TALLIES] = { read_tally, true },
    [RECORD_HEAP_PEAK] = { read_heap_peak, false },
    [RECORD_HEAP_SITES] = { read_heap_site, true },
    [RECORD_HEAP_CURVE] = { read_curve_point, true },
    [RECORD_EVENT_NAMES] = { read_event_name, true },
    [RECORD_EVENT_COUNTS] = { read_event_counts, true },
    [RECORD_EVENT_POINTS] = { read_event_point, true },
    [RECORD_EVENT_LENGTHS] = { read_event_lengths, true },
    [RECORD_SLOWEST] = { read_slowest, false },
    [RECORD_CALL_BOUND] = { read_call_bound, false },
    [RECORD_SLICE] = { read_slice, false },
    [RECORD_MERE_WRAPPER] = { read_mere_wrapper, false },
    [RECORD_UNDECODED] = { read_undecoded, false },
    [RECORD_NOTES] = { read_notes, false },
    [RECORD_WANTED_NAMES] = { read_wanted_names, false },
};

static bool read_record(struct record_reader *reader, struct cursor *segment)
{
    uint64_t kind = cursor_number(segment);
    struct cursor record = cursor_split(segment, cursor_fixed(segment, sizeof(uint32_t)));
    if (cursor_has_more(&record))
        reader->profile->has_record[MIN(kind, N_COUNTED_KINDS - 1)] = true;
    const struct record_syntax *tables[] = { basic_records,     dep_records,   memory_records,
                                             merged_records,    meter_records, team_records,
                                             contention_records };
    for (size_t i = 0; kind < N_RECORD_KINDS && i < G_N_ELEMENTS(tables); i++) {
        const struct record_syntax *syntax = &tables[i][kind];
        reader->kind = (enum record_kind)kind;
        if (syntax->read && !syntax->is_list)
            syntax->read(reader, &record);
        while (syntax->read && syntax->is_list && cursor_has_more(&record))
            syntax->read(reader, &record);
    }
    return !record.is_bad;
}

bool records_read_part(struct record_reader *reader, struct cursor *part, struct moment *moment)
{
    reader->moment = moment;
    bool is_good = true;
    while (is_good && cursor_has_more(part))
        is_good = read_record(reader, part);
    reader->moment = NULL;
    return is_good;
}
