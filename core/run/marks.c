#include "core/run/marks.h"

#include "core/base/pool.h"
#include "core/base/table.h"
#include "core/calls/running.h"
#include "core/record/tally.h"
#include "core/run/recorder.h"

struct mark {
    struct table_link link;
    char *name;
    uint32_t n_uses;
    bool is_for_children;
};

static struct {
    struct pool all;
    struct table by_name;
    bool makes_for_children;
    uint32_t n_inherited;
} marks = { .all = { "marks", sizeof(struct mark) } };

static size_t name_hash(const char *name)
{
    return hash_bytes(name, VG_(strlen)(name));
}

static size_t mark_hash(const void *item)
{
    return name_hash(((const struct mark *)item)->name);
}

static struct mark *find(const char *name)
{
    TABLE_FOR_MATCHES (struct mark, mark, &marks.by_name, name_hash(name))
        if (VG_(strcmp)(mark->name, name) == 0)
            return mark;
    return NULL;
}

static bool is_reserved(const char *name)
{
    return !VG_(strcmp)(name, "start") || !VG_(strcmp)(name, "now") || !VG_(strcmp)(name, "peak");
}

static bool confuses_ranges(const char *name, size_t at)
{
    return name[at] == '=' || (name[at] == '.' && (!at || !name[at + 1] || name[at + 1] == '.'));
}

const char *marks_check_name(const char *name)
{
    if (!*name || VG_(strlen)(name) > MAX_MARK_BYTES)
        return "a mark's name has 1 to 200 bytes";
    if (is_reserved(name))
        return "start, now and peak are taken";
    for (size_t i = 0; name[i]; i++)
        if (confuses_ranges(name, i))
            return "a mark's name has no '=', no '..', and no '.' at either end";
    return NULL;
}

const char *marks_add(const char *name, int *save_error)
{
    *save_error = 0;
    if (marks.all.n_items == MAX_MARKS) {
        tally_add(TALLY_DROPPED_MARKS);
        return NULL;
    }
    if (!marks.by_name.buckets)
        table_init(&marks.by_name, mark_hash);

    char unique[MAX_MARK_BYTES + 16];
    char *end = unique + VG_(snprintf)(unique, MAX_MARK_BYTES + 1, "%s", name);
    for (size_t i = 0; unique[i]; i++)
        if (confuses_ranges(unique, i))
            unique[i] = '_';
    if (!*unique || is_reserved(unique))
        end += VG_(sprintf)(end, "_");
    struct mark *first = find(unique);
    while (first && find(unique))
        VG_(sprintf)(end, "#%u", ++first->n_uses);

    struct mark *mark = pool_add(&marks.all);
    mark->name = VG_(strdup)("marks.name", unique);
    mark->n_uses = 1;
    mark->is_for_children = marks.makes_for_children;
    table_add(&marks.by_name, mark);
    *save_error = recorder_seal_mark(mark->name);
    return mark->name;
}

void marks_begin_call(const struct stack *stack, const struct frame *frame, Addr ip)
{
    const uint64_t fields[] = { CALL_BOUND_START, frame->cell->node, frame->cell->lane,
                                running_clock_of(stack) - frame->entry_clock,
                                frame == stack->top ? code_map_find(ip).offset : 0 };
    recorder_seal_call(fields, N_ITEMS(fields));
}

void marks_end_call(void)
{
    recorder_seal_call(&(uint64_t){ CALL_BOUND_END }, 1);
}

uint32_t marks_count(void)
{
    return marks.all.n_items;
}

const char *marks_name(uint32_t number)
{
    return ((const struct mark *)pool_at(&marks.all, number))->name;
}

void marks_make_for_children(bool is_on)
{
    marks.makes_for_children = is_on;
}

bool marks_has_own(void)
{
    return marks.all.n_items > marks.n_inherited;
}

void marks_leave_parent(void)
{
    struct pool parents = marks.all;
    marks.all = (struct pool){ "marks", sizeof(struct mark) };
    table_clear(&marks.by_name);
    for (uint32_t i = 0; i < parents.n_items; i++) {
        const struct mark *old = pool_at(&parents, i);
        if (!old->is_for_children) {
            platform_free(old->name);
            continue;
        }
        if (!marks.by_name.buckets)
            table_init(&marks.by_name, mark_hash);
        struct mark *mark = pool_add(&marks.all);
        *mark = (struct mark){ .name = old->name, .n_uses = 1, .is_for_children = true };
        table_add(&marks.by_name, mark);
    }
    pool_clear(&parents);
    marks.n_inherited = marks.all.n_items;
}

void marks_seal_inherited(void)
{
    uint32_t first =
        marks.n_inherited > MAX_INHERITED_MARKS ? marks.n_inherited - MAX_INHERITED_MARKS : 0;
    for (uint32_t number = first; number < marks.n_inherited; number++)
        recorder_seal_mark(marks_name(number));
}
