#include "shell/query/lock_totals.h"

#include "shell/base/pair_map.h"
#include "shell/profile/shown_names.h"
#include "shell/query/work_split.h"

#include <float.h>
#include <inttypes.h>

enum {
    /* With more offsets in a variable of unknown type, it is taken for an array of locks. */
    MAX_NAMELESS_FIELDS = 8
};

/* The rows for one offset of one home. */
struct lock_class {
    const struct lock_row *example;
    const char *home;
    /* Its place among the totals. */
    guint total;
    uint64_t most_held;
};

struct summing {
    const struct selection *selection;
    GArray *locks;
    GArray *classes;
    /* By row, from the profile's first. */
    guint *class_of_row;
};

/* Takes the key. */
static guint number_of(GHashTable *numbers, char *key)
{
    guint successor = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
    successor = successor ? successor : g_hash_table_size(numbers) + 1;
    g_hash_table_insert(numbers, key, GUINT_TO_POINTER(successor));
    return successor - 1;
}

static GHashTable *numbers_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void find_classes(struct summing *summing, guint n_rows)
{
    g_autoptr(GHashTable) numbers = numbers_new();
    for (guint i = 0; i < n_rows; i++) {
        const struct lock_row *row = profile_lock_row(summing->selection->profile, i);
        const char *home = data_home_key(summing->selection, &row->lock);
        guint number = number_of(
            numbers, g_strdup_printf("%s %d %" PRId64, home, row->kind, row->lock.offset));
        (void)ARRAY_ITEM(summing->classes, struct lock_class, number, row, home);
        summing->class_of_row[i] = number;
    }
}

static void rename_lock(struct data_name *name, const char *prefix, const char *text,
                        const char *suffix)
{
    g_autofree char *joined = g_strconcat(prefix, text, suffix, NULL);
    const char *whole = g_intern_string(joined);
    *name = (struct data_name){ whole, NULL, "", 0, whole, whole, whole, whole };
}

/* Compilers make a variable of a critical section's name. */
static void name_special(struct lock_total *lock)
{
    static const char marker[] = "gomp_critical_user_";
    const char *marked = strstr(lock->datum.symbol, marker);
    g_autofree char *given =
        marked ? g_strndup(marked + strlen(marker), strcspn(marked + strlen(marker), ".")) : NULL;
    if (lock->kind == LOCK_CRITICAL && given && *given)
        rename_lock(&lock->name, "omp critical (", given, ")");
    else if (lock->kind == LOCK_CRITICAL && (given || lock->datum.kind == HOME_FUNCTION))
        rename_lock(&lock->name, "omp critical", "", "");
    else if (lock->kind == LOCK_ATOMIC)
        rename_lock(&lock->name, "omp atomic", "", "");
    else if (lock->datum.kind == HOME_FUNCTION)
        rename_lock(&lock->name, "", lock->name.home, "");
}

/* For one of several locks in a variable whose type is unknown. */
static void add_offset(struct data_name *name)
{
    g_autofree char *whole = g_strdup_printf("%s, offset %" PRId64, name->whole, name->offset);
    name->whole = name->offset ? g_intern_string(whole) : name->whole;
}

static void group_classes(struct summing *summing)
{
    g_autoptr(GHashTable) n_in_home = g_hash_table_new(NULL, NULL);
    FOR_EACH_ITEM (const struct lock_class, class, summing->classes)
        g_hash_table_insert(
            n_in_home, (void *)class->home,
            GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(n_in_home, class->home)) + 1));
    g_autoptr(GHashTable) numbers = numbers_new();
    FOR_EACH_ITEM (struct lock_class, class, summing->classes) {
        const struct lock_row *row = class->example;
        struct lock_total lock = { row->lock, row->kind,
                                   data_name_of(summing->selection, &row->lock) };
        name_special(&lock);
        bool is_array =
            GPOINTER_TO_UINT(g_hash_table_lookup(n_in_home, class->home)) > MAX_NAMELESS_FIELDS;
        bool goes_by_name = is_array || (lock.name.type && *lock.name.path) ||
                            (lock.name.type && row->lock.kind == HOME_HEAP);
        class->total = number_of(numbers, g_strdup_printf("%s %d %s %" PRId64, class->home,
                                                          row->kind, lock.name.whole,
                                                          goes_by_name ? 0 : row->lock.offset));
        if (class->total < summing->locks->len)
            continue;
        if (!goes_by_name)
            add_offset(&lock.name);
        lock.sections = g_array_new(FALSE, FALSE, sizeof(struct lock_section));
        g_array_append_val(summing->locks, lock);
    }
}

