/* `layout`: a better order for the fields of a type. */
#include "shell/profile/type_layout.h"
#include "shell/profile/type_names.h"
#include "shell/query/field_order.h"
#include "shell/query/type_instances.h"
#include "shell/query/type_usage.h"
#include "shell/request/command.h"
#include "shell/request/notes.h"

#include <dwarf.h>

enum {
    USUAL_LINE_BYTES = 64
};

/* Of namesakes, the one that is in the heap. */
static const struct data_type *find_type(const struct heap_usage *usage, const char *name,
                                         GError **error)
{
    g_autoptr(GArray) groups = type_usage_groups(usage, NULL);
    g_autoptr(GPtrArray) all = type_layout_find(usage->profile, name, ROOT_NODE);
    g_autoptr(GPtrArray) used = g_ptr_array_new();
    FOR_EACH_ITEM (const struct type_group, group, groups) {
        bool fits = group->type && !all->len && type_layout_is_named(group->type, name);
        for (guint i = 0; group->type && i < all->len; i++)
            fits |= data_type_key(all->pdata[i]) == data_type_key(group->type);
        if (fits)
            g_ptr_array_add(used, (void *)group->type);
    }
    const GPtrArray *found = used->len ? used : all;
    if (found->len != 1) {
        type_layout_fail(found, name, error);
        return NULL;
    }
    const struct data_type *type = found->pdata[0];
    if (type->kind == TYPE_STRUCT && type_members(type)->len)
        return type;
    fail(error, "%s has no fields that could change places; 'heap by=type' lists the heap's types",
         name);
    return NULL;
}

static GArray *members_of(const struct data_type *type, const struct type_instances *instances)
{
    GArray *members = g_array_new(FALSE, FALSE, sizeof(struct ordered_member));
    FOR_EACH_ITEM (const struct type_member, member, type_members(type)) {
        uint64_t size_bytes = member->is_base && member->type->size_bytes
                                  ? type_members_size_as_base(member->type)
                                  : member->size_bytes;
        struct traffic traffic =
            offset_counts_traffic(&instances->accesses, member->offset, size_bytes);
        struct traffic misses =
            offset_counts_traffic(&instances->misses, member->offset, size_bytes);
        struct ordered_member item = { *member, traffic.n_reads + traffic.n_writes,
                                       misses.read_bytes };
        item.member.size_bytes = size_bytes;
        g_array_append_val(members, item);
    }
    return members;
}

static void add_fields(struct report *report, const GArray *members)
{
    static const struct column columns[] = {
        { "offset", "offset", COLUMN_COUNT },
        { "old_offset", "was", COLUMN_COUNT },
        { "size", "bytes", COLUMN_COUNT },
        { "bits", "bits", COLUMN_COUNT, .if_zero = ZERO_ABSENT },
        { "accesses", "accesses", COLUMN_COUNT },
        { "D1_misses", "D1 misses", COLUMN_COUNT },
        { "hot", NULL, COLUMN_FLAG },
        { NULL, "", COLUMN_TEXT },
        { "name", "field", COLUMN_TEXT },
        { "type", "type", COLUMN_TEXT, .max_width = 40 },
        { 0 },
    };
    struct table *table = REPORT_TABLE(report, "fields", columns, .has_gap = true, .noun = "field");
    bool has_accesses = profile_has_accesses(report->profile);
    FOR_EACH_ITEM (const struct ordered_member, each, members) {
        const struct type_member *member = &each->member;
        TABLE_ROW(table, table->rows->len, { each->new_offset }, { member->offset },
                  { each->new_bytes }, { member->n_bits },
                  cell_if(has_accesses, (struct cell){ each->n_accesses }),
                  cell_if(profile_has_misses(report->profile), (struct cell){ each->n_misses }),
                  cell_if(has_accesses, (struct cell){ each->is_hot }),
                  cell_text(each->is_hot ? "hot" : ""),
                  cell_text(member->name
                                ?: member->is_base ? "(base)"
                                                   : "(anonymous)"),
                  cell_text(data_type_name(member->type)));
    }
}

/* What glibc takes for a block. */
static uint64_t chunk_bytes(uint64_t size_bytes)
{
    return MAX((size_bytes + 8 + 15) / 16 * 16, 32);
}

static uint64_t add_savings(struct report *report, const struct type_instances *instances,
                            uint64_t less_bytes)
{
    uint64_t saved_bytes = 0;
    uint64_t real_bytes = 0;
    FOR_EACH_ITEM (const struct instance_host, host, instances->hosts) {
        uint64_t each = MIN(less_bytes * host->n_inside, host->type->size_bytes);
        each -= each % type_members_alignment(host->type);
        saved_bytes += host->n_at_peak * each;
        real_bytes += (host->n_at_peak - host->n_alone) * each +
                      host->n_alone * (chunk_bytes(host->type->size_bytes) -
                                       chunk_bytes(host->type->size_bytes - each));
    }
    if (real_bytes < saved_bytes && g_strcmp0(report->profile->cpu, "x86") &&
        g_strcmp0(report->profile->cpu, "arm"))
        report_note(report,
                    "glibc's malloc rounds each block up, so with it the process saves about %s B.",
                    text_count(real_bytes).text);
    return saved_bytes;
}

