/* A view's allocation sites: stacks, amounts, and accesses by offset. */
#include "shell/export/html/page.h"
#include "shell/export/html/site_pairs.h"
#include "shell/query/offset_counts.h"
#include "shell/query/type_usage.h"

#include <string.h>

enum {
    MAX_SITES = 200,
    MAX_MAP_CHARACTERS = 2000000,
};

/* A site's columns are the page's metrics of blocks, and then these. */
enum {
    READS,
    WRITES,
    N_TRAFFIC_COLUMNS
};

struct sites {
    struct page_view *view;
    struct heap_usage usages[N_SIDES];
    GArray *stacks[N_SIDES];
    GArray *pairs;
    /* By heap site, and by the node of its allocating call: a pair's place plus 1, or 0. */
    uint32_t *pair_of_site[N_SIDES];
    uint32_t *pair_of_node[N_SIDES];
    /* Places in the page's metrics. */
    GArray *metrics;
    guint n_columns;
    /* By those places plus 1, and by column: the period that was summed last. */
    uint64_t *amounts;
};

static const struct site_pair *pair_at(const struct sites *sites, uint32_t place)
{
    return &g_array_index(sites->pairs, struct site_pair, place);
}

static uint64_t *amounts_of(const struct sites *sites, uint32_t successor)
{
    return &sites->amounts[(size_t)successor * sites->n_columns];
}

static void find_pairs_of(struct sites *sites, enum side side)
{
    const struct selection *selection = &page_side(sites->view->report, side)->selection;
    const struct profile *profile = selection->profile;
    g_autofree uint32_t *pair_of_stack = g_new0(uint32_t, sites->stacks[side]->len + 1);
    for (uint32_t place = 0; place < sites->pairs->len; place++)
        if (pair_at(sites, place)->stacks[side] != NO_STACK)
            pair_of_stack[pair_at(sites, place)->stacks[side]] = place + 1;
    sites->pair_of_site[side] = g_new0(uint32_t, profile->heap_sites->len + 1);
    sites->pair_of_node[side] = g_new0(uint32_t, profile->nodes->len + 1);
    for (guint site = 0; site < profile->heap_sites->len; site++) {
        uint32_t stack = sites->usages[side].stack_of_site[site];
        if (stack == NO_STACK)
            continue;
        uint32_t call = metric_allocating_call(selection, profile_heap_site(profile, site)->node);
        sites->pair_of_site[side][site] = sites->pair_of_node[side][call] = pair_of_stack[stack];
    }
}

static void sum_period(struct sites *sites, const struct period *period)
{
    memset(sites->amounts, 0, sizeof(uint64_t) * (sites->pairs->len + 1) * sites->n_columns);
    for (guint column = 0; column < sites->metrics->len; column++) {
        const GArray *amounts =
            period->series[g_array_index(sites->metrics, guint, column)].amounts;
        for (guint i = 0; amounts && i < amounts->len; i++) {
            const struct node_amount *entry = &g_array_index(amounts, struct node_amount, i);
            amounts_of(sites, sites->pair_of_node[period->side][entry->node])[column] +=
                entry->amount;
        }
    }
    const struct selection *selection = &period->selection;
    FOR_EACH_ROW (i, selection, ROWS_ACCESSES) {
        const struct access_row *row = profile_access_row(selection->profile, i);
        if (!selection_has(selection, profile_heap_site(selection->profile, row->site)->node,
                           row->lane))
            continue;
        uint64_t *traffic =
            amounts_of(sites, sites->pair_of_site[period->side][row->site]) + sites->metrics->len;
        traffic[READS] += row->traffic.n_reads;
        traffic[WRITES] += row->traffic.n_writes;
    }
}

/* A site counts if it is large in the whole run, or in the average period, however short. */
struct standing {
    double amount;
    double sum_of_shares;
};

