#include "shell/request/dep_tables.h"

#include "shell/profile/locals.h"

/* clang-format off */
#define CALLING_LINE_COLUMNS(in) \
    { in "line", "line", COLUMN_NUMBER, .if_zero = ZERO_NULL }, \
    { in "callees", "call", COLUMN_TEXT }, \
    { in "inclusive", "inclusive", COLUMN_COUNT }, { in "recursive", NULL, COLUMN_FLAG }
/* clang-format on */

struct table *deps_function_table(uint64_t total)
{
    static const struct column columns[] = {
        { NULL, "could save", COLUMN_COST },
        { "serial", "serial", COLUMN_COUNT },
        { "critical_path", "critical path", COLUMN_COUNT },
        { "parallelism", "parallelism", COLUMN_RATIO },
        { "calls", NULL, COLUMN_COUNT },
        { "", "function", COLUMN_FUNCTION },
        { "optimised", NULL, COLUMN_FLAG },
        { 0 },
    };
    return TABLE_NEW("functions", columns, .total = total, .noun = "function");
}

void deps_add_function(struct table *table, const struct dep_survey *survey, uint32_t function)
{
    const struct dep_figures *sums = &survey->figures[SUBJECT_FUNCTION][function];
    uint64_t serial = sums->values[DEP_SERIAL];
    bool is_optimised = locals_are_optimised(survey->profile, function);
    g_autofree char *label =
        g_strconcat(shown_function(survey->profile, function), " (optimised)", NULL);
    TABLE_ROW(table, function, { serial - MIN(sums->values[DEP_PATH], serial) }, { serial },
              { sums->values[DEP_PATH] }, { .ratio = deps_parallelism(sums) },
              { sums->values[DEP_RUNS] },
              { function, .profile = survey->profile, .shown = is_optimised ? label : NULL },
              { is_optimised });
}

struct table *deps_pair_table(const struct profile *profile, const struct dep_study *study)
{
    static const struct column columns[] = {
        { "function", NULL, COLUMN_TEXT },
        CALLING_LINE_COLUMNS("first."),
        CALLING_LINE_COLUMNS("second."),
        { 0 },
    };
    struct table *table = TABLE_NEW("independent", columns, .has_gap = true,
                                    "Calls that are independent of each other", .noun = "pair");
    FOR_EACH_ITEM (const struct call_pair, pair, study->pairs) {
        TABLE_ROW(table, 0, cell_text(shown_function(profile, study->function)));
        for (int is_second = 0; is_second < 2; is_second++) {
            const struct calling_line *line = is_second ? &pair->second : &pair->first;
            TABLE_MORE(table, { (uint64_t)line->line }, cell_text(line->callees),
                       { line->n_instructions, .shown = line->n_instructions ? NULL : "recursive" },
                       { line->is_recursive });
        }
    }
    return table;
}

/* The innermost frame of a statement; only a function where the tool knew no lines. */
static struct source_frame place_of(const struct profile *profile, uint32_t statement)
{
    const struct dep_statement *code = profile_dep_statement(profile, statement);
    if (!code->has_line)
        return source_bare_frame(profile, code->start.function);
    g_autoptr(GArray) frames = source_frames_new();
    source_frames(profile, &code->start, frames);
    return g_array_index(frames, struct source_frame, 0);
}

static struct table *channel_table(const struct profile *profile,
                                   const struct dependence *dependence)
{
    static const char *const kinds[] = {
        [THROUGH_OTHER] = "other", [THROUGH_GLOBAL] = "global", [THROUGH_HEAP] = "heap",
        [THROUGH_LOCAL] = "stack", [THROUGH_FRAME] = "stack",   [THROUGH_STACK] = "stack",
    };
    static const struct column columns[] = {
        { "kind", NULL, COLUMN_TEXT },
        { "name", NULL, COLUMN_TEXT },
        { "count", NULL, COLUMN_COUNT },
        { "loop_line", NULL, COLUMN_NUMBER, .if_zero = ZERO_NULL },
        { "removable", NULL, COLUMN_FLAG },
        { "stack", NULL, COLUMN_STACK },
        PLACE_COLUMNS("example.from."),
        PLACE_COLUMNS("example.to."),
        { 0 },
    };
    struct table *table = TABLE_NEW("through", columns);
    FOR_EACH_ITEM (const struct channel, channel, dependence->channels) {
        const struct flow_row *row = channel->example;
        TABLE_ROW(table, 0, cell_text(kinds[row->through]), cell_text(channel->name),
                  { channel->count },
                  { row->loop ? (uint64_t)dep_loop_line(profile, row->loop - 1) : 0 },
                  { channel->flags & FLOW_REMOVABLE },
                  cell_if(row->through == THROUGH_HEAP,
                          cell_stack(channel->stacks, row->through_number)));
        for (int is_to = 0; is_to < 2; is_to++) {
            struct source_frame frame = place_of(profile, is_to ? row->inner_to : row->inner_from);
            TABLE_MORE(table, cell_text(frame.function), cell_text(frame.file),
                       { (uint64_t)frame.line });
        }
    }
    return table;
}

