/* Numbers the distinct pairs of 32-bit numbers that it is shown, from 0, in order of appearance. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

G_STATIC_ASSERT(sizeof(void *) == sizeof(uint64_t));

static inline guint pair_map_hash(const void *key)
{
    return (guint)((uint64_t)GPOINTER_TO_SIZE(key) * 0x9e3779b97f4a7c15U >> 32);
}

static inline GHashTable *pair_map_new(void)
{
    return g_hash_table_new(pair_map_hash, NULL);
}

/* A new pair's number is how many came before it. */
static inline uint32_t pair_map_number(GHashTable *map, uint32_t first, uint32_t second)
{
    void *key = GSIZE_TO_POINTER((uint64_t)first << 32 | second);
    uint32_t successor = GPOINTER_TO_UINT(g_hash_table_lookup(map, key));
    if (!successor) {
        successor = g_hash_table_size(map) + 1;
        g_hash_table_insert(map, key, GUINT_TO_POINTER(successor));
    }
    return successor - 1;
}
