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

static bool is_same_line(const struct source_frame *a, const struct source_frame *b)
{
    return a->line == b->line && g_strcmp0(a->file, b->file) == 0;
}

/* Each inlined copy of a function, and each instance of a template, has its own identity for it. */
static bool is_same_variable(const struct blocker *a, const struct blocker *b)
{
    return a->name == b->name && (a->identity == b->identity || (is_same_line(&a->from, &b->from) &&
                                                                 is_same_line(&a->to, &b->to)));
}

void blockers_add(GArray *blockers, const struct dep_sources *sources, const struct loop_fact *fact,
                  const struct dep_name *name, const struct source_spot *home)
{
    struct blocker added = {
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
    added.from_line = added.from_line ?: home->frame.line;
    added.to_line = added.to_line ?: home->frame.line;
    added.from = added.from.line ? added.from : home->frame;
    added.to = added.to.line ? added.to : home->frame;
    FOR_EACH_ITEM (struct blocker, known, blockers) {
        if (!is_same_variable(known, &added))
            continue;
        struct blocker other = *known;
        if (compare_blockers(&added, known) < 0) {
            *known = added;
            added = other;
        }
        if (added.kind == known->kind && added.op != known->op)
            known->op = REDUCE_NONE;
        if (added.kind == known->kind && added.distance)
            known->distance = MIN(known->distance ?: added.distance, added.distance);
        return;
    }
    g_array_append_val(blockers, added);
}

void blockers_sort(GArray *blockers)
{
    g_array_sort(blockers, compare_blockers);
}
