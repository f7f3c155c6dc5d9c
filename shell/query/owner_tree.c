#include "shell/query/owner_tree.h"

#include "shell/base/arrays.h"
#include "shell/base/pair_map.h"
#include "shell/profile/field_paths.h"
#include "shell/profile/type_names.h"
#include "shell/query/site_types.h"

#include <inttypes.h>
#include <string.h>

#define UNTOLD "…"

enum {
    MAX_WAY_BYTES = 80
};

/* One scan, while it is added. */
struct side {
    struct owner_tree *tree;
    const struct profile *profile;
    const struct owner_scan *scan;
    bool is_earlier;
    /* By root; NULL until it is needed. */
    const struct root_name **names;
    /* What stands above a group and that one's node, to the step that leads to it. */
    GHashTable *steps;
};

static void owner_free(void *item)
{
    g_ptr_array_unref(((struct owner *)item)->children);
    g_free(item);
}

/* Takes the key. */
static struct owner *owner_for(struct owner_tree *tree, char *key, struct owner wanted)
{
    struct owner *owner = g_hash_table_lookup(tree->by_key, key);
    if (owner) {
        g_free(key);
        return owner;
    }
    wanted.children = g_ptr_array_new();
    owner = g_memdup2(&wanted, sizeof wanted);
    g_hash_table_insert(tree->by_key, key, owner);
    g_ptr_array_add(owner->parent ? owner->parent->children : tree->roots, owner);
    return owner;
}

static const struct scanned_root *root_at(const struct side *side, uint64_t number)
{
    return &g_array_index(side->scan->roots, struct scanned_root, number);
}

static const struct root_name *name_at(const struct side *side, uint64_t number)
{
    if (!side->names[number]) {
        struct root_name name = root_name_of(side->profile, side->scan, root_at(side, number));
        g_ptr_array_add(side->tree->names, g_memdup2(&name, sizeof name));
        side->names[number] = side->tree->names->pdata[side->tree->names->len - 1];
    }
    return side->names[number];
}

static char *key_of(const struct root_name *name)
{
    return g_strdup_printf("%s %d %s %u %u %" PRIu64, name->name, name->kind,
                           name->function ? name->function : "", name->thread, name->object,
                           name->address);
}

static struct owner *single_owner(const struct side *side, const struct root_name *name)
{
    return owner_for(side->tree, key_of(name), (struct owner){ .root = *name });
}

static struct owner *root_owner(const struct side *side, uint32_t number)
{
    const struct scanned_root *root = root_at(side, number);
    if (root->kind != ROOT_SHARED)
        return single_owner(side, name_at(side, number));
    const struct root_name *pair[] = { name_at(side, root->number), name_at(side, root->address) };
    g_autofree char *first = key_of(pair[0]);
    g_autofree char *second = key_of(pair[1]);
    int order = strcmp(first, second);
    /* The words of one variable; or a variable, and the compiler's copy of it. */
    bool is_one_frame = pair[0]->kind == OWNER_STACK && pair[0]->function == pair[1]->function &&
                        pair[0]->thread == pair[1]->thread;
    if (!order || (is_one_frame && pair[0]->is_variable != pair[1]->is_variable))
        return single_owner(side, pair[!pair[0]->is_variable]);
    const struct root_name *a = pair[order > 0];
    const struct root_name *b = pair[order < 0];
    g_autofree char *name = g_strconcat(a->name, " and ", b->name, NULL);
    return owner_for(
        side->tree, g_strjoin("&", order < 0 ? first : second, order < 0 ? second : first, NULL),
        (struct owner){ .root = { OWNER_SHARED, g_intern_string(name) }, .sharers = { a, b } });
}

/* What follows the name of a variable or a type. */
static void append_fields(GString *step, const struct data_type *type, uint64_t first,
                          uint64_t last)
{
    if (!type) {
        if (first == last)
            g_string_append_printf(step, "+%" PRIu64, first);
        else
            g_string_append(step, "[]");
        return;
    }
    const char *text = field_path_of_pointer(type, first).text;
    const char *other = field_path_of_pointer(type, last).text;
    if (text == other || !*text || !*other)
        g_string_append(step, *text ? text : other);
    else
        g_string_append_printf(step, ".{%s,%s}", text + (*text == '.'), other + (*other == '.'));
}

