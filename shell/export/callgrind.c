/* Callgrind's format, as KCachegrind and callgrind_annotate both read it. Inlined code is charged
 * to the line that calls it, because callgrind_annotate splits a function by source file. */
#include "shell/base/arrays.h"
#include "shell/base/secrets.h"
#include "shell/export/export.h"
#include "shell/export/labels.h"
#include "shell/query/listing.h"
#include "shell/request/metrics.h"
#include "shell/request/source_text.h"

#include <inttypes.h>

struct writer {
    const struct profile *profile;
    FILE *out;
    const struct costs *costs;
    bool by_instruction;
    /* Names that have been written, to their numbers. */
    GHashTable *objects;
    GHashTable *files;
    GHashTable *functions;
    /* Where each function starts, once asked. */
    struct source_frame *entries;
    struct short_names *labels;
    const struct view_options *view;
    const char *current_file;
};

/* `key` is an interned text, an object, or a function's number. */
static void write_name(const struct writer *writer, const char *field, GHashTable *numbers,
                       const void *key, const char *name)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
    if (number) {
        fprintf(writer->out, "%s=(%u)\n", field, number);
        return;
    }
    number = g_hash_table_size(numbers) + 1;
    g_hash_table_insert(numbers, (void *)key, GUINT_TO_POINTER(number));
    text_line(writer->out, "%s=(%u) %s", field, number, name && *name ? name : "???");
}

static const struct source_frame *entry_of(const struct writer *writer, uint32_t function)
{
    struct source_frame *entry = &writer->entries[function];
    if (!entry->function)
        *entry = source_entry(writer->profile, function);
    return entry;
}

static const struct object *object_of(const struct writer *writer, uint32_t function)
{
    return profile_object(writer->profile,
                          profile_function(writer->profile, function)->entry.object);
}

static void write_object(const struct writer *writer, const char *field, uint32_t function)
{
    const struct object *object = object_of(writer, function);
    write_name(writer, field, writer->objects, object, object->path);
}

/* callgrind_annotate knows a function by file and name alone, so where there is no source file,
 * the object's name keeps namesakes apart. */
static const char *file_of(const struct writer *writer, uint32_t function)
{
    const char *file = entry_of(writer, function)->file;
    if (file)
        return file;
    g_autofree char *stand_in =
        g_strconcat("[", names_object(writer->profile, function), "]", NULL);
    return function_is_pseudo(function) ? NULL : g_intern_string(stand_in);
}

static void write_file(const struct writer *writer, const char *field, const char *file)
{
    write_name(writer, field, writer->files, file, source_text_mapped(writer->view, file));
}

static void write_function(const struct writer *writer, const char *field, uint32_t function)
{
    void *key = GUINT_TO_POINTER(function);
    g_autofree char *name = NULL;
    if (!g_hash_table_contains(writer->functions, key))
        name = writer->labels ? g_strdup(labels_function(writer->labels, writer->profile, function))
                              : names_signature(writer->profile, function);
    write_name(writer, field, writer->functions, key, name);
}

static void move_to(struct writer *writer, uint32_t function, const char *file)
{
    const char *own_file = file_of(writer, function);
    const char *wanted = file ? file : own_file;
    if (wanted != writer->current_file)
        write_file(writer, wanted == own_file ? "fe" : "fi", wanted);
    writer->current_file = wanted;
}

static void write_position(const struct writer *writer, const struct code *code, int line)
{
    if (writer->by_instruction)
        fprintf(writer->out, "0x%" PRIx64 " ", code->offset);
    fprintf(writer->out, "%d", MAX(line, 0));
}

/* Ends the line. Zeros at its end need not be written. */
static void write_amounts(const struct writer *writer, uint64_t first,
                          const struct extra_amounts *extras)
{
    size_t n_extras = extras->n_items;
    while (n_extras && !extras->of[n_extras - 1])
        n_extras--;
    fprintf(writer->out, " %" PRIu64, first);
    for (size_t i = 0; i < n_extras; i++)
        fprintf(writer->out, " %" PRIu64, extras->of[i]);
    fputc('\n', writer->out);
}

static void write_call(struct writer *writer, const struct call *call)
{
    const struct code *site = profile_call_site(writer->profile, call->site);
    struct source_frame frame = source_own_line(writer->profile, site);
    move_to(writer, call->caller, frame.file);
    if (object_of(writer, call->callee) != object_of(writer, call->caller))
        write_object(writer, "cob", call->callee);
    /* callgrind_annotate 3.19 shortens paths in fl= but not in cfi=. */
    if (file_of(writer, call->callee) != writer->current_file)
        write_file(writer, "cfi", file_of(writer, call->callee));
    write_function(writer, "cfn", call->callee);
    /* It also takes the cost after calls=0 for the caller's own. That is a call from before the
     * range. */
    fprintf(writer->out, "calls=%" PRIu64 " ", MAX(call->count, 1));
    write_position(writer, &profile_function(writer->profile, call->callee)->entry,
                   entry_of(writer, call->callee)->line);
    fputc('\n', writer->out);
    write_position(writer, site, frame.line);
    write_amounts(writer, call->inclusive, &call->extras);
}

