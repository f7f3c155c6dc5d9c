#include "shell/query/shared_lines.h"

#include "core/base/line_transfers.h"
#include "shell/profile/own_code.h"
#include "shell/profile/shown_names.h"

#include <inttypes.h>

enum {
    MAX_DESCRIBED_SOURCES = 3
};

static void clear_line(void *item)
{
    struct shared_line *line = item;
    g_array_unref(line->parts);
    g_array_unref(line->code);
}

static void add_row(struct shared_line *line, const struct shared_row *row)
{
    /* Between blocks lies only what the allocator keeps. */
    if (row->subject == SHARED_PART && row->line.kind == HOME_HEAP && row->part.kind == HOME_OTHER)
        return;
    /* Threads that start and end meet in these, and nothing can be done about it. */
    if (g_str_has_prefix(row->line.symbol, "_rtld_") ||
        g_str_has_prefix(row->line.symbol, "__nptl_"))
        return;
    if (row->subject == SHARED_LINE) {
        line->n_transfers += row->amounts[FALSE_TRANSFERS] + row->amounts[TRUE_TRANSFERS];
        line->n_true_transfers += row->amounts[TRUE_TRANSFERS];
    } else if (row->subject != SHARED_PART) {
        struct line_code code = { row->thread, row->subject == SHARED_WRITER, row->code };
        g_array_append_val(line->code, code);
    } else if (row->amounts[PART_READS] | row->amounts[PART_WRITES]) {
        struct line_part part = { row->thread,
                                  row->part,
                                  row->start_in_line,
                                  row->size_bytes,
                                  row->amounts[PART_READS],
                                  row->amounts[PART_WRITES] };
        g_array_append_val(line->parts, part);
    }
}

static GArray *gather(const struct selection *selection)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct shared_line));
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH_ROW (i, selection, ROWS_SHARED) {
        const struct shared_row *row = profile_shared_row(selection->profile, i);
        char *key = g_strdup_printf("%s %" PRId64 " %d", data_home_key(selection, &row->line),
                                    row->line.offset, row->is_folded);
        guint successor = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
        successor = successor ? successor : lines->len + 1;
        g_hash_table_insert(numbers, key, GUINT_TO_POINTER(successor));
        add_row(ARRAY_ITEM(lines, struct shared_line, successor - 1, row->is_folded,
                           .parts = g_array_new(FALSE, FALSE, sizeof(struct line_part)),
                           .code = g_array_new(FALSE, FALSE, sizeof(struct line_code))),
                row);
    }
    return lines;
}

static int compare_parts(const void *first, const void *second)
{
    const struct line_part *a = first;
    const struct line_part *b = second;
    return COMPARE(a->thread, b->thread)               ?: COMPARE(a->start_in_line, b->start_in_line)
           ?: COMPARE(a->datum.number, b->datum.number) ?: COMPARE(b->size_bytes, a->size_bytes);
}

/* The sums of what the tool found each time can be more than the threads' accesses allow. */
static void bound_transfers(struct shared_line *line)
{
    struct line_use all = { 0 };
    FOR_EACH_ITEM (const struct line_part, part, line->parts)
        all = (struct line_use){ all.n_reads + part->n_reads, all.n_writes + part->n_writes };
    uint64_t most = 0;
    bool has_pooled = false;
    struct line_use own = { 0 };
    FOR_EACH_ITEM (const struct line_part, part, line->parts) {
        own = (struct line_use){ own.n_reads + part->n_reads, own.n_writes + part->n_writes };
        bool is_last = part + 1 == &g_array_index(line->parts, struct line_part, line->parts->len);
        if (!is_last && part[1].thread == part->thread)
            continue;
        most += transfers_to(own, all);
        has_pooled |= part->thread == POOLED_THREAD;
        line->n_threads++;
        own = (struct line_use){ 0 };
    }
    if (has_pooled || line->n_transfers <= most)
        return;
    double share = (double)line->n_true_transfers / (double)line->n_transfers;
    line->n_true_transfers = share < 1 ? (uint64_t)(share * (double)most) : most;
    line->n_transfers = most;
}

/* The same bytes; or the next ones of one field, or of one array of plain values. */
static bool goes_on(const struct line_part *last, const struct line_part *part)
{
    bool is_one_thing =
        last->thread == part->thread && last->name.whole == part->name.whole &&
        last->datum.offset - last->start_in_line == part->datum.offset - part->start_in_line;
    uint32_t end = last->start_in_line + last->size_bytes;
    return is_one_thing &&
           (part->start_in_line < end || (part->start_in_line == end && part->name.type));
}

/* An offset in the first of many lines tells the field only if all lines are laid out alike. */
static void keep_to_all_lines(struct data_name *name)
{
    const struct data_type *element = name->type;
    while (element && element->kind == TYPE_ARRAY)
        element = data_type_target(element);
    if (element && element->size_bytes && CACHE_LINE_BYTES % element->size_bytes == 0)
        return;
    name->path = g_intern_static_string("");
    name->whole = name->brief = name->home;
}

