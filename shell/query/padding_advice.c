#include "shell/query/padding_advice.h"

#include "shell/profile/names.h"
#include "shell/profile/shown_names.h"

#include <inttypes.h>
#include <string.h>

static bool overlap(const struct line_part *a, const struct line_part *b)
{
    return a->start_in_line < b->start_in_line + b->size_bytes &&
           b->start_in_line < a->start_in_line + a->size_bytes;
}

/* The busiest part of another thread in other bytes than the main part; or NULL. */
static const struct line_part *find_rival(const struct shared_line *line)
{
    const struct line_part *rival = NULL;
    FOR_EACH_ITEM (const struct line_part, part, line->parts)
        if (part->thread != line->main_part->thread && !overlap(part, line->main_part) &&
            (!rival || part->n_reads + part->n_writes > rival->n_reads + rival->n_writes))
            rival = part;
    return rival;
}

static bool is_written_by_locks(const struct profile *profile, const struct shared_line *line)
{
    FOR_EACH_ITEM (const struct line_code, each, line->code) {
        const char *name = names_function(profile, each->code.function);
        if (each->is_write && strstr(name, "pthread_") && strstr(name, "lock"))
            return true;
    }
    return false;
}

static char *for_true_sharing(const struct profile *profile, const struct shared_line *line)
{
    guint n_writers = 0;
    uint32_t last_writer = ALL_THREADS;
    FOR_EACH_ITEM (const struct line_part, part, line->parts) {
        n_writers += part->n_writes && part->thread != last_writer;
        last_writer = part->n_writes ? part->thread : last_writer;
    }
    const char *remedy =
        is_written_by_locks(profile, line) ? "It has a lock: take that less often, or split it"
        : n_writers > 1 ? "Give each thread its own copy, and combine them at the end"
                        : "Write it less often, or in batches";
    return g_strdup_printf("%s. Padding cannot help, since the threads use the same bytes.",
                           remedy);
}

static char *for_two_homes(const struct line_part *a, const struct line_part *b)
{
    if (a->datum.kind != HOME_HEAP)
        return g_strdup_printf("Align %s and %s to 64 bytes, as with alignas(64).", a->name.home,
                               b->name.home);
    g_autofree char *type =
        a->name.type && data_type_has_members(a->name.type)
            ? g_strdup_printf(", or with new after alignas(64) on %s", data_type_name(a->name.type))
            : g_strdup("");
    return g_strdup_printf("Blocks of different threads lie side by side. Give each whole lines: "
                           "allocate it with aligned_alloc(64, a multiple of 64)%s.",
                           type);
}

/* The array in which the two are different elements, if they may be; for the caller to free. */
static char *common_array(const struct line_part *a, const struct line_part *b)
{
    const struct data_type *type = a->name.type;
    if (!type)
        return NULL;
    int64_t size_bytes = (int64_t)MIN(type->size_bytes, G_MAXINT32);
    if (a->datum.kind == HOME_HEAP && size_bytes &&
        a->name.offset / size_bytes != b->name.offset / size_bytes)
        return g_strdup_printf("%s (%s)", a->name.home, shown_name(data_type_name(type)));
    const char *bracket = strstr(a->name.path, "[]");
    size_t n_before = bracket ? (size_t)(bracket - a->name.path) : 0;
    if (!bracket || strncmp(a->name.path, b->name.path, n_before + 1) != 0)
        return NULL;
    const struct data_type *element = n_before ? NULL : data_type_target(type);
    size_bytes = element ? (int64_t)MIN(element->size_bytes, G_MAXINT32) : 0;
    if (size_bytes && a->name.offset / size_bytes == b->name.offset / size_bytes)
        return NULL;
    return g_strndup(a->name.brief, strlen(a->name.brief) - strlen(bracket));
}

static char *for_false_sharing(const struct shared_line *line)
{
    const struct line_part *a = line->main_part;
    const struct line_part *b = find_rival(line);
    if (b && (a->name.home != b->name.home ||
              a->name.offset - a->start_in_line != b->name.offset - b->start_in_line))
        return for_two_homes(a, b);
    if (line->is_folded || !b)
        return g_strdup_printf("Threads take neighbouring elements of %s. Give each long stretches "
                               "that begin at multiples of 64 bytes.",
                               a->name.home);
    g_autofree char *array = common_array(a, b);
    if (array)
        return g_strdup_printf("Pad each thread's elements of %s to 64 bytes and align them so, or "
                               "let it work in a local variable and store that once.",
                               array);
    const struct line_part *first = a->start_in_line < b->start_in_line ? a : b;
    const struct line_part *second = first == a ? b : a;
    if (a->name.path != b->name.path)
        return g_strdup_printf(
            "Split %s from %s: begin a new line with the second, by alignas(64).",
            first->name.brief, second->name.brief);
    return g_strdup_printf("Put 64 bytes between the offsets %" PRId64 " and %" PRId64 " of %s.",
                           first->name.offset, second->name.offset, a->name.home);
}

/* The busiest part in another variable or site than the main part and its rival; or NULL. */
static const struct line_part *find_bystander(const struct shared_line *line)
{
    const struct line_part *rival = shared_line_is_false(line) ? find_rival(line) : NULL;
    const struct line_part *found = NULL;
    FOR_EACH_ITEM (const struct line_part, part, line->parts)
        if (part->name.home != line->main_part->name.home &&
            (!rival || part->name.home != rival->name.home) &&
            part->n_reads + part->n_writes >=
                (found ? found->n_reads + found->n_writes + 1 : MIN_TRANSFERS))
            found = part;
    return found;
}

char *padding_advice(const struct profile *profile, const struct shared_line *line)
{
    g_autofree char *advice =
        shared_line_is_false(line) ? for_false_sharing(line) : for_true_sharing(profile, line);
    const struct line_part *bystander = find_bystander(line);
    return bystander ? g_strdup_printf("%s The line also holds %s.", advice, bystander->name.whole)
                     : g_strdup(advice);
}
