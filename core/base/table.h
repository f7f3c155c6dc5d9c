/* A chained hash table. Its items begin with a `struct table_link` and belong to the caller,
 * who also compares keys: a look-up is then a loop that the compiler can see through. */
#pragma once

#include "core/base/platform.h"

struct table_link {
    struct table_link *next;
};

struct table {
    struct table_link **buckets;
    size_t mask;
    size_t n_items;
    size_t (*hash_of)(const void *item);
};

void table_init(struct table *table, size_t (*hash_of)(const void *item));
void table_clear(struct table *table);

void table_add(struct table *table, void *item);
/* The item must be in the table, with the key that it was added under. */
void table_remove(struct table *table, void *item);

/* Declares `item` and runs over the candidates for `hash`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration takes none. */
#define TABLE_FOR_MATCHES(type, item, table, hash)                            \
    for (type *item = (type *)(table)->buckets[(hash) & (table)->mask]; item; \
         item = (type *)item->link.next)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline size_t hash_pair(uint64_t first, uint64_t second)
{
    uint64_t mixed = first * 0x9e3779b97f4a7c15U + second * 0xd6e8feb86659fd93U;
    return (size_t)(mixed ^ (mixed >> 32));
}

static inline size_t hash_bytes(const void *bytes, size_t size_bytes)
{
    size_t hash = size_bytes;
    for (size_t i = 0; i < size_bytes; i++)
        hash = hash * 131 + ((const uint8_t *)bytes)[i];
    return hash_pair(hash, 0);
}