static void name_parts(struct shared_line *line, const struct selection *selection)
{
    struct line_part *last = NULL;
    struct line_part *first = (void *)line->parts->data;
    FOR_EACH_ITEM (struct line_part, part, line->parts) {
        part->name = data_name_of(selection, &part->datum);
        if (line->is_folded)
            keep_to_all_lines(&part->name);
        if (!last || !goes_on(last, part)) {
            last = last ? last + 1 : first;
            *last = *part;
            continue;
        }
        last->size_bytes =
            MAX(last->size_bytes, part->start_in_line + part->size_bytes - last->start_in_line);
        last->n_reads += part->n_reads;
        last->n_writes += part->n_writes;
    }
    g_array_set_size(line->parts, (guint)(last + 1 - first));
    line->main_part = first;
    FOR_EACH_ITEM (const struct line_part, part, line->parts)
        if (part->n_writes > line->main_part->n_writes)
            line->main_part = part;
}

static bool has_thread(const struct shared_line *line, uint32_t thread)
{
    FOR_EACH_ITEM (const struct line_part, part, line->parts)
        if (thread == ALL_THREADS || part->thread == thread)
            return true;
    return false;
}

static int compare_lines(const void *first, const void *second)
{
    const struct shared_line *a = first;
    const struct shared_line *b = second;
    return COMPARE(b->n_transfers, a->n_transfers)
               ?: strcmp(a->main_part->name.whole, b->main_part->name.whole)
                      ?: COMPARE(a->main_part->name.offset, b->main_part->name.offset);
}

void shared_lines_init(struct shared_lines *found, const struct selection *selection)
{
    *found = (struct shared_lines){ g_array_new(FALSE, FALSE, sizeof(struct shared_line)) };
    g_array_set_clear_func(found->lines, clear_line);
    g_autoptr(GArray) all = gather(selection);
    FOR_EACH_ITEM (struct shared_line, line, all) {
        g_array_sort(line->parts, compare_parts);
        bound_transfers(line);
        bool is_selected = has_thread(line, selection->thread);
        if (!is_selected || line->n_transfers < MIN_TRANSFERS) {
            found->n_minor += is_selected && line->n_transfers;
            clear_line(line);
            continue;
        }
        name_parts(line, selection);
        found->n_transfers += line->n_transfers;
        found->n_false_transfers += line->n_transfers - line->n_true_transfers;
        g_array_append_vals(found->lines, line, 1);
    }
    g_array_sort(found->lines, compare_lines);
}

void shared_lines_clear(struct shared_lines *found)
{
    g_clear_pointer(&found->lines, g_array_unref);
}

/* The innermost frame that is in no library's header, such as those of std::atomic. */
static struct source_frame telling_frame(const struct profile *profile, const struct code *code)
{
    g_autoptr(GArray) frames = source_frames_new();
    source_frames(profile, code, frames);
    FOR_EACH_ITEM (const struct source_frame, frame, frames)
        if (!frame->is_inlined || (frame->file && !own_code_is_library_file(frame->file)))
            return *frame;
    return source_bare_frame(profile, code->function);
}

static int compare_frames(const void *first, const void *second)
{
    const struct source_frame *a = first;
    const struct source_frame *b = second;
    return g_strcmp0(a->file, b->file) ?: COMPARE(a->line, b->line)
                                              ?: g_strcmp0(a->function, b->function);
}

GArray *shared_line_sources(const struct selection *selection, const struct shared_line *line,
                            uint32_t thread)
{
    GArray *all = source_frames_new();
    for (int is_write = 1; is_write >= 0; is_write--) {
        g_autoptr(GArray) frames = source_frames_new();
        FOR_EACH_ITEM (const struct line_code, each, line->code)
            if (each->thread == thread && each->is_write == is_write)
                g_array_append_vals(
                    frames,
                    (struct source_frame[]){ telling_frame(selection->profile, &each->code) }, 1);
        g_array_sort(frames, compare_frames);
        FOR_EACH_ITEM (const struct source_frame, frame, frames) {
            bool is_known = false;
            FOR_EACH_ITEM (const struct source_frame, known, all)
                is_known |= compare_frames(known, frame) == 0;
            g_array_append_vals(all, frame, !is_known);
        }
    }
    return all;
}

char *shared_line_describe_sources(const GArray *frames)
{
    GString *text = g_string_new("");
    for (guint i = 0; i < MIN(frames->len, MAX_DESCRIBED_SOURCES); i++) {
        const struct source_frame *frame = &g_array_index(frames, struct source_frame, i);
        g_autofree char *place = data_describe_frame(frame);
        if (i && frame->line && g_strcmp0(frame[-1].function, frame->function) == 0 &&
            g_strcmp0(frame[-1].file, frame->file) == 0)
            g_string_append_printf(text, ", %d", frame->line);
        else
            g_string_append_printf(text, "%s%s", i ? "; " : "", place);
    }
    if (frames->len > MAX_DESCRIBED_SOURCES)
        g_string_append(text, ", ...");
    return g_string_free(text, FALSE);
}
