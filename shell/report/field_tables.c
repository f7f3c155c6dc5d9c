#include "shell/report/field_tables.h"

#include "shell/profile/field_paths.h"
#include "shell/profile/type_layout.h"
#include "shell/query/offset_counts.h"
#include "shell/query/type_usage.h"

enum {
    DEFAULT_RUNS = 40,
    MAX_SHOWN_TYPES = 3,
};

static const struct column field_columns[] = {
    { "offset", "offset", COLUMN_COUNT },
    { "size", "bytes", COLUMN_COUNT },
    { "bit_offset", NULL, COLUMN_COUNT },
    { "bits", "bits", COLUMN_COUNT },
    { "reads", "reads", COLUMN_COUNT },
    { "writes", "writes", COLUMN_COUNT },
    { "read_bytes", NULL, COLUMN_COUNT },
    { "written_bytes", NULL, COLUMN_COUNT },
    { "D1_misses", "D1 misses", COLUMN_COUNT },
    { "LL_misses", "LL misses", COLUMN_COUNT },
    { "name", "field", COLUMN_TEXT },
    { "remark", "", COLUMN_TEXT },
    { "type", NULL, COLUMN_TEXT },
    { 0 },
};

struct chosen_sites {
    struct report *report;
    /* A flag for each of the profile's heap sites. */
    const bool *has_site;
    /* The type is the user's, and holds for all of them. */
    bool is_told;
};

static struct site_typing typing_as(const struct chosen_sites *sites, uint32_t node,
                                    const struct data_type *type)
{
    struct site_typing own = site_typing_of(sites->report->profile, node);
    struct type_member array;
    if (own.type && own.shape != BLOCK_TABLE && data_type_key(own.type) == data_type_key(type))
        return own;
    return (struct site_typing){ sites->is_told ? type : NULL,
                                 field_path_flexible_array(type, &array) ? BLOCK_FLEXIBLE
                                                                         : BLOCK_ARRAY };
}

static struct offset_folding *foldings_for(const struct chosen_sites *sites,
                                           const struct data_type *type)
{
    const struct profile *profile = sites->report->profile;
    struct offset_folding *foldings = g_new0(struct offset_folding, profile->heap_sites->len + 1);
    for (guint site = 0; site < profile->heap_sites->len; site++)
        if (sites->has_site[site])
            foldings[site] = type ? offset_counts_folding(typing_as(
                                        sites, profile_heap_site(profile, site)->node, type))
                                  : (struct offset_folding){ true };
    return foldings;
}

static GArray *fields_of(const struct data_type *type, const struct offset_counts *counts)
{
    GArray *fields =
        type ? type_layout_fields(type) : g_array_new(FALSE, FALSE, sizeof(struct field));
    for (guint at = 0; !type && at < counts->bytes->len; at += offset_counts_run(counts, at))
        g_array_append_vals(fields, &(struct field){ NULL, at, offset_counts_run(counts, at) }, 1);
    struct type_member array;
    if (type && counts->bytes->len > type->size_bytes && !field_path_flexible_array(type, &array))
        g_array_append_vals(fields, &(struct field){ "(what follows)", type->size_bytes, 1 }, 1);
    return fields;
}

static void note_unmapped(struct report *report, uint64_t n_bytes, bool has_type)
{
    if (n_bytes)
        report_note(report,
                    "%s B of accesses were beyond the first %s bytes of a block, and are not shown "
                    "by offset. --offsets=SIZE records more; for an array, %s any length.",
                    text_count(n_bytes).text, text_count(report->profile->head_bytes).text,
                    has_type ? "--element-size=FUNCTION:SIZE covers" : "type= covers");
}