static void append_place(GString *text, const struct profile *profile, uint32_t statement)
{
    struct source_frame frame = place_of(profile, statement);
    g_autofree char *position = source_position(frame.file, frame.line);
    g_string_append_printf(text, *position ? "%s (%s)" : "%s%s", shown_frame(&frame), position);
}

/* People read the channels in the last three columns, with a row for each. */
static void describe_channel(struct table *table, const struct profile *profile,
                             const struct dependence *dependence, guint index)
{
    const struct channel *channel = channel_at(dependence, index);
    const struct flow_row *row = channel->example;
    bool is_direct =
        !(row->flags & FLOW_OF_EVENTS) && row->inner_from == row->from && row->inner_to == row->to;
    g_autoptr(GString) example = g_string_new("");
    if (!is_direct) {
        append_place(example, profile, row->inner_from);
        append_place(g_string_append(example, " -> "), profile, row->inner_to);
    }
    g_autofree char *loop =
        row->loop ? g_strdup_printf("loop %d", dep_loop_line(profile, row->loop - 1)) : NULL;
    g_autofree char *name =
        dependence->channels->len == 1
            ? g_strdup(channel->name)
            : g_strdup_printf("%s (%s)", channel->name, text_count(channel->count).text);
    if (index)
        table_add_row(table, 0, NULL, 0)->audience = FOR_PEOPLE;
    for (guint i = 0; index && i < table->n_columns - 3; i++)
        TABLE_MORE(table, { .state = CELL_ABSENT });
    TABLE_MORE(table, cell_text(loop), cell_text(name), cell_text(is_direct ? NULL : example->str));
}

struct table *deps_dependence_table(const struct profile *profile, const char *function,
                                    const GArray *dependences, const bool *is_shown,
                                    guint max_channels, bool has_rest)
{
    static const struct column columns[] = {
        { "kind", "kind", COLUMN_TEXT },
        { "from", "from", COLUMN_TEXT },
        { "to", "to", COLUMN_TEXT },
        { "function", NULL, COLUMN_TEXT },
        { "from_line", "from", COLUMN_NUMBER },
        { "to_line", "to", COLUMN_NUMBER },
        { "carried", NULL, COLUMN_FLAG },
        { "removable", NULL, COLUMN_FLAG },
        { "minor", NULL, COLUMN_FLAG },
        { "count", "count", COLUMN_COUNT },
        { "through", NULL, COLUMN_TABLE },
        { NULL, "carried by", COLUMN_TEXT },
        { NULL, "through what", COLUMN_TEXT },
        { NULL, "for example", COLUMN_TEXT },
        { 0 },
    };
    struct table *table =
        TABLE_NEW(function ? "dependences" : "events", columns, .noun = "dependence");
    enum cell_state of_lines = function ? CELL_EXACT : CELL_ABSENT;
    for (guint i = 0; i < dependences->len; i++) {
        const struct dependence *each = dependence_at(dependences, i);
        bool is_read = is_shown[i];
        if (!is_read && !has_rest)
            continue;
        TABLE_ROW(table, i, cell_text(dep_kind_names[each->kind]))->audience =
            is_read ? FOR_ALL : FOR_SCRIPTS;
        for (int is_to = 0; is_to < 2; is_to++)
            TABLE_MORE(table, function ? (struct cell){ .state = CELL_ABSENT }
                                       : cell_text(dep_event_node_name(
                                             profile, is_to ? each->to : each->from)));
        TABLE_MORE(table, { .text = function, .state = of_lines },
                   { (uint64_t)each->from, .state = of_lines },
                   { (uint64_t)each->to, .state = of_lines },
                   { each->is_carried, .state = of_lines },
                   { each->is_removable, .state = of_lines }, { each->is_minor, .state = of_lines },
                   { each->count }, { .table = channel_table(profile, each) });
        guint n_channels = each->channels->len;
        for (guint channel = 0; channel < (is_read ? MIN(n_channels, max_channels) : 1); channel++)
            describe_channel(table, profile, each, channel);
        g_autofree char *more = g_strdup_printf("and %u more", n_channels - max_channels);
        if (is_read && n_channels > max_channels)
            table_add_remark(table, "through what", more);
    }
    table_column(table, "through what")->heading = "through";
    return table;
}