static const char *step_to(const struct side *side, const struct scanned_group *group)
{
    g_autoptr(GString) step = g_string_new("");
    const struct scanned_root *root = root_at(side, group->root);
    if (!group->holder) {
        const struct root_name *name =
            root->kind == ROOT_SHARED ? NULL : name_at(side, group->root);
        if (name && name->is_variable && (name->type || name->offset + group->last_offset))
            append_fields(step, name->type, name->offset + group->first_offset,
                          name->offset + group->last_offset);
        return g_intern_string(step->str);
    }
    struct site_typing typing = site_typing_of(side->profile, group->holder);
    uint64_t start = typing.start_bytes;
    bool is_in_tail = typing.type && typing.shape == BLOCK_WITH_TAIL &&
                      group->last_offset - start >= typing.type->size_bytes;
    const struct data_type *type = group->first_offset < start || is_in_tail ? NULL : typing.type;
    start = type ? start : 0;
    if (type && type->kind == TYPE_SCALAR)
        return g_intern_string("[]?");
    append_fields(step, type, group->first_offset - start, group->last_offset - start);
    if (type && (typing.shape == BLOCK_ARRAY || typing.shape == BLOCK_TABLE))
        g_string_prepend(step, "[]");
    else if (*step->str == '.' && type_names_is_library(data_type_name(type)))
        g_string_erase(step, 0, 1);
    else if (*step->str == '.')
        g_string_prepend(step, data_type_name(type));
    else if (*step->str == '+')
        g_string_prepend(step, "block");
    return g_intern_string(step->str);
}

static void prepend_step(GString *path, const char *step)
{
    if (*step && path->len && !strchr(".[+", *path->str))
        g_string_prepend(path, " → ");
    g_string_prepend(path, step);
}

static void *key_of_place(const struct scanned_group *group, uint32_t node)
{
    uint64_t above = group->parent ? group->parent : ~group->root;
    return GSIZE_TO_POINTER(above << 32 | node);
}

/* Blocks that several ways lead to lie beside those that point to them. */
static const char *way_to(const struct side *side, const struct scanned_group *group)
{
    g_autoptr(GString) way = g_string_new(step_to(side, group));
    const char *before = g_hash_table_lookup(side->steps, key_of_place(group, group->holder));
    if (!group->is_direct && group->holder && before && strlen(before) < MAX_WAY_BYTES)
        prepend_step(way, before);
    else if (!group->is_direct && group->holder)
        g_string_prepend(way, way->len ? UNTOLD " " : UNTOLD);
    return g_intern_string(way->str);
}

/* What the items of one list or tree have in common, interned; or NULL. Without a type, it is their
 * size and the instruction that allocates them. */
static const char *shape_of(const struct side *side, const struct scanned_group *group,
                            const struct data_type *type)
{
    if (type || !group->blocks || group->bytes % group->blocks)
        return type && data_type_has_members(type) ? data_type_key(type) : NULL;
    uint32_t node = profile_heap_site(side->profile, group->site)->node;
    g_autofree char *shape = g_strdup_printf("%u %" PRIu64, profile_node(side->profile, node)->site,
                                             group->bytes / group->blocks);
    return g_intern_string(shape);
}

static struct owner *group_owner(const struct side *side, const struct scanned_group *group,
                                 struct owner *parent)
{
    const struct data_type *type =
        site_typing_of(side->profile, profile_heap_site(side->profile, group->site)->node).type;
    const char *shape = shape_of(side, group, type);
    struct owner *same = NULL;
    for (struct owner *above = parent; shape && above->parent; above = above->parent)
        same = above->shape == shape ? above : same;
    /* Those that lie here by many ways are one node, with the shortest that is known. */
    for (guint i = 0; shape && !same && i < parent->children->len; i++) {
        struct owner *sibling = parent->children->pdata[i];
        if (sibling->shape == shape && !(sibling->is_direct && group->is_direct))
            same = sibling;
    }
    bool is_beside = same && same->parent == parent;
    const char *step = is_beside && !group->is_direct ? same->step : way_to(side, group);
    g_hash_table_insert(side->steps,
                        key_of_place(group, profile_heap_site(side->profile, group->site)->node),
                        (void *)step);
    if (is_beside && group->is_direct) {
        same->step = step;
        same->is_direct = true;
    }
    if (same)
        return same;
    return owner_for(
        side->tree,
        g_strdup_printf("%p %s %s", (void *)parent, step, type ? data_type_key(type) : ""),
        (struct owner){ parent, .step = step, .type = type, .shape = shape,
                        .is_direct = group->is_direct });
}

