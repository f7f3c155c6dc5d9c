#include "shell/report/machine.h"

#include <string.h>

void machine_note_difference(struct report *report, const struct profile *other)
{
    const struct profile *profile = report->profile;
    if (!profile_has_analysis(profile, "cache") || !profile_has_analysis(other, "cache"))
        return;
    if (memcmp(&profile->caches, &other->caches, sizeof other->caches) != 0)
        report_note(report, "The two runs simulated different caches, so their misses do not "
                            "compare; --I1, --D1 and --LL fix the geometry.");
    if (profile_has_analysis(profile, "branches") != profile_has_analysis(other, "branches"))
        report_note(report, "Only one run's cycles include mispredicted branches.");
}

static void add_shapes(struct report *report)
{
    static const struct column columns[] = {
        { NULL, NULL, COLUMN_TEXT },
        { "size_bytes", NULL, COLUMN_COUNT },
        { "ways", NULL, COLUMN_COUNT },
        { "line_bytes", NULL, COLUMN_COUNT },
        { 0 },
    };
    struct table *table = REPORT_TABLE(report, "caches", columns, SHAPE_MAP);
    g_autoptr(GString) line = g_string_new("Caches:");
    for (enum cache_level level = 0; level < N_CACHE_LEVELS; level++) {
        const struct cache_shape *shape = &report->profile->caches.of[level];
        TABLE_ROW(table, level, cell_text(cache_level_names[level]), { shape->size_bytes },
                  { shape->n_ways }, { shape->line_bytes });
        g_string_append_printf(line, "%s %s %s, %s-way, %s B lines", level ? ";" : "",
                               cache_level_names[level], text_rounded_bytes(shape->size_bytes).text,
                               text_count(shape->n_ways).text, text_count(shape->line_bytes).text);
    }
    report_paragraph(report, "%s", line->str);
}

static void add_accesses(struct table *table, const char *label, uint64_t n_accesses,
                         const uint64_t *misses)
{
    TABLE_ROW(table, 0, cell_text(label), { n_accesses });
    for (size_t i = 0; i < 2; i++)
        TABLE_MORE(table, { misses[i] },
                   cell_if(n_accesses, (struct cell){ .ratio = 100.0 * (double)misses[i] /
                                                               (double)MAX(n_accesses, 1) }));
}

static void add_caches(struct report *report, uint64_t n_instructions, const uint64_t *meters)
{
    add_shapes(report);
    static const struct column columns[] = {
        { NULL, "", COLUMN_TEXT },
        { NULL, "accesses", COLUMN_COUNT },
        { NULL, "L1 misses", COLUMN_COUNT },
        { NULL, "", COLUMN_PERCENT },
        { NULL, "LL misses", COLUMN_COUNT },
        { NULL, "", COLUMN_PERCENT },
        { 0 },
    };
    struct table *table = REPORT_TABLE(report, NULL, columns);
    add_accesses(table, "instructions", n_instructions, &meters[METER_FETCH_MISSES]);
    add_accesses(table, "data reads", meters[METER_READS], &meters[METER_READ_MISSES]);
    add_accesses(table, "data writes", meters[METER_WRITES], &meters[METER_WRITE_MISSES]);
}

static void add_branches(struct report *report, const char *kind, const uint64_t *counts)
{
    report_paragraph(report, "%s %s branches, %s mispredicted (%s)", text_count(counts[0]).text,
                     kind, text_count(counts[1]).text,
                     text_percent(counts[1], MAX(counts[0], 1)).text);
}

static bool has_threads(const struct profile *profile)
{
    for (guint lane = 0; lane < profile->lanes->len; lane++)
        if (profile_lane(profile, lane)->thread > 1)
            return true;
    return false;
}

void machine_summarize(struct report *report, uint64_t n_instructions)
{
    const struct profile *profile = report->profile;
    bool has_caches = profile_has_analysis(profile, "cache");
    bool has_branches = profile_has_analysis(profile, "branches");
    bool has_syscalls = profile_has_analysis(profile, "syscalls");
    FOR_EACH_METRIC (metric)
        if (metric->source == SOURCE_METERS && metric_is_recorded(metric, profile))
            report_note_metered(report, metric->analysis);
    if (profile_has_analysis(profile, "jumps"))
        report_note_metered(report, "jumps");
    if (!(has_caches || has_branches || has_syscalls))
        return;

    g_autoptr(GArray) amounts = metrics_sum_meters(&report->selection);
    const uint64_t *meters = (const void *)amounts->data;
    report_paragraph(report, "\n");
    if (has_caches)
        add_caches(report, n_instructions, meters);
    if (has_caches && has_threads(profile) && !profile_has_analysis(profile, "sharing"))
        report_note(report, "All threads share the simulated caches, so no miss here comes from "
                            "false or true sharing. --with=sharing finds those.");
    if (has_branches) {
        add_branches(report, "conditional", &meters[METER_CONDITIONAL]);
        add_branches(report, "indirect", &meters[METER_INDIRECT]);
    }
    if (has_caches)
        report_paragraph(
            report, "%s cycles, estimated as instructions + 10 L1m + 100 LLm%s",
            text_count(metric_weigh(metric_find("cycles", NULL), n_instructions, amounts)).text,
            has_branches ? " + 10 Bm" : "");
    if (has_syscalls)
        report_paragraph(
            report, "%s system call%s took %.3f s", text_count(meters[METER_SYSCALLS]).text,
            text_plural(meters[METER_SYSCALLS]), (double)meters[METER_SYSCALL_NS] / 1e9);
}
