#include "shell/profile/unit_lines.h"

#include "core/base/line_program.h"
#include "shell/profile/source_paths.h"
#include "shell/profile/spans.h"

#include <dwarf.h>
#include <string.h>

/* A directory or a file. */
struct entry {
    const char *name;
    uint64_t directory;
    /* Filled in on demand. */
    const char *path;
};

struct row {
    /* From its sequence's start. */
    uint32_t offset;
    uint32_t file;
    uint32_t line;
};

/* The rows of one stretch of code, as a rule a function. */
struct sequence {
    uint64_t start;
    struct dwarf_input operations;
    /* Filled in on demand, as most code never runs. */
    GArray *rows;
};

struct unit_lines {
    const struct dwarf_sections *sections;
    const char *program_path;
    const char *compiled_in;
    struct line_program program;
    GArray *directories;
    GArray *files;
    /* NULL until a line is asked for. */
    GArray *sequences;
    GArray *spans;
};

/* NULL if it has no end. */
static const char *take_string(struct dwarf_input *in)
{
    const uint8_t *end =
        dwarf_has_more(in) ? memchr(in->next, 0, (size_t)(in->end - in->next)) : NULL;
    return end ? (const char *)dwarf_split(in, (size_t)(end + 1 - in->next)).next : NULL;
}

/* Up to version 4, number 0 is implied. */
static void read_old_list(struct dwarf_input *in, GArray *entries, struct entry first,
                          bool has_numbers)
{
    g_array_append_val(entries, first);
    for (struct entry entry = { 0 }; (entry.name = take_string(in)) && *entry.name;) {
        if (has_numbers) {
            entry.directory = dwarf_unsigned(in);
            dwarf_unsigned(in);
            dwarf_unsigned(in);
        }
        g_array_append_val(entries, entry);
    }
}

/* Returns a number, or sets `text`. After an unknown form nothing can be read. */
static uint64_t read_field(const struct unit_lines *lines, struct dwarf_input *in, uint64_t form,
                           const char **text)
{
    static const uint8_t widths[] = { [DW_FORM_data1] = 1,
                                      [DW_FORM_data2] = 2,
                                      [DW_FORM_data4] = 4,
                                      [DW_FORM_data8] = 8,
                                      [DW_FORM_data16] = 16 };
    if (form == DW_FORM_udata)
        return dwarf_unsigned(in);
    if (form < G_N_ELEMENTS(widths) && widths[form])
        return dwarf_fixed(in, widths[form]);
    if (form == DW_FORM_string) {
        *text = take_string(in);
    } else if (form == DW_FORM_strp || form == DW_FORM_line_strp) {
        struct dwarf_input strings =
            dwarf_from(lines->sections->of[form == DW_FORM_strp ? SECTION_STR : SECTION_LINE_STR],
                       dwarf_fixed(in, lines->program.offset_bytes));
        *text = take_string(&strings);
    } else {
        dwarf_split(in, form == DW_FORM_block ? dwarf_unsigned(in) : UINT64_MAX);
    }
    return 0;
}

static void read_list(const struct unit_lines *lines, struct dwarf_input *in, GArray *entries)
{
    uint64_t n_fields = dwarf_fixed(in, 1);
    struct dwarf_input format = *in;
    for (uint64_t i = 0; i < 2 * n_fields; i++)
        dwarf_unsigned(in);
    uint64_t n_entries = dwarf_unsigned(in);
    for (n_entries = MIN(n_entries, (size_t)(in->end - in->next)); n_entries; n_entries--) {
        struct entry entry = { 0 };
        struct dwarf_input fields = format;
        for (uint64_t i = 0; i < n_fields; i++) {
            uint64_t content = dwarf_unsigned(&fields);
            const char *text = NULL;
            uint64_t number = read_field(lines, in, dwarf_unsigned(&fields), &text);
            if (content == DW_LNCT_path)
                entry.name = text;
            else if (content == DW_LNCT_directory_index)
                entry.directory = number;
        }
        g_array_append_val(entries, entry);
    }
}

static void clear_sequence(void *sequence)
{
    g_clear_pointer(&((struct sequence *)sequence)->rows, g_array_unref);
}

struct unit_lines *unit_lines_new(const struct dwarf_sections *sections, Dwarf_Die *unit,
                                  const char *program)
{
    Dwarf_Attribute value;
    Dwarf_Word offset = UINT64_MAX;
    dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &value), &offset);
    struct dwarf_input section = dwarf_from(sections->of[SECTION_LINE], offset);
    struct unit_lines *lines = g_new(struct unit_lines, 1);
    *lines = (struct unit_lines){ sections,
                                  program,
                                  dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &value)),
                                  line_program_take(&section),
                                  g_array_new(FALSE, FALSE, sizeof(struct entry)),
                                  g_array_new(FALSE, FALSE, sizeof(struct entry)) };
    struct dwarf_input names = lines->program.names;
    if (lines->program.version >= 5) {
        read_list(lines, &names, lines->directories);
        read_list(lines, &names, lines->files);
    } else {
        read_old_list(&names, lines->directories, (struct entry){ lines->compiled_in }, false);
        read_old_list(&names, lines->files, (struct entry){ NULL }, true);
    }
    if (!lines->compiled_in && lines->directories->len)
        lines->compiled_in = g_array_index(lines->directories, struct entry, 0).name;
    return lines;
}

