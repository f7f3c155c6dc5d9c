#include "shell/request/blockers.h"

GArray *blockers_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct blocker));
}

static struct source_frame frame_of_access(const struct dep_sources *sources,
                                           const struct code *access, const struct code *own)
{
    struct source_spot spot = dep_sources_own_spot(sources, access);
    return spot.is_own ? spot.frame : dep_sources_own_spot(sources, own).frame;
}

static int compare_blockers(const void *first, const void *second)
{
    const struct blocker *a = first;
    const struct blocker *b = second;
    return COMPARE(a->kind != DEP_RAW, b->kind != DEP_RAW)
               ?: COMPARE(a->is_described, b->is_described) ?: COMPARE(b->count, a->count)
               ?: g_strcmp0(a->name, b->name)
               ?: COMPARE(a->from.line, b->from.line) ?: COMPARE(a->to.line, b->to.line);
}

void blockers_add(GArray *blockers, const struct dep_sources *sources, const struct loop_fact *fact,
                  const struct dep_name *name, const struct source_spot *home)
{
    struct blocker new = {
        name->text,
        name->identity,
        !name->root,
        fact->kind,
        dep_sources_spot(sources, &fact->own_from, home->inlining).frame.line,
        dep_sources_spot(sources, &fact->own_to, home->inlining).frame.line,
        frame_of_access(sources, &fact->from, &fact->own_from),
        frame_of_access(sources, &fact->to, &fact->own_to),
        fact->distance,
        fact->count,
        fact->op,
    };
    /* clang gives no line to code that it has made of several. */
    new.from_line = new.from_line ?: home->frame.line;
    new.to_line = new.to_line ?: home->frame.line;
    new.from = new.from.line ? new.from : home->frame;
    new.to = new.to.line ? new.to : home->frame;
    FOR_EACH_ITEM (struct blocker, known, blockers) {
        if (known->name != new.name || known->identity != new.identity)
            continue;
        struct blocker other = *known;
        if (compare_blockers(&new, known) < 0) {
            *known = new;
            new = other;
        }
        if (new.kind == known->kind &&new.op != known->op)
            known->op = REDUCE_NONE;
        if (new.kind == known->kind &&new.distance)
            known->distance = MIN(known->distance ?: new.distance, new.distance);
        return;
    }
    g_array_append_val(blockers, new);
}

void blockers_sort(GArray *blockers)
{
    g_array_sort(blockers, compare_blockers);
}
