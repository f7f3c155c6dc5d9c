/* Orders the rows of a table, with every tie broken. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* A row in a ranking: by descending keys, then by ascending name if set, then by index. */
struct rank {
    int64_t key;
    int64_t second_key;
    const char *name;
    uint32_t index;
};

GArray *ranking_new(void);
void ranking_add(GArray *ranking, struct rank rank);
void ranking_sort(GArray *ranking);

static inline uint32_t ranking_index(const GArray *ranking, guint place)
{
    return g_array_index(ranking, struct rank, place).index;
}
