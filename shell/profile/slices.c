#include "shell/profile/slices.h"

#include "shell/base/arrays.h"

static const struct moment *recorded_moment(const struct profile *profile, guint number)
{
    return &g_array_index(profile_recorded_time(profile).moments, struct moment, number);
}

static guint recorded_now(const struct profile *profile)
{
    return profile_recorded_time(profile).moments->len - 1;
}

/* An update's slices replace those that they overlap, so the latest that ends at a time holds. */
static bool append_recorded(const struct profile *profile, guint segment, GArray *slices)
{
    const GArray *rows = profile_recorded_time(profile).rows[ROWS_SLICES];
    const struct moment *from = recorded_moment(profile, segment);
    const struct moment *to = recorded_moment(profile, segment + 1);
    guint first = slices->len;
    for (uint64_t end = to->clock; end > from->clock;) {
        const struct slice *found = NULL;
        for (guint i = to->n_rows[ROWS_SLICES]; !found && i-- > from->n_rows[ROWS_SLICES];)
            if (g_array_index(rows, struct slice, i).head.clock == end)
                found = &g_array_index(rows, struct slice, i);
        if (!found || found->head.from_clock >= end || found->head.from_clock < from->clock ||
            slices->len - first == MAX_SEGMENT_SLICES) {
            g_array_set_size(slices, first);
            return false;
        }
        g_array_insert_vals(slices, first, found, 1);
        end = found->head.from_clock;
    }
    return true;
}

struct slice slices_whole_segment(const struct profile *profile, guint segment)
{
    const struct moment *from = recorded_moment(profile, segment);
    const struct moment *to = recorded_moment(profile, segment + 1);
    return (struct slice){ { from->clock, to->clock, .began_us = from->elapsed_us,
                             .ended_us = to->elapsed_us } };
}

bool slices_append(const struct profile *profile, guint segment, GArray *slices)
{
    struct slice whole = slices_whole_segment(profile, segment);
    if (slice_length(&whole) && append_recorded(profile, segment, slices))
        return true;
    if (slice_length(&whole))
        g_array_append_val(slices, whole);
    return false;
}

GArray *slices_list(const struct profile *profile)
{
    GArray *slices = g_array_new(FALSE, FALSE, sizeof(struct slice));
    for (guint segment = 0; segment < recorded_now(profile); segment++)
        slices_append(profile, segment, slices);
    return slices;
}

static uint64_t distance(uint64_t one, uint64_t other)
{
    return MAX(one, other) - MIN(one, other);
}

uint64_t slices_nearest_bound(const struct profile *profile, double share)
{
    uint64_t total = recorded_moment(profile, recorded_now(profile))->clock;
    uint64_t wanted = share < 1 ? (uint64_t)((double)total * share) : total;
    g_autoptr(GArray) slices = slices_list(profile);
    uint64_t nearest = 0;
    FOR_EACH_ITEM (const struct slice, slice, slices)
        if (distance(slice->head.clock, wanted) < distance(nearest, wanted))
            nearest = slice->head.clock;
    return nearest;
}

uint64_t slices_bound_of_last(const struct profile *profile, uint64_t duration_us)
{
    const struct moment *now = recorded_moment(profile, recorded_now(profile));
    uint64_t start_us = now->elapsed_us - MIN(duration_us, now->elapsed_us);
    g_autoptr(GArray) slices = slices_list(profile);
    FOR_EACH_ITEM (const struct slice, slice, slices)
        if (slice->head.began_us / 2 + slice->head.ended_us / 2 >= start_us)
            return slice->head.from_clock;
    return now->clock;
}