static struct lock_section *section_of(const struct selection *selection, struct lock_total *lock,
                                       uint32_t node)
{
    const struct stack *stack = stack_of(selection->stacks, node);
    const struct stack *own = stack_own_part(selection->stacks, stack);
    const struct stack *caller = own ? own : stack;
    FOR_EACH_ITEM (struct lock_section, section, lock->sections)
        if (section->caller && caller ? section->caller->place->number == caller->place->number
                                      : section->caller == caller)
            return section;
    guint number = lock->sections->len;
    return ARRAY_ITEM(lock->sections, struct lock_section, number, node, caller);
}

static void add_rows(struct summing *summing, guint n_rows)
{
    const struct selection *selection = summing->selection;
    g_autoptr(GHashTable) threads = pair_map_new();
    for (guint i = 0; i < n_rows; i++) {
        const struct lock_row *row = profile_lock_row(selection->profile, i);
        struct lock_class *class =
            &g_array_index(summing->classes, struct lock_class, summing->class_of_row[i]);
        struct lock_total *lock = &g_array_index(summing->locks, struct lock_total, class->total);
        lock->figures[LOCK_INSTANCES] += row->figures[LOCK_INSTANCES];
        if (i < selection_first_row(selection, ROWS_LOCKS) ||
            !selection_has(selection, row->node, row->lane))
            continue;
        lock->figures[LOCK_INSIDE] += row->figures[LOCK_INSIDE];
        /* Its tries have all failed. */
        if (!(row->figures[LOCK_ACQUISITIONS] | row->figures[LOCK_HELD] | row->figures[LOCK_WAITS] |
              row->figures[LOCK_SIGNALS]))
            continue;
        struct lock_section *section = section_of(selection, lock, row->node);
        for (enum lock_figure figure = 0; figure < N_LOCK_FIGURES; figure++) {
            section->figures[figure] += row->figures[figure];
            if (figure != LOCK_INSTANCES && figure != LOCK_HELD_MOST && figure != LOCK_INSIDE)
                lock->figures[figure] += row->figures[figure];
        }
        class->most_held += row->figures[LOCK_HELD_MOST];
        lock->figures[LOCK_HELD_MOST] = MAX(lock->figures[LOCK_HELD_MOST], class->most_held);
        guint n_known = g_hash_table_size(threads);
        uint32_t thread = profile_lane(selection->profile, row->lane)->thread;
        lock->n_threads += pair_map_number(threads, class->total, thread) == n_known;
    }
}

static int compare_figures(const uint64_t *a, const uint64_t *b)
{
    return COMPARE(b[LOCK_HELD], a[LOCK_HELD]) ?: COMPARE(b[LOCK_ACQUISITIONS], a[LOCK_ACQUISITIONS])
                                                     ?: COMPARE(b[LOCK_WAITS], a[LOCK_WAITS]);
}

static int compare_sections(const void *a, const void *b)
{
    return compare_figures(((const struct lock_section *)a)->figures,
                           ((const struct lock_section *)b)->figures);
}

static int compare_locks(const void *first, const void *second)
{
    const struct lock_total *a = first;
    const struct lock_total *b = second;
    return compare_figures(a->figures, b->figures) ?: strcmp(a->name.whole, b->name.whole);
}

