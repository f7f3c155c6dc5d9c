/* DHAT's JSON, for Valgrind's dh_view.html. */
#include "shell/base/pair_map.h"
#include "shell/base/secrets.h"
#include "shell/export/export.h"
#include "shell/export/frame_label.h"
#include "shell/query/offset_counts.h"

enum {
    /* DHAT's own limits: the viewer takes the second for infinity, and asserts on more. */
    MAX_MAPPED_BLOCK_BYTES = 1024,
    MAX_BYTE_COUNT = 65535,
};

static json_t *frame_numbers(const struct stack *stack, struct short_names *labels,
                             GHashTable *numbers, json_t *table)
{
    json_t *list = json_array();
    for (; stack; stack = stack->outer) {
        struct source_frame frame = stack_frame(stack);
        const char *label = frame_label(labels, &frame);
        uint32_t number = pair_map_number(numbers, 0, g_quark_from_string(label)) + 1;
        if (number == json_array_size(table))
            json_array_append_new(table, json_text(label));
        json_array_append_new(list, json_count(number));
    }
    return list;
}

/* Only where the blocks seem to be of one size, as in DHAT. */
static void add_byte_counts(json_t *point, const struct report *report,
                            const struct heap_usage *usage, const bool *is_chosen,
                            struct holding allocated)
{
    int64_t size_bytes = allocated.blocks > 0 && allocated.bytes % allocated.blocks == 0
                             ? allocated.bytes / allocated.blocks
                             : 0;
    if (size_bytes <= 0 || size_bytes > MAX_MAPPED_BLOCK_BYTES)
        return;
    struct offset_counts counts =
        offset_counts_sum(&report->selection, ROWS_ACCESSES, usage, is_chosen);
    if (counts.bytes->len <= size_bytes && !counts.n_unmapped_bytes) {
        json_t *list = json_array();
        g_array_set_size(counts.bytes, (guint)size_bytes);
        for (guint start = 0, length = 0; start < counts.bytes->len; start += length) {
            struct byte_counts byte = g_array_index(counts.bytes, struct byte_counts, start);
            length = offset_counts_run(&counts, start);
            json_array_append_new(list, json_integer(-(json_int_t)length));
            json_array_append_new(list,
                                  json_count(MIN(byte.n_reads + byte.n_writes, MAX_BYTE_COUNT)));
        }
        json_object_set_new(point, "acc", list);
    }
    g_array_unref(counts.bytes);
}

static json_t *point_of(const struct heap_figures *figures)
{
    return json_pack(
        "{sI sI so so so sI sI sI sI so so}", "tb", (json_int_t)figures->allocated.bytes, "tbk",
        (json_int_t)figures->allocated.blocks, "tl", json_count(figures->more[FIGURE_SUM_OF_AGES]),
        "mb", json_count(figures->more[FIGURE_MAX_BYTES]), "mbk",
        json_count(figures->more[FIGURE_MAX_BLOCKS]), "gb", (json_int_t)figures->at_peak.bytes,
        "gbk", (json_int_t)figures->at_peak.blocks, "eb", (json_int_t)figures->at_end.bytes, "ebk",
        (json_int_t)figures->at_end.blocks, "rb", json_count(figures->traffic.read_bytes), "wb",
        json_count(figures->traffic.written_bytes));
}

void export_dhat(struct report *report, FILE *out)
{
    const struct profile *profile = report->profile;
    bool has_accesses = profile_has_accesses(profile);
    g_auto(owned_heap_usage) usage = { 0 };
    report_heap_usage(report, &usage);
    report_note_lifetimes(report);
    g_autoptr(GArray) stacks = heap_usage_stacks(&usage);
    g_autofree bool *is_chosen = g_new0(bool, stacks->len + 1);
    g_autoptr(GHashTable) numbers = pair_map_new();
    g_autoptr(owned_short_names) labels = labels_of_stacks(report);
    json_t *points = json_array();
    json_t *table = json_pack("[s]", "[root]");
    for (guint i = 0; i < stacks->len; i++) {
        const struct heap_stack *stack = &g_array_index(stacks, struct heap_stack, i);
        /* The site of a bad free has no blocks. */
        if (!stack->n_holding_sites &&
            !(stack->figures.traffic.n_reads | stack->figures.traffic.n_writes))
            continue;
        json_t *point = point_of(&stack->figures);
        json_object_set_new(
            point, "fs",
            frame_numbers(stack_of(usage.stacks, stack->node), labels, numbers, table));
        is_chosen[i] = true;
        if (has_accesses)
            add_byte_counts(point, report, &usage, is_chosen, stack->figures.allocated);
        is_chosen[i] = false;
        json_array_append_new(points, point);
    }
    if (has_accesses)
        report_note_accesses(report);
    report_note(report, "Lifetimes in this file are those of the blocks that were freed.");

    g_autofree char *command = secrets_join_masked(profile->command);
    json_t *file = json_pack("{si ss ss sb sb ss ss si so so so so so so}", "dhatFileVersion", 2,
                             "mode", "heap", "verb", "Allocated", "bklt", true, "bkacc",
                             has_accesses, "tu", "instrs", "Mtu", "Minstr", "tuth", 500, "cmd",
                             json_text(command), "pid", json_count(profile->pid), "te",
                             json_count(profile_moment(profile, report->selection.to)->clock), "tg",
                             json_count(usage.peak_clock), "pps", points, "ftbl", table);
    json_dumpf(file, out, JSON_COMPACT);
    fputc('\n', out);
    json_decref(file);
}
