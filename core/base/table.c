#include "core/base/table.h"

enum {
    FIRST_BUCKETS = 64,
    FETCHED_AHEAD = 16,
    /* Up to here a table grows even when memory is short. */
    SURE_BUCKETS = 1 << 15,
};

static struct table_link **new_buckets(size_t n_buckets)
{
    return platform_alloc("table.buckets", n_buckets * sizeof(struct table_link *));
}

void table_init(struct table *table, size_t (*hash_of)(const void *item))
{
    *table = (struct table){ new_buckets(FIRST_BUCKETS), FIRST_BUCKETS - 1, 0, hash_of };
}

void table_clear(struct table *table)
{
    platform_free(table->buckets);
    table->buckets = NULL;
}

static struct table_link **bucket_of(const struct table *table, const void *item)
{
    return &table->buckets[table->hash_of(item) & table->mask];
}

static void link_item(struct table *table, struct table_link *item)
{
    struct table_link **bucket = bucket_of(table, item);
    item->next = *bucket;
    *bucket = item;
}

static void grow(struct table *table)
{
    struct table_link **old = table->buckets;
    size_t n_old = table->mask + 1;
    table->buckets = new_buckets(2 * n_old);
    table->mask = 2 * n_old - 1;
    for (size_t i = 0; i < n_old; i++) {
        /* The items lie all over memory. First a chain's head is fetched, and then what follows. */
        if (i + 2 * FETCHED_AHEAD < n_old) {
            __builtin_prefetch(old[i + 2 * FETCHED_AHEAD]);
            __builtin_prefetch(old[i + FETCHED_AHEAD] ? old[i + FETCHED_AHEAD]->next : NULL);
        }
        for (struct table_link *item = old[i], *next = NULL; item; item = next) {
            next = item->next;
            link_item(table, item);
        }
    }
    platform_free(old);
}

/* Without room the chains get longer, and it asks again for each link that they gain. */
static bool may_grow(const struct table *table)
{
    size_t n_buckets = 2 * (table->mask + 1);
    return n_buckets <= SURE_BUCKETS ||
           ((table->n_items & table->mask) == 0 &&
            platform_has_room(n_buckets * sizeof(struct table_link *)));
}

void table_add(struct table *table, void *item)
{
    if (RARELY_TRUE(table->n_items > table->mask) && may_grow(table))
        grow(table);
    table->n_items++;
    link_item(table, item);
}

void table_remove(struct table *table, void *item)
{
    struct table_link **place = bucket_of(table, item);
    while (*place != item) {
        INVARIANT(*place);
        place = &(*place)->next;
    }
    *place = (*place)->next;
    table->n_items--;
}
