#include "shell/query/occurrences.h"

#include "shell/base/pair_map.h"

struct matcher {
    GArray *all;
    /* For each, the enclosing one of the same event and thread. Such links are a place plus 1. */
    GArray *outer;
    GHashTable *kinds;
    /* For each event and thread, the innermost that is open. */
    GArray *open;
};

bool occurrences_selects(const struct selection *selection, const struct event_point *point)
{
    return (!selection->has_event || selection->has_event[point->event]) &&
           (selection->thread == ALL_THREADS || point->thread == ALL_THREADS ||
            point->thread == selection->thread);
}

static struct occurrence *close_innermost(struct matcher *matcher, guint kind, uint64_t clock)
{
    guint *link = &g_array_index(matcher->open, guint, kind);
    if (!*link)
        return NULL;
    struct occurrence *closed = &g_array_index(matcher->all, struct occurrence, *link - 1);
    *link = g_array_index(matcher->outer, guint, *link - 1);
    closed->end_clock = MAX(clock, closed->start_clock);
    return closed;
}

static void close_all(struct matcher *matcher, uint64_t clock)
{
    for (guint kind = 0; kind < matcher->open->len; kind++)
        while (close_innermost(matcher, kind, clock))
            continue;
}

static void add_point(struct matcher *matcher, const struct event_point *point)
{
    guint kind = pair_map_number(matcher->kinds, point->event, point->thread);
    g_array_set_size(matcher->open, g_hash_table_size(matcher->kinds));
    if (!point->is_end) {
        struct occurrence begun = { point->event, point->thread, point->clock, .is_cut = true };
        g_array_append_val(matcher->all, begun);
        g_array_append_val(matcher->outer, g_array_index(matcher->open, guint, kind));
        g_array_index(matcher->open, guint, kind) = matcher->all->len;
        return;
    }
    struct occurrence *closed = close_innermost(matcher, kind, point->clock);
    if (closed) {
        closed->is_cut = false;
        closed->n_instructions = point->n_instructions;
    }
}

static GArray *clip(const GArray *all, uint64_t start, uint64_t end)
{
    GArray *inside = g_array_new(FALSE, FALSE, sizeof(struct occurrence));
    for (guint i = 0; i < all->len; i++) {
        struct occurrence each = g_array_index(all, struct occurrence, i);
        if (each.start_clock < start)
            each = (struct occurrence){ each.event, each.thread, start, each.end_clock, true };
        if (each.start_clock <= end && each.end_clock >= start + each.is_cut)
            g_array_append_val(inside, each);
    }
    return inside;
}

GArray *occurrences_list(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct occurrence));
    g_autoptr(GArray) outer = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GHashTable) kinds = pair_map_new();
    g_autoptr(GArray) open = g_array_new(FALSE, TRUE, sizeof(guint));
    struct matcher matcher = { all, outer, kinds, open };
    guint next = 0;
    for (guint index = 1; index <= selection->to; index++) {
        const struct moment *moment = profile_moment(profile, index);
        for (; next < moment->n_rows[ROWS_EVENT_POINTS]; next++)
            if (occurrences_selects(selection, profile_event_point(profile, next)))
                add_point(&matcher, profile_event_point(profile, next));
        /* A segment keeps its first points, so nothing is known from the last of those on. */
        if (next &&
            moment->tallies[TALLY_DROPPED_POINTS] != moment[-1].tallies[TALLY_DROPPED_POINTS])
            close_all(&matcher, profile_event_point(profile, next - 1)->clock);
    }
    uint64_t end = profile_moment(profile, selection->to)->clock;
    close_all(&matcher, end);
    return clip(all, profile_moment(profile, selection->from)->clock, end);
}