/* By offset if `type` is NULL. */
static void add_table(const struct chosen_sites *sites, const struct data_type *type,
                      enum audience audience)
{
    struct report *report = sites->report;
    g_autofree struct offset_folding *foldings = foldings_for(sites, type);
    struct offset_counts counts = offset_counts_fold(&report->selection, ROWS_ACCESSES, foldings);
    struct offset_counts all_misses = offset_counts_fold(&report->selection, ROWS_MISSES, foldings);
    g_autoptr(GArray) fields = fields_of(type, &counts);
    if (type && audience == FOR_ALL)
        report_paragraph(report, "\nAs %s, of %s bytes:",
                         report->request->options[OPTION_TYPE] ?: data_type_name(type),
                         text_count(type->size_bytes).text);
    else if (audience == FOR_ALL)
        report_paragraph(report, "\nAccesses of each byte, over all these blocks:");
    guint n_shown = type ? fields->len : report_limit(report, fields->len, DEFAULT_RUNS);
    struct table *table =
        REPORT_TABLE(report, type ? "fields" : "offsets", field_columns, .audience = audience,
                     .n_omitted = fields->len - n_shown, "run");
    enum cell_state known = profile_has_misses(report->profile) ? CELL_EXACT : CELL_ABSENT;
    for (guint i = 0; i < n_shown; i++) {
        const struct field *field = &g_array_index(fields, struct field, i);
        struct traffic traffic = offset_counts_traffic(&counts, field->offset, field->size_bytes);
        struct traffic misses =
            offset_counts_traffic(&all_misses, field->offset, field->size_bytes);
        const char *use = traffic.n_reads ? "" : traffic.n_writes ? "never read" : "never touched";
        TABLE_ROW(table, i, { field->offset }, { field->size_bytes },
                  cell_if(field->n_bits, (struct cell){ field->first_bit }),
                  cell_if(field->n_bits, (struct cell){ field->n_bits }), { traffic.n_reads },
                  { traffic.n_writes }, { traffic.read_bytes }, { traffic.written_bytes },
                  { misses.read_bytes, .state = known }, { misses.written_bytes, .state = known },
                  cell_if(type, cell_text(field->name)),
                  cell_if(type, cell_text(field->name ? use : "padding")),
                  cell_if(type, cell_text(type ? data_type_name(type) : NULL)));
    }
    if (audience == FOR_ALL || !request_is_for_people(report->request))
        note_unmapped(report, counts.n_unmapped_bytes, type);
    g_array_unref(counts.bytes);
    g_array_unref(all_misses.bytes);
}

static const struct data_type *find_told(const struct report *report, uint32_t node, GError **error)
{
    const char *name = report->request->options[OPTION_TYPE];
    const struct data_type *own = site_typing_of(report->profile, node).type;
    if (own && own->size_bytes && type_layout_is_named(own, name))
        return own;
    g_autoptr(GPtrArray) namesakes = type_layout_find(report->profile, name, node);
    for (guint i = 0; own && i < namesakes->len; i++)
        if (data_type_key(namesakes->pdata[i]) == data_type_key(own))
            return own;
    return namesakes->len == 1 || type_layout_fail(namesakes, name, error) ? namesakes->pdata[0]
                                                                           : NULL;
}

static int compare_traffic(const void *first, const void *second)
{
    const struct traffic *a = &((const struct type_group *)first)->figures.traffic;
    const struct traffic *b = &((const struct type_group *)second)->figures.traffic;
    return COMPARE(b->n_reads + b->n_writes, a->n_reads + a->n_writes);
}

static void add_own_types(const struct chosen_sites *sites, const struct heap_usage *usage)
{
    g_autoptr(GArray) groups = type_usage_groups(usage, sites->has_site);
    g_array_sort(groups, compare_traffic);
    bool has_fields = false;
    guint n_types = 0;
    FOR_EACH_ITEM (const struct type_group, group, groups) {
        if (!group->type || !data_type_has_members(group->type) || !group->type->size_bytes ||
            site_typing_of(usage->profile, group->node).shape == BLOCK_TABLE)
            continue;
        has_fields |= (const char *)group == groups->data;
        if (n_types++ < MAX_SHOWN_TYPES || !request_is_for_people(sites->report->request))
            add_table(sites, group->type, FOR_ALL);
    }
    if (n_types > MAX_SHOWN_TYPES && request_is_for_people(sites->report->request))
        report_note(sites->report, "These sites have %u more types. A site's id shows its own.",
                    n_types - MAX_SHOWN_TYPES);
    add_table(sites, NULL, has_fields ? FOR_SCRIPTS : FOR_ALL);
}

bool field_tables_add(struct report *report, const struct heap_usage *usage, const bool *stacks,
                      uint32_t node, GError **error)
{
    g_autofree bool *has_site = g_new(bool, usage->profile->heap_sites->len + 1);
    for (guint site = 0; site < usage->profile->heap_sites->len; site++)
        has_site[site] =
            usage->stack_of_site[site] != NO_STACK && stacks[usage->stack_of_site[site]];
    struct chosen_sites sites = { report, has_site, report->request->options[OPTION_TYPE] };
    if (!sites.is_told) {
        add_own_types(&sites, usage);
        return true;
    }
    const struct data_type *type = find_told(report, node, error);
    if (type)
        add_table(&sites, type, FOR_ALL);
    return type;
}
