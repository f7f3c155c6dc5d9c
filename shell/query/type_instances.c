#include "shell/query/type_instances.h"

#include "shell/profile/type_members.h"
#include "shell/query/type_usage.h"

enum {
    MAX_DEPTH = 16,
    MAX_INSIDE = 1 << 16,
};

/* NOLINTBEGIN(misc-no-recursion): no deeper than MAX_DEPTH. */
/* Appends the offsets at which `outer` surely has the type, so none in a union of several. */
static void find_inside(GArray *offsets, const struct data_type *outer, const char *key,
                        uint64_t offset, int depth)
{
    if (!outer || depth > MAX_DEPTH || offsets->len >= MAX_INSIDE)
        return;
    if (data_type_key(outer) == key) {
        g_array_append_val(offsets, offset);
    } else if (outer->kind == TYPE_ARRAY) {
        const struct data_type *element = data_type_target(outer);
        guint n_before = offsets->len;
        for (uint64_t at = 0; element && element->size_bytes && at < outer->size_bytes &&
                              (!at || offsets->len > n_before) && offsets->len < MAX_INSIDE;
             at += element->size_bytes)
            find_inside(offsets, element, key, offset + at, depth + 1);
    } else if (outer->kind == TYPE_STRUCT || type_members(outer)->len == 1) {
        FOR_EACH_ITEM (const struct type_member, member, type_members(outer))
            if (!member->is_virtual_base || !depth)
                find_inside(offsets, member->type, key, offset + member->offset, depth + 1);
    }
}
/* NOLINTEND(misc-no-recursion) */

static void add_counts(struct offset_counts *sum, struct offset_counts host, const GArray *offsets,
                       uint64_t size_bytes)
{
    FOR_EACH_ITEM (const uint64_t, offset, offsets) {
        for (uint64_t at = 0; at < size_bytes && *offset + at < host.bytes->len; at++) {
            if (at == sum->bytes->len)
                g_array_set_size(sum->bytes, (guint)at + 1);
            struct byte_counts *byte = &g_array_index(sum->bytes, struct byte_counts, at);
            byte->n_reads += g_array_index(host.bytes, struct byte_counts, *offset + at).n_reads;
            byte->n_writes += g_array_index(host.bytes, struct byte_counts, *offset + at).n_writes;
        }
    }
    sum->n_unmapped_bytes += host.n_unmapped_bytes;
    g_array_unref(host.bytes);
}

static uint64_t count_objects(struct site_typing typing, struct holding held)
{
    if (held.blocks <= 0 || held.bytes <= 0)
        return 0;
    uint64_t bytes = (uint64_t)held.bytes -
                     MIN((uint64_t)held.bytes, (uint64_t)held.blocks * typing.start_bytes);
    return typing.shape == BLOCK_ARRAY || typing.shape == BLOCK_TABLE
               ? bytes / (typing.type->size_bytes + (typing.shape == BLOCK_TABLE))
               : (uint64_t)held.blocks;
}

static void add_host(struct type_instances *instances, const struct selection *selection,
                     const struct heap_usage *usage, const struct type_group *group,
                     const struct data_type *type)
{
    const struct profile *profile = usage->profile;
    g_autoptr(GArray) offsets = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    find_inside(offsets, group->type, data_type_key(type), 0, 0);
    if (!offsets->len || !group->type->size_bytes)
        return;
    struct instance_host host = { group->type, .n_inside = offsets->len };
    g_autofree struct offset_folding *foldings =
        g_new0(struct offset_folding, profile->heap_sites->len + 1);
    for (guint site = 0; site < profile->heap_sites->len; site++) {
        struct site_typing typing = site_typing_of(profile, profile_heap_site(profile, site)->node);
        if (!typing.type || !typing.type->size_bytes ||
            data_type_key(typing.type) != data_type_key(group->type))
            continue;
        uint64_t n_objects = count_objects(typing, usage->by_site[site].at_peak);
        host.n_at_peak += n_objects;
        host.n_alone += typing.shape == BLOCK_SINGLE ? n_objects : 0;
        if (typing.shape != BLOCK_TABLE)
            foldings[site] = offset_counts_folding(typing);
    }
    add_counts(&instances->accesses, offset_counts_fold(selection, ROWS_ACCESSES, foldings),
               offsets, type->size_bytes);
    add_counts(&instances->misses, offset_counts_fold(selection, ROWS_MISSES, foldings), offsets,
               type->size_bytes);
    instances->n_sites += group->n_sites;
    instances->n_at_peak += host.n_at_peak * host.n_inside;
    g_array_append_val(instances->hosts, host);
}

void type_instances_init(struct type_instances *instances, const struct selection *selection,
                         const struct heap_usage *usage, const struct data_type *type)
{
    *instances = (struct type_instances){
        g_array_new(FALSE, FALSE, sizeof(struct instance_host)),
        .accesses = { g_array_new(FALSE, TRUE, sizeof(struct byte_counts)) },
        .misses = { g_array_new(FALSE, TRUE, sizeof(struct byte_counts)) },
    };
    g_autoptr(GArray) groups = type_usage_groups(usage, NULL);
    FOR_EACH_ITEM (const struct type_group, group, groups)
        add_host(instances, selection, usage, group, type);
}

void type_instances_clear(struct type_instances *instances)
{
    g_array_unref(instances->hosts);
    g_array_unref(instances->accesses.bytes);
    g_array_unref(instances->misses.bytes);
}