static void add_standings(const struct sites *sites, struct standing *standings)
{
    for (guint column = 0; column < sites->n_columns; column++) {
        double total = 0;
        for (guint pair = 1; pair <= sites->pairs->len; pair++)
            total += (double)amounts_of(sites, pair)[column];
        standings[column].amount += total;
        for (guint pair = 1; total > 0 && pair <= sites->pairs->len; pair++) {
            struct standing *standing = &standings[(size_t)pair * sites->n_columns + column];
            standing->amount += (double)amounts_of(sites, pair)[column];
            standing->sum_of_shares += (double)amounts_of(sites, pair)[column] / total;
        }
    }
}

static GArray *rank_pairs(struct sites *sites)
{
    /* The first row has the totals. */
    g_autofree struct standing *standings =
        g_new0(struct standing, (size_t)(sites->pairs->len + 1) * sites->n_columns);
    FOR_EACH_ITEM (const struct period, period, sites->view->periods) {
        sum_period(sites, period);
        add_standings(sites, standings);
    }
    GArray *ranking = ranking_new();
    for (uint32_t pair = 0; pair < sites->pairs->len; pair++) {
        const struct standing *row = &standings[(size_t)(pair + 1) * sites->n_columns];
        double share = 0;
        for (guint column = 0; column < sites->n_columns; column++) {
            share = MAX(share, row[column].amount / MAX(standings[column].amount, 1));
            share = MAX(share, row[column].sum_of_shares / sites->view->periods->len);
        }
        ranking_add(ranking, (struct rank){ (int64_t)(share * 1e18), .index = pair });
    }
    ranking_sort(ranking);
    return ranking;
}

static void pack_offsets(GString *list, struct offset_counts counts)
{
    guint n_runs = 0;
    for (guint at = 0; at < counts.bytes->len; at += offset_counts_run(&counts, at))
        n_runs++;
    PAGE_PACK(list, counts.n_unmapped_bytes, n_runs);
    for (guint at = 0; at < counts.bytes->len; at += offset_counts_run(&counts, at)) {
        const struct byte_counts *byte = &g_array_index(counts.bytes, struct byte_counts, at);
        PAGE_PACK(list, offset_counts_run(&counts, at), byte->n_reads, byte->n_writes);
    }
    g_array_unref(counts.bytes);
}

static GString *pack_maps(const struct sites *sites, const struct site_pair *pair)
{
    GString *list = g_string_new("");
    FOR_EACH_ITEM (const struct period, period, sites->view->periods) {
        enum side side = period->side;
        g_autofree bool *is_chosen = g_new0(bool, sites->stacks[side]->len + 1);
        is_chosen[MIN(pair->stacks[side], sites->stacks[side]->len)] = true;
        const enum row_table tables[] = { ROWS_ACCESSES, ROWS_MISSES };
        for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
            pack_offsets(list, offset_counts_sum(&period->selection, tables[i],
                                                 &sites->usages[side], is_chosen));
    }
    return list;
}

/* As shell/web/site_sums.js reads them. */
enum {
    IS_INLINED = 1,
    IS_OWN = 2,
    IS_FOLDED = 4,
};

static json_t *stack_json(const struct sites *sites, enum side side, uint32_t place)
{
    if (place == NO_STACK)
        return json_null();
    struct page_texts *texts = sites->view->page->texts;
    struct stack_view *stacks = sites->usages[side].stacks;
    uint32_t node = g_array_index(sites->stacks[side], struct heap_stack, place).node;
    GString *list = g_string_new("");
    for (const struct stack *stack = stack_of(stacks, node); stack; stack = stack->outer) {
        struct source_frame frame = stack_frame(stack);
        unsigned flags = (frame.is_inlined ? IS_INLINED : 0) | (frame.is_folded ? IS_FOLDED : 0) |
                         (stack_is_own(stacks, stack) ? IS_OWN : 0);
        PAGE_PACK(list, page_text_place(texts, shown_frame(&frame)),
                  page_text_place(texts, frame.file), (uint64_t)MAX(frame.line, 0), flags);
    }
    return json_pack("{ss so}", "id", stack_site_id(stacks, node), "stack",
                     page_packed(texts, list));
}

