#include "shell/query/lasting_ids.h"

#include "shell/base/arrays.h"
#include "shell/profile/names.h"

/* So that all have as many digits. */
enum {
    N_IDS = 9 * FIRST_LASTING_ID
};

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

static uint64_t *hash_nodes(const struct profile *profile)
{
    g_autofree uint64_t *objects = g_new(uint64_t, profile->objects->len + 1);
    for (guint i = 0; i < profile->objects->len; i++)
        objects[i] = g_str_hash(names_file_part(profile_object(profile, i)->path));
    uint64_t *hashes = g_new0(uint64_t, profile->nodes->len + 1);
    for (guint i = 1; i < profile->nodes->len; i++) {
        const struct node *node = profile_node(profile, i);
        const struct code *site = profile_call_site(profile, node->site);
        const struct code *callee = &profile_function(profile, node->function)->entry;
        uint64_t hash = mix(hashes[node->parent] + 1, MIN(node->function, N_PSEUDO_FUNCTIONS));
        hash = mix(mix(hash, objects[site->object]), site->offset);
        hashes[i] = mix(mix(hash, objects[callee->object]), callee->offset);
    }
    return hashes;
}

uint32_t *lasting_ids_new(const struct profile *profile)
{
    g_autofree uint64_t *hashes = hash_nodes(profile);
    g_autofree bool *is_site = g_new0(bool, profile->nodes->len + 1);
    FOR_EACH_ITEM (const struct heap_site, site, profile->heap_sites)
        is_site[site->node] = true;
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    uint32_t *ids = g_new(uint32_t, profile->nodes->len + 1);
    for (guint i = 0; i < profile->nodes->len; i++) {
        do
            ids[i] = FIRST_LASTING_ID + (uint32_t)(hashes[i]++ % N_IDS);
        while (is_site[i] && !g_hash_table_add(taken, GUINT_TO_POINTER(ids[i])));
    }
    return ids;
}