/* As in Callgrind, one that was never taken has no line, and one to another function is a call. */
static void write_jump(struct writer *writer, const struct jump *jump)
{
    if (!jump->n_taken || jump->kind == JUMP_CONDITIONAL_CALL)
        return;
    struct source_frame from = source_own_line(writer->profile, &jump->from);
    struct source_frame to = source_own_line(writer->profile, &jump->to);
    move_to(writer, jump->from.function, from.file);
    if (to.file && to.file != writer->current_file)
        write_file(writer, "jfi", to.file);
    if (jump->kind == JUMP_CONDITIONAL)
        fprintf(writer->out, "jcnd=%" PRIu64 "/%" PRIu64 " ", jump->n_taken, jump->n_executed);
    else
        fprintf(writer->out, "jump=%" PRIu64 " ", jump->n_taken);
    write_position(writer, &jump->to, to.line);
    fputc('\n', writer->out);
    write_position(writer, &jump->from, from.line);
    fputc('\n', writer->out);
}

/* Code that several functions share is counted by line for only one of them. Such a function's
 * lines would not add up to its cost, so the cost goes on its first line. Leaves in `rest` what
 * the lines lack, and returns whether that is anything. */
static bool balance(const struct writer *writer, const GArray *lines, struct instruction_cost *rest)
{
    uint64_t any = 0;
    for (size_t column = 0; column <= writer->costs->extra_metrics.n_items; column++) {
        uint64_t on_lines = 0;
        FOR_EACH_ITEM (struct listed_line, line, lines)
            on_lines += *instruction_amount(&line->cost, column);
        bool fits = on_lines <= *instruction_amount(rest, column);
        for (guint i = 0; !fits && i < lines->len; i++)
            *instruction_amount(&listing_at(lines, i)->cost, column) = 0;
        any |= *instruction_amount(rest, column) -= fits ? on_lines : 0;
    }
    return any != 0;
}

static void write_self(struct writer *writer, const struct code_costs *code_costs,
                       struct instruction_cost rest)
{
    uint32_t function = rest.code.function;
    g_autoptr(GArray) lines = listing_of_function(code_costs, function);
    if (!writer->by_instruction)
        listing_merge(lines, false);
    if (balance(writer, lines, &rest)) {
        write_position(writer, &rest.code, entry_of(writer, function)->line);
        write_amounts(writer, rest.self, &rest.extras);
    }
    FOR_EACH_ITEM (const struct listed_line, line, lines) {
        move_to(writer, function, line->file);
        write_position(writer, &line->cost.code, line->line);
        write_amounts(writer, line->cost.self, &line->cost.extras);
    }
    g_autoptr(GArray) jumps = code_costs_jumps(code_costs, function);
    FOR_EACH_ITEM (const struct jump, jump, jumps)
        write_jump(writer, jump);
}

static int compare_callers(const void *first, const void *second)
{
    return COMPARE(((const struct call *)first)->caller, ((const struct call *)second)->caller);
}

static void write_body(struct writer *writer, const struct code_costs *code_costs)
{
    const struct costs *costs = writer->costs;
    g_autoptr(GArray) calls =
        writer->by_instruction ? costs_calls_by_site(costs, NULL) : costs_calls(costs, NULL);
    g_array_sort(calls, compare_callers);
    guint call = 0;
    guint n_amounts = extra_amounts_count(costs->selection);
    for (uint32_t function = 0; function < writer->profile->functions->len; function++) {
        extra_amounts_free_since(costs->selection, n_amounts);
        struct instruction_cost self = { profile_function(writer->profile, function)->entry,
                                         costs->by_function[function].self,
                                         costs_extras_of(costs, function, false) };
        bool has_any =
            call < calls->len && g_array_index(calls, struct call, call).caller == function;
        for (size_t column = 0; column <= costs->extra_metrics.n_items; column++)
            has_any |= *instruction_amount(&self, column) != 0;
        if (!has_any)
            continue;
        fputc('\n', writer->out);
        write_object(writer, "ob", function);
        write_file(writer, "fl", writer->current_file = file_of(writer, function));
        write_function(writer, "fn", function);
        write_self(writer, code_costs, self);
        for (; call < calls->len && g_array_index(calls, struct call, call).caller == function;
             call++)
            write_call(writer, &g_array_index(calls, struct call, call));
    }
}

