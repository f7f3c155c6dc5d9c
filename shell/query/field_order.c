#include "shell/query/field_order.h"

#include "shell/base/arrays.h"
#include "shell/profile/field_paths.h"

enum {
    /* A member is hot if it has this part of the accesses of the busiest, or of the misses. */
    HOT_ACCESSES_PART = 8,
    HOT_MISSES_PART = 2,
    /* As malloc aligns its blocks. */
    BLOCK_ALIGN_BYTES = 16,
};

/* In the order in which they lie. */
enum rank {
    RANK_FIXED,
    RANK_HOT,
    RANK_COLD,
    RANK_LAST,
};

struct item {
    struct ordered_member *of;
    enum rank rank;
    uint64_t align_bytes;
    uint64_t first_bit;
};

struct plan {
    GArray *items;
    uint64_t size_bytes;
    uint64_t hot_span_bytes;
};

static uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

static uint64_t bits_of(const struct item *item)
{
    return item->of->member.n_bits ?: 8 * item->of->member.size_bytes;
}

static uint64_t first_place(const struct item *item, uint64_t bit)
{
    uint64_t unit = 8 * item->align_bytes;
    const struct type_member *member = &item->of->member;
    /* A bit-field only must not reach beyond a unit of its type. */
    bool fits = member->n_bits && (bit % unit + member->n_bits <= 8 * member->type->size_bytes ||
                                   item->align_bytes < type_members_alignment(member->type));
    return fits ? bit : round_up(bit, unit);
}

static uint64_t hot_span(const GArray *items)
{
    uint64_t start = UINT64_MAX;
    uint64_t end = 0;
    FOR_EACH_ITEM (const struct item, item, items) {
        if (item->of->is_hot) {
            start = MIN(start, item->first_bit / 8);
            end = MAX(end, round_up(item->first_bit + bits_of(item), 8) / 8);
        }
    }
    return end - MIN(start, end);
}

/* Into the gap before the item at `place`, a later one that fits without padding. */
static void fill_gap(GArray *items, guint place, uint64_t bit)
{
    uint64_t end = first_place(&g_array_index(items, struct item, place), bit);
    for (guint i = place + 1; end > bit && i < items->len; i++) {
        struct item item = g_array_index(items, struct item, i);
        if (item.rank != RANK_LAST && bits_of(&item) &&
            first_place(&item, bit) + bits_of(&item) <= end) {
            g_array_insert_val(g_array_remove_index(items, i), place, item);
            return;
        }
    }
}

static struct plan lay_out(GArray *items, uint64_t align_bytes, bool fills_gaps)
{
    uint64_t bit = 0;
    for (guint i = 0; i < items->len; i++) {
        struct item *item = &g_array_index(items, struct item, i);
        const struct type_member *member = &item->of->member;
        uint64_t n_bits = member->is_base ? 8 * type_members_size_as_base(member->type) : 0;
        if (fills_gaps && item->rank != RANK_FIXED && item->rank != RANK_LAST)
            fill_gap(items, i, bit);
        item = &g_array_index(items, struct item, i);
        if (item->rank != RANK_FIXED)
            item->first_bit = first_place(item, bit);
        bit = MAX(bit, item->first_bit +
                           (member->is_base && member->type->size_bytes ? n_bits : bits_of(item)));
    }
    return (struct plan){ items, round_up(round_up(bit, 8) / 8, align_bytes), hot_span(items) };
}

/* The hot ones go from wide to narrow and the cold ones back again, so the narrow ones of both
 * share their padding. */
static int compare_items(const void *first, const void *second, void *ignores_heat)
{
    const struct item *a = first;
    const struct item *b = second;
    enum rank ranks[] = { a->rank, b->rank };
    for (size_t i = 0; ignores_heat && i < G_N_ELEMENTS(ranks); i++)
        ranks[i] = ranks[i] == RANK_COLD ? RANK_HOT : ranks[i];
    if (ranks[0] != ranks[1] || ranks[0] == RANK_FIXED || ranks[0] == RANK_LAST)
        return COMPARE(ranks[0], ranks[1]) ?: COMPARE(a->first_bit, b->first_bit);
    int order = COMPARE(b->of->member.n_bits ? 0 : b->align_bytes,
                        a->of->member.n_bits ? 0 : a->align_bytes);
    return ranks[0] == RANK_COLD ? -order : order;
}