static void add_advice(struct report *report, const struct data_type *type,
                       const struct field_order *order, uint64_t line_bytes)
{
    if (order->new_hot_span_bytes < order->hot_span_bytes)
        report_paragraph(report, "The hot fields then lie within %s B, where they now span %s B.",
                         text_count(order->new_hot_span_bytes).text,
                         text_count(order->hot_span_bytes).text);
    bool splits = order->hot_span_bytes && order->size_bytes >= line_bytes &&
                  2 * order->hot_part_bytes <= order->size_bytes;
    if (!splits)
        return;
    report_paragraph(report,
                     "The fields that are not hot take %s B. In a struct of their own, they would "
                     "leave %s with %s B, and more of those fit in the cache.",
                     text_count(order->cold_part_bytes).text, data_type_name(type),
                     text_count(order->hot_part_bytes).text);
    report_value(report, "hot_part_bytes", COLUMN_COUNT, (struct cell){ order->hot_part_bytes });
    report_value(report, "cold_part_bytes", COLUMN_COUNT, (struct cell){ order->cold_part_bytes });
}

static void add_cautions(struct report *report, const struct data_type *type, bool has_changed)
{
    Dwarf_Die die = type->die;
    Dwarf_Die unit;
    if (!has_changed)
        return;
    if (type_names_is_library(data_type_name(type)))
        report_note(report,
                    "This type is the standard library's, so its order is not yours to change.");
    else if (dwarf_srclang(dwarf_diecu(&die, &unit, NULL, NULL)) == DW_LANG_Rust)
        report_note(report, "rustc chooses the order itself, unless the struct has #[repr(C)].");
    else
        report_note(
            report,
            "Keep the order where a file, a protocol, a cast or another build depends on it. "
            "Initializers that go by position must change with it%s.",
            entry_is_cplusplus(&die) ? ", and C++ constructs members in this order" : "");
}

static bool report_layout(struct report *report, GError **error)
{
    g_auto(owned_heap_usage) usage = { 0 };
    report_heap_usage(report, &usage);
    const struct data_type *type = find_type(&usage, report->request->arguments[0], error);
    if (!type)
        return false;
    struct type_instances instances;
    type_instances_init(&instances, &report->selection, &usage, type);
    g_autoptr(GArray) members = members_of(type, &instances);
    uint64_t line_bytes = report->profile->caches.of[CACHE_D1].line_bytes ?: USUAL_LINE_BYTES;
    struct field_order order = field_order_propose(type, members, line_bytes);
    uint64_t saved_bytes = add_savings(report, &instances, type->size_bytes - order.size_bytes);

    static const struct column columns[] = {
        { "type", NULL, COLUMN_TEXT },
        { "bytes", NULL, COLUMN_COUNT },
        { "proposed_bytes", NULL, COLUMN_COUNT },
        { "saved_bytes", NULL, COLUMN_COUNT },
        { "objects", NULL, COLUMN_COUNT },
        { "sites", NULL, COLUMN_COUNT },
        { "reordered", NULL, COLUMN_FLAG },
        { 0 },
    };
    report_heading(report, "Layout of %s", data_type_name(type));
    g_autofree char *sentence = g_strconcat(
        "{objects} object{s} of {bytes} B at the heap's peak, from {sites} site{s}.\n",
        !order.has_changed ? "No other order is smaller, or much better for the cache."
        : order.size_bytes < type->size_bytes
            ? "In this order each has {proposed_bytes} B, which saves {saved_bytes} B at the peak."
            : "In this order the size stays the same.",
        NULL);
    TABLE_ROW(REPORT_TABLE(report, "", columns, SHAPE_RECORD, .sentence = sentence), 0,
              cell_text(data_type_name(type)), { type->size_bytes }, { order.size_bytes },
              { saved_bytes }, { instances.n_at_peak }, { instances.n_sites },
              { order.has_changed });
    add_advice(report, type, &order, line_bytes);
    add_fields(report, members);
    add_cautions(report, type, order.has_changed);
    if (!instances.n_sites)
        report_note(report,
                    "No site is known to allocate this type; 'heap by=type' lists those that are.");
    else if (!profile_has_accesses(report->profile))
        report_note(report, "With --with=accesses, this also brings the hot fields together.");
    else
        report_note_accesses(report);
    if (instances.accesses.n_unmapped_bytes)
        report_note(report,
                    "%s B of accesses far into long blocks have no field; "
                    "--element-size=FUNCTION:SIZE places them.",
                    text_count(instances.accesses.n_unmapped_bytes).text);
    type_instances_clear(&instances);
    return true;
}

const struct command layout_command = {
    "layout",
    COMMAND_REPORT,
    "TYPE [RANGE]",
    "a better order for a type's fields",
    "It removes padding. With accesses recorded, it also brings the hot fields together.\n"
    "TYPE is as 'heap by=type' shows it; TYPE@FILE or TYPE@SIZE tells namesakes apart.",
    "layout node\nlayout 'struct entry' ready..",
    .syntax = { TAKES_FILTERS, 1, 1, 1 },
    .report = report_layout
};