/* The viewers sort by the first event, which is the request's metric. They add up the derived
 * metrics themselves. */
static struct metric_list choose_extras(struct report *report)
{
    const struct request *request = report->request;
    struct metric_list events = { 0 };
    metric_list_add(&events, request->metric);
    for (size_t i = 0; i < request->shown.n_items; i++)
        metric_list_add(&events, request->shown.items[i]);
    FOR_EACH_METRIC (metric)
        if (metric_is_recorded(metric, report->profile) &&
            (request->shows_all ||
             (!request->options[OPTION_SHOW] && metric_is_weighed(metric) && !metric->is_derived)))
            metric_list_add(&events, metric);
    struct metric_list extras = { 0 };
    for (size_t i = 0; i < events.n_items; i++) {
        if (events.items[i]->source != SOURCE_COSTS)
            report_note_metric(report, events.items[i]);
        if (i)
            metric_list_add(&extras, events.items[i]);
    }
    return extras;
}

static void write_totals(const struct costs *costs, const char *field, FILE *out)
{
    fprintf(out, "%s: %" PRIu64, field, costs->total);
    for (size_t i = 0; i < costs->extra_metrics.n_items; i++)
        fprintf(out, " %" PRIu64, costs->extras[i].total);
    fputc('\n', out);
}

static void write_events(const struct costs *costs, FILE *out)
{
    g_autoptr(GString) names = g_string_new("events:");
    for (size_t column = 0; column <= costs->extra_metrics.n_items; column++) {
        const struct metric *metric = column ? costs->extras[column - 1].metric : costs->metric;
        const char *event = metric->event ? metric->event : metric->key;
        fprintf(out, "event: %s : %c%s\n", event,
                g_str_has_prefix(metric->title, "ns ") ? *metric->title
                                                       : g_ascii_toupper(*metric->title),
                metric->title + 1);
        g_string_append_printf(names, " %s", event);
    }
    fprintf(out, "%s\n", names->str);
}

static void write_header(const struct writer *writer, const struct report *report)
{
    const struct profile *profile = report->profile;
    FILE *out = writer->out;
    g_autofree char *command = secrets_join_masked(profile->command);
    fprintf(out, "# callgrind format\nversion: 1\ncreator: livegrind %s\npid: %u\n",
            PACKAGE_VERSION, profile->pid);
    text_line(out, "cmd: %s", command);
    if (profile_moment(profile, report->selection.to)->mark)
        text_line(out, "desc: Trigger: %s", profile_moment(profile, report->selection.to)->mark);
    for (enum cache_level level = 0;
         level < N_CACHE_LEVELS && profile_has_analysis(profile, "cache"); level++) {
        const struct cache_shape *shape = &profile->caches.of[level];
        fprintf(out, "desc: %s cache: %" PRIu64 " B, %" PRIu64 " B, %" PRIu64 "-way associative\n",
                cache_level_names[level], shape->size_bytes, shape->line_bytes, shape->n_ways);
    }
    for (guint i = 0; i < report->notes->len; i++)
        text_line(out, "desc: Note: %s", labels_note(writer->labels, report->notes->pdata[i]));
    fprintf(out, "positions: %sline\n", writer->by_instruction ? "instr " : "");
    write_events(writer->costs, out);
    write_totals(writer->costs, "summary", out);
}

void export_callgrind(struct report *report, FILE *out)
{
    const struct profile *profile = report->profile;
    struct metric_list extras = choose_extras(report);
    struct costs costs;
    costs_init_with(&costs, &report->selection, report->request->metric, &extras);
    report_note_costs(report, &costs);
    struct code_costs code_costs;
    if (!code_costs_init(&code_costs, &report->selection, &costs))
        report_note(report, "This filter gives costs only per function and call, not per line.");
    if (profile_has_analysis(profile, "jumps"))
        report_note_metered(report, "jumps");

    g_autoptr(GHashTable) objects = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    g_autofree struct source_frame *entries =
        g_new0(struct source_frame, profile->functions->len + 1);
    bool by_instruction = !request_is(report->request, OPTION_BY, "line");
    g_autoptr(owned_short_names) labels = labels_new(report, false);
    struct writer writer = { profile, out,       &costs,  by_instruction, objects,
                             files,   functions, entries, labels,         &report->request->view };
    write_header(&writer, report);
    write_body(&writer, &code_costs);
    write_totals(&costs, "\ntotals", out);
    code_costs_clear(&code_costs);
    costs_clear(&costs);
}
