#include "shell/merge/tree_sum.h"

#include "core/base/quantity.h"
#include "shell/merge/merger.h"
#include "shell/merge/tree_marks.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct adder {
    const struct tree_member *members;
    size_t n_members;
    /* By member, those that were read for their marks. The others are in memory one at a time, as
     * there is no bound on how many have ended. */
    struct profile **held;
    struct merger merger;
    GArray *marks;
    /* The latest image of the root. */
    struct profile *first;
    struct slicing slicing;
    /* When any of them was last saved. */
    int64_t latest_us;
    struct binaries *binaries;
};

static struct profile *read_member(const struct tree_member *member, GError **error)
{
    struct profile *profile = NULL;
    if (member->fd < 0)
        return profile_open(member->path, NULL, error);
    profile_update(&profile, member->fd, member->path, NULL, error);
    return profile;
}

static int64_t saved_us(const struct tree_member *member)
{
    struct stat status;
    if ((member->fd < 0 ? stat(member->path, &status) : fstat(member->fd, &status)) != 0)
        return 0;
    return (int64_t)status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
}

static struct slicing slicing_for(char *const *words)
{
    struct slicing slicing = { SLICING_NONE };
    for (; *words; words++) {
        const char *word = *words + (g_str_has_prefix(*words, "--") ? 2 : 0);
        uint64_t duration_us = 0;
        if (g_str_has_prefix(word, "last=") &&
            quantity_parse(word + strlen("last="), QUANTITY_MICROSECONDS, &duration_us))
            return (struct slicing){ SLICING_BY_AGE, (int64_t)MIN(duration_us, INT64_MAX) };
        if (strchr(word, '%') || g_str_equal(word, "html"))
            slicing.kind = SLICING_BY_SHARE;
    }
    return slicing;
}

static guint count_marks(const struct profile *profile)
{
    guint n_marks = 0;
    for (guint moment = 1; profile && moment <= profile_now(profile); moment++)
        n_marks += profile_moment(profile, moment)->mark != NULL;
    return n_marks;
}

/* Once all have ended, the one with the most speaks for them. */
static void choose_marks(struct adder *adder)
{
    guint n_counted = 0;
    for (size_t i = 0; i < adder->n_members; i++) {
        if (adder->members[i].title && (adder->held[i] = read_member(&adder->members[i], NULL)) &&
            !adder->held[i]->end) {
            tree_marks_count(adder->marks, adder->held[i], i == 0);
            n_counted++;
        }
    }
    if (!adder->held[0] || adder->held[0]->end) {
        adder->held[0] = adder->held[0] ? adder->held[0] : read_member(adder->members, NULL);
        if (adder->held[0])
            tree_marks_count(adder->marks, adder->held[0], true);
    }
    g_autoptr(owned_profile) richest = NULL;
    for (size_t i = 0; !n_counted && i < adder->n_members; i++) {
        struct profile *each = read_member(&adder->members[i], NULL);
        bool is_richer = count_marks(each) > count_marks(richest);
        profile_free(is_richer ? richest : each);
        richest = is_richer ? each : richest;
    }
    if (richest)
        tree_marks_count(adder->marks, richest, false);
    tree_marks_settle(adder->marks, n_counted, &adder->merger.survey);
}

/* `error` gets the first reason why one could not be read. */
static void add_members(struct adder *adder, GError **error)
{
    struct survey *survey = &adder->merger.survey;
    guint n_unread = 0;
    g_autoptr(GHashTable) passed = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < adder->n_members; i++) {
        const struct tree_member *member = &adder->members[i];
        g_autoptr(owned_profile) profile =
            adder->held[i] ? adder->held[i] : read_member(member, n_unread ? NULL : error);
        n_unread += !profile;
        if (!profile)
            continue;
        bool is_running = member->title && !profile->end && !profile->damage;
        survey_add(survey, profile);
        survey->n_running += is_running;
        void *pid = GUINT_TO_POINTER(profile->pid);
        guint n_passed =
            profile->origin == ORIGIN_EXEC ? GPOINTER_TO_UINT(g_hash_table_lookup(passed, pid)) : 0;
        g_autofree guint *ends =
            tree_marks_find(adder->marks, survey, profile, is_running, &n_passed);
        g_hash_table_insert(passed, pid, GUINT_TO_POINTER(n_passed));
        struct slicing slicing = adder->slicing;
        if (slicing.kind == SLICING_BY_AGE)
            slicing.recent_us -= MAX(adder->latest_us - saved_us(member), 0);
        profile->binaries = adder->binaries;
        merger_add(&adder->merger, profile, ends, member->title, slicing);
        if (!adder->first || adder->first->pid == profile->pid) {
            profile_free(adder->first);
            adder->first = g_steal_pointer(&profile);
        }
    }
    if (n_unread)
        survey_remark(survey, "The sum lacks %u of the %zu profiles: %s.", n_unread,
                      adder->n_members, (*error)->message);
    tree_marks_remark(adder->marks, survey);
    survey_finish(survey);
}

static struct profile *read_sum(struct merger *merger, struct binaries *binaries, GError **error)
{
    g_autofree char *name =
        g_strdup_printf("the tree of process %u",
                        g_array_index(merger->members.processes, struct process_row, 0).pid);
    int fd = memfd_create("livegrind-sum", MFD_CLOEXEC);
    int cause = fd < 0 ? errno : merger_write(fd, merger);
    struct profile *sum = NULL;
    if (cause)
        fail(error, "cannot add up %s: %s", name, g_strerror(cause));
    else
        profile_update(&sum, fd, name, binaries, error);
    if (fd >= 0)
        close(fd);
    return sum;
}

struct profile *tree_sum(const struct tree_member *members, size_t n_members, char *const *words,
                         struct binaries *binaries, GError **error)
{
    g_autofree struct profile **held = g_new0(struct profile *, n_members + 1);
    g_autoptr(GArray) marks = tree_marks_new();
    struct adder adder = { members,
                           n_members,
                           held,
                           .marks = marks,
                           .slicing = slicing_for(words),
                           .binaries = binaries };
    for (size_t i = 0; adder.slicing.kind == SLICING_BY_AGE && i < n_members; i++)
        adder.latest_us = MAX(adder.latest_us, saved_us(&members[i]));
    merger_init(&adder.merger);
    if (n_members)
        choose_marks(&adder);
    g_autoptr(GError) first_problem = NULL;
    add_members(&adder, &first_problem);
    struct profile *sum = NULL;
    if (adder.merger.periods)
        sum = read_sum(&adder.merger, binaries, error);
    else
        fail(error, "%s", first_problem ? first_problem->message : "the tree has no profile");
    merger_clear(&adder.merger);
    if (sum)
        sum->first = g_steal_pointer(&adder.first);
    profile_free(adder.first);
    return sum;
}