static void mark_hot(GArray *members)
{
    uint64_t most_accesses = 0;
    uint64_t most_misses = 0;
    FOR_EACH_ITEM (const struct ordered_member, each, members) {
        most_accesses = MAX(most_accesses, each->n_accesses);
        most_misses = MAX(most_misses, each->n_misses);
    }
    FOR_EACH_ITEM (struct ordered_member, each, members)
        each->is_hot = each->n_accesses > most_accesses / HOT_ACCESSES_PART ||
                       (each->n_misses > most_misses / HOT_MISSES_PART &&
                        each->n_misses > most_accesses / HOT_ACCESSES_PART / HOT_ACCESSES_PART);
}

static GArray *items_of(const struct data_type *type, GArray *members)
{
    GArray *items = g_array_new(FALSE, FALSE, sizeof(struct item));
    uint64_t most_bytes = type_members_alignment(type);
    struct type_member array;
    bool ends_open = field_path_last_array(type, &array);
    bool has_hot = false;
    FOR_EACH_ITEM (const struct ordered_member, each, members)
        has_hot |= each->is_hot;
    FOR_EACH_ITEM (struct ordered_member, each, members) {
        const struct type_member *member = &each->member;
        struct item item = { each, each->is_hot || !has_hot ? RANK_HOT : RANK_COLD,
                             MIN(MAX(member->align_bytes, type_members_alignment(member->type)),
                                 most_bytes),
                             member->n_bits ? member->first_bit : 8 * member->offset };
        while (!member->n_bits && member->offset % item.align_bytes)
            item.align_bytes /= 2;
        if ((member->is_virtual_base && member->offset) ||
            (ends_open && items->len + 1 == members->len))
            item.rank = RANK_LAST;
        else if (member->is_base || (member->is_artificial && !member->offset))
            item.rank = RANK_FIXED;
        g_array_append_val(items, item);
    }
    return items;
}

/* On average, for objects that start anywhere in a line: by a quarter of one or more. */
static bool needs_fewer_lines(uint64_t span_bytes, uint64_t old_span_bytes, uint64_t line_bytes)
{
    return span_bytes + MAX(line_bytes / 4, BLOCK_ALIGN_BYTES) <= old_span_bytes;
}

static uint64_t size_of_part(const GArray *items, bool is_hot)
{
    g_autoptr(GArray) part = g_array_new(FALSE, FALSE, sizeof(struct item));
    uint64_t align_bytes = 1;
    FOR_EACH_ITEM (const struct item, item, items) {
        if ((item->of->is_hot || item->rank == RANK_FIXED || item->rank == RANK_LAST) != is_hot)
            continue;
        g_array_append_vals(part, item, 1);
        align_bytes = MAX(align_bytes, item->align_bytes);
    }
    g_array_sort_with_data(part, compare_items, part);
    return lay_out(part, align_bytes, true).size_bytes;
}

struct field_order field_order_propose(const struct data_type *type, GArray *members,
                                       uint64_t line_bytes)
{
    mark_hot(members);
    g_autoptr(GArray) declared = items_of(type, members);
    struct plan best = { declared, type->size_bytes, hot_span(declared) };
    struct field_order order = { .hot_span_bytes = best.hot_span_bytes,
                                 .hot_part_bytes = size_of_part(declared, true),
                                 .cold_part_bytes = size_of_part(declared, false) };
    g_autoptr(GPtrArray) tried = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (int way = 0; way < 4; way++) {
        GArray *items = g_array_copy(declared);
        g_ptr_array_add(tried, items);
        g_array_sort_with_data(items, compare_items, way & 2 ? items : NULL);
        struct plan plan = lay_out(items, type_members_alignment(type), way & 1);
        if (plan.size_bytes < best.size_bytes ||
            (plan.size_bytes == best.size_bytes &&
             needs_fewer_lines(plan.hot_span_bytes, best.hot_span_bytes, line_bytes)))
            best = plan;
    }
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(struct ordered_member));
    FOR_EACH_ITEM (const struct item, item, best.items) {
        item->of->new_offset = item->first_bit / 8;
        item->of->new_bytes = round_up(item->first_bit % 8 + bits_of(item), 8) / 8;
        g_array_append_vals(sorted, item->of, 1);
    }
    g_array_append_vals(g_array_set_size(members, 0), sorted->data, sorted->len);
    order.size_bytes = best.size_bytes;
    order.new_hot_span_bytes = best.hot_span_bytes;
    order.has_changed = best.items != declared;
    return order;
}
