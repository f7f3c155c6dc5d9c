/* Callgrind's format, as KCachegrind and callgrind_annotate both read it. Inlined code is charged
 * to the line that calls it, because callgrind_annotate splits a function by source file. */
#include "shell/export/export.h"
#include "shell/query/line_costs.h"

#include <inttypes.h>

struct writer {
    const struct profile *profile;
    FILE *out;
    /* Names that have been written, to their numbers. */
    GHashTable *objects;
    GHashTable *files;
    GHashTable *functions;
    /* Where each function starts, once asked. */
    struct source_frame *entries;
    const char *current_file;
};

/* `key` is interned, or else a function's number. */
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
        *entry =
            source_own_line(writer->profile, &profile_function(writer->profile, function)->entry);
    return entry;
}

static uint32_t object_of(const struct writer *writer, uint32_t function)
{
    return profile_function(writer->profile, function)->entry.object;
}

static void write_object(const struct writer *writer, const char *field, uint32_t function)
{
    uint32_t object = object_of(writer, function);
    write_name(writer, field, writer->objects, GUINT_TO_POINTER(object),
               profile_object(writer->profile, object)->path);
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
    write_name(writer, field, writer->files, file, file);
}

static void write_function(const struct writer *writer, const char *field, uint32_t function)
{
    void *key = GUINT_TO_POINTER(function);
    g_autofree char *name = g_hash_table_contains(writer->functions, key)
                                ? NULL
                                : names_signature(writer->profile, function);
    write_name(writer, field, writer->functions, key, name);
}

/* Returns the line number to write. */
static int move_to(struct writer *writer, uint32_t function, const char *file, int line)
{
    const char *own_file = file_of(writer, function);
    const char *wanted = file ? file : own_file;
    if (wanted != writer->current_file)
        write_file(writer, wanted == own_file ? "fe" : "fi", wanted);
    writer->current_file = wanted;
    return MAX(line, 0);
}

static void write_call(struct writer *writer, const struct call *call)
{
    int line = move_to(writer, call->caller, call->file, call->line);
    if (object_of(writer, call->callee) != object_of(writer, call->caller))
        write_object(writer, "cob", call->callee);
    /* callgrind_annotate 3.19 shortens paths in fl= but not in cfi=. */
    if (file_of(writer, call->callee) != writer->current_file)
        write_file(writer, "cfi", file_of(writer, call->callee));
    write_function(writer, "cfn", call->callee);
    /* It also takes the cost after calls=0 for the caller's own. That is a call from before the
     * range. */
    fprintf(writer->out, "calls=%" PRIu64 " %d\n%d %" PRIu64 "\n", MAX(call->count, 1),
            MAX(entry_of(writer, call->callee)->line, 0), line, call->inclusive);
}

/* Code that several functions share is counted by line for only one of them. Such a function's
 * lines would not add up to its cost, so the cost goes on its first line. */
static void write_self(struct writer *writer, uint32_t function, uint64_t self,
                       const struct line_cost *lines, size_t n_lines)
{
    uint64_t on_lines = 0;
    for (size_t i = 0; i < n_lines; i++)
        on_lines += lines[i].self;
    uint64_t rest = on_lines <= self ? self - on_lines : self;
    if (rest)
        fprintf(writer->out, "%d %" PRIu64 "\n", MAX(entry_of(writer, function)->line, 0), rest);
    for (size_t i = 0; on_lines <= self && i < n_lines; i++) {
        int line = move_to(writer, function, lines[i].file, lines[i].line);
        fprintf(writer->out, "%d %" PRIu64 "\n", line, lines[i].self);
    }
}

static int compare_callers(const void *first, const void *second)
{
    const struct call *a = first;
    const struct call *b = second;
    return (a->caller > b->caller) - (a->caller < b->caller);
}

static void write_body(struct writer *writer, const struct costs *costs, const GArray *lines,
                       const GArray *calls)
{
    guint line = 0;
    guint call = 0;
    for (uint32_t function = 0; function < writer->profile->functions->len; function++) {
        guint first_line = line;
        while (line < lines->len &&
               g_array_index(lines, struct line_cost, line).function == function)
            line++;
        bool has_calls =
            call < calls->len && g_array_index(calls, struct call, call).caller == function;
        if (!costs->by_function[function].self && !has_calls)
            continue;
        fputc('\n', writer->out);
        write_object(writer, "ob", function);
        write_file(writer, "fl", writer->current_file = file_of(writer, function));
        write_function(writer, "fn", function);
        write_self(writer, function, costs->by_function[function].self,
                   line > first_line ? &g_array_index(lines, struct line_cost, first_line) : NULL,
                   line - first_line);
        for (; call < calls->len && g_array_index(calls, struct call, call).caller == function;
             call++)
            write_call(writer, &g_array_index(calls, struct call, call));
    }
}

void export_callgrind(struct report *report, FILE *out)
{
    const struct profile *profile = report->profile;
    struct costs costs;
    report_costs(report, &costs);
    g_autofree uint64_t *counts = line_costs_blocks(&report->selection);
    if (!counts)
        report_note(report, "This filter gives costs only per function and call, not per line.");
    g_autoptr(GArray) lines = counts
                                  ? line_costs_sum(profile, counts, NULL, source_choose_own, NULL)
                                  : g_array_new(FALSE, FALSE, sizeof(struct line_cost));
    g_autoptr(GArray) calls = costs_calls(&costs, profile, NULL);
    g_array_sort(calls, compare_callers);

    g_autofree char *command = text_join_quoted(profile->command);
    fprintf(out, "# callgrind format\nversion: 1\ncreator: livegrind %s\npid: %u\n",
            PACKAGE_VERSION, profile->pid);
    text_line(out, "cmd: %s", command);
    for (guint i = 0; i < report->notes->len; i++)
        text_line(out, "desc: Note: %s", (const char *)report->notes->pdata[i]);
    fprintf(out, "positions: line\nevent: Ir : Instructions\nevents: Ir\nsummary: %" PRIu64 "\n",
            costs.total);

    g_autoptr(GHashTable) objects = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    g_autofree struct source_frame *entries =
        g_new0(struct source_frame, profile->functions->len + 1);
    write_body(&(struct writer){ profile, out, objects, files, functions, entries, NULL }, &costs,
               lines, calls);
    fprintf(out, "\ntotals: %" PRIu64 "\n", costs.total);
    costs_clear(&costs);
}