void unit_lines_free(struct unit_lines *lines)
{
    g_array_unref(lines->directories);
    g_array_unref(lines->files);
    g_clear_pointer(&lines->sequences, g_array_unref);
    g_clear_pointer(&lines->spans, g_array_unref);
    g_free(lines);
}

guint unit_lines_count_files(const struct unit_lines *lines)
{
    return lines->files->len;
}

const char *unit_lines_file(struct unit_lines *lines, uint64_t number)
{
    struct entry *file =
        number < lines->files->len ? &g_array_index(lines->files, struct entry, number) : NULL;
    if (!file || file->path || !file->name || file->directory >= lines->directories->len)
        return file ? file->path : NULL;
    const char *directory = g_array_index(lines->directories, struct entry, file->directory).name;
    g_autofree char *name =
        g_build_filename(directory && *file->name != '/' ? directory : "", file->name, NULL);
    /* Directory 0 is that of the compilation. */
    bool is_joined = !file->directory && g_strcmp0(directory, lines->compiled_in) == 0;
    return file->path =
               source_paths_join(is_joined ? NULL : lines->compiled_in, name, lines->program_path);
}

static void index_sequences(struct unit_lines *lines)
{
    lines->sequences = g_array_new(FALSE, FALSE, sizeof(struct sequence));
    g_array_set_clear_func(lines->sequences, clear_sequence);
    lines->spans = spans_new();
    struct line_program program = lines->program;
    for (struct dwarf_input first = program.in; line_program_next(&program); first = program.in) {
        struct code_span span = { program.address, .owner = (int)lines->sequences->len };
        while (!program.ends_sequence && line_program_next(&program))
            continue;
        span.end = program.address;
        /* Code that the linker dropped is left at address 0. */
        if (span.start > 1 && span.start < span.end) {
            g_array_append_val(lines->spans, span);
            g_array_append_vals(lines->sequences, &(struct sequence){ span.start, first }, 1);
        }
    }
    spans_sort(lines->spans);
}

static GArray *decode_rows(struct line_program program, const struct sequence *sequence)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct row));
    struct row last = { .file = UINT32_MAX };
    program.in = sequence->operations;
    while (line_program_next(&program) && !program.ends_sequence) {
        if (program.file == last.file && program.line == last.line)
            continue;
        uint32_t offset = (uint32_t)(program.address - sequence->start);
        /* Of rows with one address, the last counts. */
        g_array_set_size(rows, rows->len + (!rows->len || offset != last.offset));
        last = (struct row){ offset, program.file, program.line };
        g_array_index(rows, struct row, rows->len - 1) = last;
    }
    return rows;
}

const char *unit_lines_find(struct unit_lines *lines, uint64_t address, int *line)
{
    if (!lines->sequences)
        index_sequences(lines);
    int number = spans_find(lines->spans, address, NULL);
    if (number == NO_SPAN)
        return NULL;
    struct sequence *sequence = &g_array_index(lines->sequences, struct sequence, number);
    if (!sequence->rows)
        sequence->rows = decode_rows(lines->program, sequence);
    const struct row *rows = (const void *)sequence->rows->data;
    guint low = 0;
    for (guint high = sequence->rows->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (rows[middle].offset <= address - sequence->start)
            low = middle + 1;
        else
            high = middle;
    }
    *line = low ? (int)rows[low - 1].line : 0;
    return low ? unit_lines_file(lines, rows[low - 1].file) : NULL;
}

/* For rows that share an address, which `rows` does not keep. False if no line has this one. */
static bool start_sequence_at(struct unit_lines *lines, uint64_t address,
                              struct line_program *program)
{
    if (!unit_lines_find(lines, address, &(int){ 0 }))
        return false;
    int number = spans_find(lines->spans, address, NULL);
    *program = lines->program;
    program->in = g_array_index(lines->sequences, struct sequence, number).operations;
    return true;
}

int unit_lines_find_first(struct unit_lines *lines, uint64_t address, const char *file, int least,
                          int most)
{
    struct line_program program;
    if (!start_sequence_at(lines, address, &program))
        return 0;
    while (line_program_next(&program) && !program.ends_sequence && program.address <= address)
        if (program.address == address && (int)program.line >= least && (int)program.line <= most &&
            unit_lines_file(lines, program.file) == file)
            return (int)program.line;
    return 0;
}

int unit_lines_find_lowest(struct unit_lines *lines, uint64_t after, uint64_t last,
                           const char *file, int least)
{
    struct line_program program;
    if (!start_sequence_at(lines, last, &program))
        return 0;
    int lowest = 0;
    while (line_program_next(&program) && !program.ends_sequence && program.address <= last) {
        int line = (int)program.line;
        if (program.address > after && line >= least && (!lowest || line < lowest) &&
            unit_lines_file(lines, program.file) == file)
            lowest = line;
    }
    return lowest;
}
