#include "shell/base/ranking.h"

GArray *ranking_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct rank));
}

void ranking_add(GArray *ranking, struct rank rank)
{
    g_array_append_val(ranking, rank);
}

static int compare_ranks(const void *first, const void *second)
{
    const struct rank *a = first;
    const struct rank *b = second;
    if (a->key != b->key)
        return a->key > b->key ? -1 : 1;
    if (a->second_key != b->second_key)
        return a->second_key > b->second_key ? -1 : 1;
    int by_name = g_strcmp0(a->name, b->name);
    return by_name ? by_name : (a->index > b->index) - (a->index < b->index);
}

void ranking_sort(GArray *ranking)
{
    g_array_sort(ranking, compare_ranks);
}
