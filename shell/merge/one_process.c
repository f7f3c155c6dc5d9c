#include "shell/merge/one_process.h"

#include "shell/base/arrays.h"
#include "shell/merge/tree_marks.h"
#include "shell/merge/tree_sum.h"
#include "shell/profile/names.h"
#include "shell/query/metrics.h"

enum {
    /* As for a child that leaves no file. */
    MAX_INSTRUCTIONS_TO_EXEC = 2000000
};

/* One that was running has gone on since. */
static bool is_same(const struct profile *profile, const struct process_row *row)
{
    struct selection whole;
    selection_init(&whole, profile, &(struct filter){ 0 }, NULL);
    uint64_t total = metric_total(metric_get(METRIC_INSTRUCTIONS), &whole);
    selection_clear(&whole);
    uint64_t merged = row->figures[PROCESS_INSTRUCTIONS];
    return profile->pid == row->pid && !profile_is_merged(profile) &&
           (row->end ? total == merged : total >= merged);
}

/* Where it was at the merge, or else beside the result. */
static struct profile *open_row(const struct profile *whole, const struct process_row *row,
                                GError **error)
{
    g_autofree char *directory = g_path_get_dirname(whole->path);
    g_autofree char *below = g_build_filename(directory, row->file, NULL);
    g_autofree char *beside = g_build_filename(directory, names_file_part(row->file), NULL);
    const char *places[] = { row->file, below, beside };
    g_autoptr(GError) problem = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autoptr(owned_profile) profile =
            profile_open(places[i], whole->binaries, i ? NULL : &problem);
        if (profile && is_same(profile, row))
            return g_steal_pointer(&profile);
    }
    if (problem)
        fail(error, "process=%u needs that process's own profile: %s", row->pid, problem->message);
    else
        fail(
            error,
            "process=%u needs that process's own profile, and %s has been replaced since the merge",
            row->pid, row->file);
    return NULL;
}

static struct profile *open_rows(const struct profile *whole, const GPtrArray *rows,
                                 char *const *words, GError **error)
{
    if (rows->len == 1)
        return open_row(whole, rows->pdata[0], error);
    g_autoptr(GArray) images = g_array_new(FALSE, FALSE, sizeof(struct tree_member));
    for (guint i = 0; i < rows->len; i++) {
        const struct process_row *row = rows->pdata[i];
        g_autoptr(owned_profile) image = open_row(whole, row, error);
        if (!image)
            return NULL;
        struct tree_member member = { g_intern_string(image->path), -1,
                                      row->end || whole->end ? NULL : row->command };
        g_array_append_val(images, member);
    }
    return tree_sum((void *)images->data, images->len, words, whole->binaries, error);
}

bool one_process_open(const struct profile *whole, const char *pid, char *const *words,
                      struct profile **found, GError **error)
{
    guint64 number = 0;
    *found = NULL;
    if (!g_ascii_string_to_unsigned(pid, 10, 1, UINT32_MAX, &number, NULL))
        return fail(error, "process= takes a process id, not '%s'", pid);
    if (!profile_is_merged(whole))
        return number == whole->pid || fail(error,
                                            "this is the profile of process %u alone; --tree and "
                                            "'livegrind merge' have several",
                                            whole->pid);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    FOR_EACH_ITEM (struct process_row, row, whole->processes)
        if (row->pid == number)
            g_ptr_array_add(rows, row);
    if (!rows->len)
        return fail(error, "%s has no process %s; 'processes' lists those that it has", whole->path,
                    pid);
    return (*found = open_rows(whole, rows, words, error)) != NULL;
}

/* 0 if it has no such mark. */
static guint find_mark(const struct profile *profile, const char *name)
{
    guint moment = profile_now(profile);
    while (moment && g_strcmp0(profile_moment(profile, moment)->mark, name) != 0)
        moment--;
    return moment;
}

static const char *own_mark(const struct profile *whole, const struct profile *one,
                            const char *name)
{
    guint moment = find_mark(whole, name);
    if (!moment || find_mark(one, name))
        return name;
    if (tree_marks_time(one, 0) > tree_marks_time(whole, moment) + TREE_MARK_SLACK_S)
        return "start";
    for (; moment < profile_now(whole); moment++)
        if (find_mark(one, profile_moment(whole, moment)->mark))
            return name;
    return one->end ? "now" : name;
}

const char *one_process_range(const struct profile *whole, const struct profile *one,
                              const char *range)
{
    if (!range)
        return NULL;
    g_auto(GStrv) ends = g_strsplit(range, "..", 2);
    g_autofree char *own = g_strjoin("..", own_mark(whole, one, ends[0]),
                                     ends[1] ? own_mark(whole, one, ends[1]) : NULL, NULL);
    return g_intern_string(own);
}

bool one_process_is_alone(const struct profile *sum)
{
    guint n_working = 0;
    FOR_EACH_ITEM (const struct process_row, row, sum->processes)
        n_working += row->pid == sum->first->pid || row->end != END_UNTRACED_EXEC ||
                     row->figures[PROCESS_INSTRUCTIONS] > MAX_INSTRUCTIONS_TO_EXEC;
    return n_working == 1;
}
