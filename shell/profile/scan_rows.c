#include "shell/profile/scan_rows.h"

#include "shell/base/arrays.h"

static void clear_owners(void *item)
{
    struct owner_scan *scan = item;
    g_array_unref(scan->frames);
    g_array_unref(scan->roots);
    g_array_unref(scan->groups);
}

static void clear_duplicates(void *item)
{
    g_array_unref(((struct duplicate_scan *)item)->sites);
}

static void clear_sample(void *item)
{
    g_array_unref(((struct memory_sample *)item)->sites);
}

static void clear_text(void *item)
{
    g_bytes_unref(((struct suppression_text *)item)->text);
}

static GArray *table_of(guint row_bytes, GDestroyNotify clear)
{
    GArray *table = g_array_new(FALSE, FALSE, row_bytes);
    g_array_set_clear_func(table, clear);
    return table;
}

struct scans scans_new(void)
{
    return (struct scans){ table_of(sizeof(struct owner_scan), clear_owners),
                           table_of(sizeof(struct duplicate_scan), clear_duplicates),
                           table_of(sizeof(struct memory_sample), clear_sample),
                           table_of(sizeof(struct suppression_text), clear_text),
                           g_hash_table_new(NULL, NULL) };
}

void scans_clear(struct scans *scans)
{
    g_array_unref(scans->owners);
    g_array_unref(scans->duplicates);
    g_array_unref(scans->samples);
    g_array_unref(scans->suppressions);
    g_hash_table_unref(scans->tail_calls);
}

const struct owner_scan *scans_owners_at(const struct scans *scans, uint64_t clock)
{
    const struct owner_scan *last = NULL;
    FOR_EACH_ITEM (const struct owner_scan, scan, scans->owners)
        last = scan->clock <= clock ? scan : last;
    return last;
}

const struct duplicate_scan *scans_duplicates_at(const struct scans *scans, uint64_t clock)
{
    const struct duplicate_scan *last = NULL;
    FOR_EACH_ITEM (const struct duplicate_scan, scan, scans->duplicates)
        last = scan->clock <= clock ? scan : last;
    return last;
}

void scans_add_suppressions(struct scans *scans, const char *path, GBytes *text)
{
    FOR_EACH_ITEM (const struct suppression_text, known, scans->suppressions)
        if (g_bytes_equal(known->text, text))
            return;
    g_array_append_vals(scans->suppressions, &(struct suppression_text){ path, g_bytes_ref(text) },
                        1);
}