static void add_to(struct holding *sum, uint64_t bytes, uint64_t blocks, bool is_negative)
{
    sum->bytes = (int64_t)((uint64_t)sum->bytes + (is_negative ? -bytes : bytes));
    sum->blocks = (int64_t)((uint64_t)sum->blocks + (is_negative ? -blocks : blocks));
}

static void add_scan(struct side side)
{
    g_autofree const struct root_name **names =
        g_new0(const struct root_name *, side.scan->roots->len + 1);
    g_autofree struct owner **owners = g_new(struct owner *, side.scan->groups->len + 1);
    g_autoptr(GHashTable) steps = pair_map_new();
    side.names = names;
    side.steps = steps;
    for (uint32_t i = 0; i < side.scan->roots->len; i++)
        if (root_at(&side, i)->kind == ROOT_VARIABLE)
            root_owner(&side, i);
    guint n_groups = 0;
    FOR_EACH_ITEM (const struct scanned_group, group, side.scan->groups) {
        struct owner *owner = owners[n_groups++] =
            group_owner(&side, group,
                        group->parent ? owners[group->parent - 1] : root_owner(&side, group->root));
        if (!owner->node || group->bytes > owner->node_bytes) {
            owner->node = profile_heap_site(side.profile, group->site)->node;
            owner->node_bytes = group->bytes;
        }
        add_to(&owner->own, group->bytes, group->blocks, side.is_earlier);
        uint64_t bytes = group->bytes + group->rest_bytes;
        uint64_t blocks = group->blocks + group->rest_blocks;
        for (; owner; owner = owner->parent) {
            add_to(&owner->retained, bytes, blocks, side.is_earlier);
            if (!side.is_earlier)
                add_to(&owner->last, bytes, blocks, false);
        }
    }
}

/* The sort is stable, and so ties stay in the order of the file. */
static int compare_owners(const void *first, const void *second)
{
    const struct owner *a = *(const struct owner *const *)first;
    const struct owner *b = *(const struct owner *const *)second;
    return a->retained.bytes != b->retained.bytes ? COMPARE(b->retained.bytes, a->retained.bytes)
                                                  : COMPARE(b->last.bytes, a->last.bytes);
}

void owner_tree_init(struct owner_tree *tree, const struct profile *profile,
                     const struct owner_scan *earlier, const struct owner_scan *scan)
{
    *tree = (struct owner_tree){ g_ptr_array_new(),
                                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, owner_free),
                                 g_ptr_array_new_with_free_func(g_free) };
    add_scan((struct side){ tree, profile, scan });
    if (earlier)
        add_scan((struct side){ tree, profile, earlier, true });
    g_ptr_array_sort(tree->roots, compare_owners);
    GHashTableIter each;
    g_hash_table_iter_init(&each, tree->by_key);
    for (void *owner = NULL; g_hash_table_iter_next(&each, NULL, &owner);)
        g_ptr_array_sort(((struct owner *)owner)->children, compare_owners);
}

void owner_tree_clear(struct owner_tree *tree)
{
    g_clear_pointer(&tree->roots, g_ptr_array_unref);
    g_clear_pointer(&tree->by_key, g_hash_table_unref);
    g_clear_pointer(&tree->names, g_ptr_array_unref);
}

char *owner_path(const struct owner *owner)
{
    GString *path = g_string_new("");
    for (; owner->parent; owner = owner->parent)
        prepend_step(path, owner->step);
    prepend_step(path, owner->root.name);
    return g_string_free(path, FALSE);
}

const struct owner *owner_bulk(const struct owner *root)
{
    const struct owner *bulk = root;
    while (bulk->children->len) {
        bool has_shrunk = root->retained.bytes < 0;
        const struct owner *next = bulk->children->pdata[has_shrunk ? bulk->children->len - 1 : 0];
        int64_t half = root->retained.bytes / 2;
        if (has_shrunk ? next->retained.bytes >= half : next->retained.bytes <= half)
            break;
        bulk = next;
    }
    return bulk;
}

void owner_scan_by_keeper(const struct owner_scan *scan,
                          void (*visit)(void *context, uint32_t site, uint64_t bytes),
                          void *context)
{
    g_autofree uint32_t *keepers = g_new(uint32_t, scan->groups->len + 1);
    guint n_groups = 0;
    FOR_EACH_ITEM (const struct scanned_group, group, scan->groups) {
        keepers[n_groups] = group->parent ? keepers[group->parent - 1] : group->site;
        visit(context, keepers[n_groups++], group->bytes + group->rest_bytes);
    }
}