static void clear_lock(void *item)
{
    g_array_unref(((struct lock_total *)item)->sections);
}

static uint64_t count_work(const struct selection *selection, const GArray *locks)
{
    uint64_t n_work = work_of(work_split_of(selection, ALL_THREADS, NULL));
    const struct profile *profile = selection->profile;
    uint64_t n_covered = profile_coverage(profile, "locks", selection->from, selection->to);
    uint64_t n_all = profile_moment(profile, selection->to)->clock -
                     profile_moment(profile, selection->from)->clock;
    if (n_covered < n_all)
        n_work =
            (uint64_t)((double)n_work * ((double)n_covered / (double)n_all) * (1 - DBL_EPSILON));
    uint64_t longest = 0;
    FOR_EACH_ITEM (const struct lock_total, lock, locks) {
        /* OpenMP's are waiting already. */
        bool is_openmp =
            lock->kind == LOCK_CRITICAL || lock->kind == LOCK_ATOMIC || lock->kind == LOCK_OPENMP;
        n_work -= is_openmp ? 0 : MIN(n_work, lock->figures[LOCK_INSIDE]);
        longest = MAX(longest, lock->figures[LOCK_HELD]);
    }
    /* A holder may wait for another lock. */
    return MAX(n_work, longest);
}

void lock_totals_init(struct lock_totals *totals, const struct selection *selection)
{
    guint n_rows = selection_end_row(selection, ROWS_LOCKS);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct lock_total));
    g_autoptr(GArray) classes = g_array_new(FALSE, FALSE, sizeof(struct lock_class));
    g_autofree guint *class_of_row = g_new(guint, n_rows + 1);
    struct summing summing = { selection, all, classes, class_of_row };
    find_classes(&summing, n_rows);
    group_classes(&summing);
    add_rows(&summing, n_rows);

    totals->locks = g_array_new(FALSE, FALSE, sizeof(struct lock_total));
    g_array_set_clear_func(totals->locks, clear_lock);
    FOR_EACH_ITEM (struct lock_total, lock, all) {
        uint64_t *figures = lock->figures;
        uint64_t n_alone = figures[LOCK_HELD] - MIN(figures[LOCK_HELD], figures[LOCK_HELD_SHARED]);
        figures[LOCK_INSTANCES] = MAX(figures[LOCK_INSTANCES], 1);
        figures[LOCK_HELD_MOST] =
            figures[LOCK_INSTANCES] == 1 ? n_alone : MIN(figures[LOCK_HELD_MOST], n_alone);
        g_array_sort(lock->sections, compare_sections);
        if (lock->sections->len)
            g_array_append_vals(totals->locks, lock, 1);
        else
            clear_lock(lock);
    }
    g_array_sort(totals->locks, compare_locks);
    totals->n_work = count_work(selection, totals->locks);
}

void lock_totals_clear(struct lock_totals *totals)
{
    g_clear_pointer(&totals->locks, g_array_unref);
}

double lock_speedup_bound(const struct lock_totals *totals, const struct lock_total *lock)
{
    uint64_t n_serial = lock->figures[LOCK_HELD_MOST];
    return lock->n_threads > 1 && n_serial ? (double)totals->n_work / (double)n_serial : 0;
}

const char *lock_kind_name(enum lock_kind kind)
{
    static const char *const names[N_LOCK_KINDS] = {
        [LOCK_MUTEX] = "mutex",         [LOCK_READ_WRITE] = "rwlock", [LOCK_SPIN] = "spin lock",
        [LOCK_CONDITION] = "condition", [LOCK_CRITICAL] = "critical", [LOCK_ATOMIC] = "atomic",
        [LOCK_OPENMP] = "OpenMP lock",  [LOCK_OWN] = "--lock",
    };
    return names[kind];
}

char *lock_section_describe(const struct lock_section *section)
{
    return section->caller ? data_describe_frame(&section->caller->place->source) : g_strdup("");
}