static void add_stacks(const struct sites *sites, const GArray *ranking)
{
    struct page_view *view = sites->view;
    json_t *list = page_list(view->data, "sites");
    size_t n_map_characters = 0;
    for (guint place = 0; place < ranking->len; place++) {
        const struct site_pair *pair = pair_at(sites, ranking_index(ranking, place));
        json_t *site = json_object();
        json_array_append_new(list, site);
        json_t *sides = page_list(site, "sides");
        FOR_EACH_SIDE (side, view->report)
            json_array_append_new(sides, stack_json(sites, side, pair->stacks[side]));
        if (!profile_has_accesses(view->report->profile) || view->page->is_sliced)
            continue;
        if (n_map_characters >= MAX_MAP_CHARACTERS) {
            report_note(view->report, "The page has access maps only for the larger sites.");
            continue;
        }
        GString *maps = pack_maps(sites, pair);
        n_map_characters += maps->len;
        json_object_set_new(site, "maps", page_packed(view->page->texts, maps));
    }
}

/* Of the newer side. */
static void add_types(const struct sites *sites, const GArray *ranking)
{
    const struct heap_usage *usage = &sites->usages[NEW];
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
    g_autofree void **keys = g_new0(void *, ranking->len + 1);
    for (guint place = 0; place < ranking->len; place++) {
        uint32_t stack = pair_at(sites, ranking_index(ranking, place))->stacks[NEW];
        if (stack == NO_STACK)
            continue;
        uint32_t node = g_array_index(sites->stacks[NEW], struct heap_stack, stack).node;
        keys[place] = GUINT_TO_POINTER(stack_number(stack_of(usage->stacks, node)));
        g_hash_table_insert(types, keys[place], NULL);
    }
    type_usage_of_stacks(usage->profile, usage->stacks, types);
    for (guint place = 0; place < ranking->len; place++) {
        const struct data_type *type = g_hash_table_lookup(types, keys[place]);
        if (type)
            json_object_set_new(json_array_get(json_object_get(sites->view->data, "sites"), place),
                                "type", page_text(sites->view->page->texts, data_type_name(type)));
    }
}

static void add_amounts(struct sites *sites, const GArray *ranking)
{
    FOR_EACH_ITEM (const struct period, period, sites->view->periods) {
        sum_period(sites, period);
        GString *list = g_string_new("");
        for (guint place = 0; place < ranking->len; place++)
            page_pack(list, amounts_of(sites, ranking_index(ranking, place) + 1), sites->n_columns);
        json_object_set_new(period->data, "sites", page_packed(sites->view->page->texts, list));
    }
}

void page_add_sites(struct page_view *view)
{
    g_autoptr(GArray) metrics = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < view->page->metrics->len; i++)
        if (metric_is_of_blocks(view->page->metrics->pdata[i]))
            g_array_append_val(metrics, i);
    struct sites sites = { view, .metrics = metrics, metrics->len + N_TRAFFIC_COLUMNS };
    FOR_EACH_SIDE (side, view->report) {
        heap_usage_init(&sites.usages[side], &page_side(view->report, side)->selection);
        sites.stacks[side] = heap_usage_stacks(&sites.usages[side]);
    }
    g_autoptr(GArray) pairs = sites.pairs = site_pairs_find(sites.usages, sites.stacks);
    sites.amounts = g_new(uint64_t, (size_t)(pairs->len + 1) * sites.n_columns);
    FOR_EACH_SIDE (side, view->report)
        find_pairs_of(&sites, side);

    g_autoptr(GArray) ranking = rank_pairs(&sites);
    g_array_set_size(ranking, MIN(ranking->len, MAX_SITES));
    json_object_set_new(view->data, "sitesLeftOut", json_count(pairs->len - ranking->len));
    if (ranking->len < pairs->len)
        report_note(view->report, "The page lists the %u largest of %s allocation sites.",
                    ranking->len, text_count(pairs->len).text);
    add_stacks(&sites, ranking);
    add_types(&sites, ranking);
    add_amounts(&sites, ranking);
    g_free(sites.amounts);
    FOR_EACH_SIDE (side, view->report) {
        g_free(sites.pair_of_site[side]);
        g_free(sites.pair_of_node[side]);
        g_array_unref(sites.stacks[side]);
        heap_usage_clear(&sites.usages[side]);
    }
}
