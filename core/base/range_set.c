#include "core/base/range_set.h"

#include "core/base/array.h"

size_t range_set_seek(const struct range_set *set, uintptr_t address)
{
    size_t low = 0;
    for (size_t high = set->n_items; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (set->items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void insert_at(struct range_set *set, size_t index, struct range range)
{
    set->items =
        array_reserve("ranges", set->items, sizeof range, &set->capacity, set->n_items + 1);
    __builtin_memmove(&set->items[index + 1], &set->items[index],
                      (set->n_items++ - index) * sizeof range);
    set->items[index] = range;
}

static void erase_at(struct range_set *set, size_t index)
{
    __builtin_memmove(&set->items[index], &set->items[index + 1],
                      (--set->n_items - index) * sizeof *set->items);
}

void range_set_remove(struct range_set *set, uintptr_t start, uintptr_t end,
                      void (*removed)(struct range part, int n_gone))
{
    for (size_t i = range_set_seek(set, start);
         start < end && i < set->n_items && set->items[i].start < end;) {
        struct range old = set->items[i];
        bool keeps_head = old.start < start;
        bool keeps_tail = old.end > end;
        if (keeps_head)
            set->items[i++].end = start;
        else
            erase_at(set, i);
        if (keeps_tail)
            insert_at(set, i, (struct range){ end, old.end, old.value });
        if (removed)
            removed((struct range){ keeps_head ? start : old.start, keeps_tail ? end : old.end,
                                    old.value },
                    1 - keeps_head - keeps_tail);
    }
}

static void join_with_next(struct range_set *set, size_t index, uintptr_t gap)
{
    struct range *range = &set->items[index];
    if (index + 1 < set->n_items && range[1].value == range->value &&
        range[1].start - range->end <= gap) {
        range->end = range[1].end;
        erase_at(set, index + 1);
    }
}

void range_set_add(struct range_set *set, struct range range, uintptr_t gap)
{
    if (range.start >= range.end)
        return;
    range_set_remove(set, range.start, range.end, NULL);
    size_t index = range_set_seek(set, range.start);
    insert_at(set, index, range);
    join_with_next(set, index, gap);
    if (index)
        join_with_next(set, index - 1, gap);
}
