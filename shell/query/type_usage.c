#include "shell/query/type_usage.h"

#include "shell/base/pair_map.h"

static void mark_namesakes(GArray *groups)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    FOR_EACH_ITEM (struct type_group, group, groups) {
        void *name = group->type ? (void *)data_type_name(group->type) : NULL;
        struct type_group *first = g_hash_table_lookup(firsts, name);
        if (first)
            first->has_namesake = group->has_namesake = true;
        else
            g_hash_table_insert(firsts, name, group);
    }
}

static bool is_larger(const struct heap_figures *a, const struct heap_figures *b)
{
    return (COMPARE(a->at_peak.bytes, b->at_peak.bytes)
                ?: COMPARE(a->allocated.bytes, b->allocated.bytes)) > 0;
}

GArray *type_usage_groups(const struct heap_usage *usage, const bool *has_site)
{
    const struct profile *profile = usage->profile;
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(struct type_group));
    g_autoptr(GPtrArray) largest = g_ptr_array_new();
    g_autoptr(GHashTable) places = pair_map_new();
    g_autoptr(GHashTable) stacks = pair_map_new();
    for (guint site = 0; site < profile->heap_sites->len; site++) {
        const struct heap_figures *figures = &usage->by_site[site];
        if ((has_site && !has_site[site]) || !(figures->at_start.blocks | figures->at_peak.blocks |
                                               figures->at_end.blocks | figures->allocated.blocks))
            continue;
        uint32_t node = profile_heap_site(profile, site)->node;
        const struct data_type *type = site_typing_of(profile, node).type;
        uint32_t place =
            pair_map_number(places, 0, type ? g_quark_from_string(data_type_key(type)) : 0);
        struct type_group *group = ARRAY_ITEM(groups, struct type_group, place, type, .node = node);
        if (place == largest->len)
            g_ptr_array_add(largest, (void *)figures);
        if (is_larger(figures, largest->pdata[place])) {
            largest->pdata[place] = (void *)figures;
            group->node = node;
        }
        guint n_known = g_hash_table_size(stacks);
        group->n_sites +=
            pair_map_number(stacks, place, stack_number(stack_of(usage->stacks, node))) == n_known;
        heap_figures_add(&group->figures, figures);
    }
    mark_namesakes(groups);
    return groups;
}

void type_usage_of_stacks(const struct profile *profile, struct stack_view *view, GHashTable *types)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint site = 0; g_hash_table_size(types) && site < profile->heap_sites->len; site++) {
        uint32_t node = profile_heap_site(profile, site)->node;
        void *stack = GUINT_TO_POINTER(stack_number(stack_of(view, node)));
        void *common = NULL;
        if (!g_hash_table_lookup_extended(types, stack, NULL, &common))
            continue;
        bool is_first = g_hash_table_add(seen, stack);
        const struct data_type *type =
            is_first || common ? site_typing_of(profile, node).type : NULL;
        bool agrees = is_first || (type && data_type_key(type) == data_type_key(common));
        g_hash_table_insert(types, stack, agrees ? (void *)type : NULL);
    }
}
