#include "shell/merge/survey.h"

#include "shell/base/arrays.h"
#include "shell/base/text.h"
#include "shell/query/undecoded.h"

#include <inttypes.h>
#include <string.h>

/* The kinds that are added up, or that mean nothing without one process's time axis. Merge owns up
 * to leaving out any other, so a new kind is listed here only when it is handled. */
static const enum record_kind handled_kinds[] = {
    /* Definitions */
    RECORD_PROCESS,
    RECORD_ENGINE,
    RECORD_OBJECTS,
    RECORD_FUNCTIONS,
    RECORD_LATE_NAMES,
    RECORD_CALL_SITES,
    RECORD_NODES,
    RECORD_BASIC_BLOCKS,
    RECORD_LANES,
    RECORD_THREADS,
    /* Amounts */
    RECORD_COSTS,
    RECORD_BASIC_BLOCK_COUNTS,
    RECORD_CLOCK,
    RECORD_MARK,
    RECORD_END,
    RECORD_TALLIES,
    RECORD_HEAP_PEAK,
    RECORD_HEAP_SITES,
    RECORD_HEAP_CURVE,
    RECORD_EVENT_NAMES,
    RECORD_EVENT_COUNTS,
    RECORD_EVENT_LENGTHS,
    RECORD_SLICE,
    RECORD_SLOWEST,
    RECORD_CALL_BOUND,
    RECORD_EVENT_POINTS,
    RECORD_COVERAGE,
    RECORD_SITE_FIGURES,
    RECORD_HEAP_SETTINGS,
    RECORD_ACCESS_LIMIT,
    RECORD_ACCESSES,
    RECORD_LEAKS,
    RECORD_WHO,
    RECORD_SUPPRESSIONS,
    RECORD_TAIL_CALLS,
    RECORD_OWNERS,
    RECORD_DUPLICATES,
    RECORD_RESIDENT,
    RECORD_STACK_DEPTHS,
    RECORD_PROCESSES,
    RECORD_SPREADS,
    RECORD_REMARKS,
    RECORD_DEP_STATEMENTS,
    RECORD_DEP_GLOBALS,
    RECORD_DEP_LOOPS,
    RECORD_DEP_FLOWS,
    RECORD_DEP_FIGURES,
    RECORD_DEP_STOP,
    RECORD_DEP_GRAPHS,
    RECORD_DEP_SIGHTINGS,
    RECORD_DEP_PLACED_FLOWS,
    RECORD_DEP_VERDICTS,
    RECORD_METERS,
    RECORD_CONTEXT_METERS,
    RECORD_SPOT_METERS,
    RECORD_MERE_WRAPPER,
    RECORD_UNDECODED,
    RECORD_CACHES,
    RECORD_MISSES,
    RECORD_JUMPS,
    RECORD_SHARED_LINES,
    RECORD_LOCKS,
    RECORD_PROCESS_METERS,
    RECORD_NOTES,
    RECORD_WANTED_NAMES,
    RECORD_REGIONS,
    RECORD_RANKS,
    RECORD_PROCESS_WORK,
    RECORD_BUSIEST,
};

void survey_init(struct survey *survey)
{
    *survey = (struct survey){
        .marks = g_ptr_array_new(),
        .start_time_s = UINT64_MAX,
        .wrappers = g_ptr_array_new(),
        .wanted_names = g_array_new(FALSE, FALSE, sizeof(struct wanted_name)),
        .remarks = g_ptr_array_new(),
        .identities = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
}

void survey_clear(struct survey *survey)
{
    g_ptr_array_unref(survey->marks);
    g_strfreev(survey->command);
    g_ptr_array_unref(survey->wrappers);
    g_array_unref(survey->wanted_names);
    g_ptr_array_unref(survey->remarks);
    g_hash_table_unref(survey->identities);
}

static void add_once(GPtrArray *texts, const char *text)
{
    const char *interned = g_intern_string(text);
    if (!g_ptr_array_find(texts, interned, NULL))
        g_ptr_array_add(texts, (void *)interned);
}

void survey_remark(struct survey *survey, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *remark = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    add_once(survey->remarks, remark);
}

guint *survey_find_marks(const struct survey *survey, const struct profile *profile)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 1; i <= profile_now(profile); i++)
        if (profile_moment(profile, i)->mark)
            g_hash_table_insert(by_name, (char *)profile_moment(profile, i)->mark,
                                GUINT_TO_POINTER(i));
    guint *moments = g_new0(guint, survey->marks->len + 1);
    for (guint i = 0, last = 0; i < survey->marks->len; i++) {
        guint moment = GPOINTER_TO_UINT(g_hash_table_lookup(by_name, survey->marks->pdata[i]));
        if (moment > last)
            last = moments[i] = moment;
    }
    return moments;
}

void survey_narrow_marks(struct survey *survey, const struct profile *profile)
{
    guint n_marks = 0;
    for (guint i = 1; i <= profile_now(profile); i++) {
        const char *mark = profile_moment(profile, i)->mark;
        n_marks += mark != NULL;
        if (mark && !survey->n_profiles)
            g_ptr_array_add(survey->marks, (void *)g_intern_string(mark));
    }
    survey->most_marks = MAX(survey->most_marks, n_marks);
    g_autofree guint *moments = survey_find_marks(survey, profile);
    int n_kept = 0;
    for (guint i = 0; i < survey->marks->len; i++)
        if (moments[i])
            survey->marks->pdata[n_kept++] = survey->marks->pdata[i];
    g_ptr_array_set_size(survey->marks, n_kept);
}

static void compare_caches(struct survey *survey, const struct profile *profile)
{
    if (!profile_has_analysis(profile, "cache"))
        return;
    if (!survey->caches.of[CACHE_I1].size_bytes)
        survey->caches = profile->caches;
    else if (memcmp(&survey->caches, &profile->caches, sizeof survey->caches) != 0)
        survey_remark(survey, "Misses of different caches are added up; the geometry that is shown "
                              "is the first file's.");
}

static void add_meters(struct survey *survey, const struct profile *profile)
{
    for (uint32_t meter = 0; meter < known_meters_count(); meter++) {
        if (!profile_has_meter(profile, meter))
            continue;
        if (survey->has_meter[meter] && known_meter(meter)->span == SPAN_HIGHEST)
            survey_remark(survey, "For %s, the highest amounts of the processes are added up.",
                          known_meter(meter)->key);
        survey->has_meter[meter] = true;
    }
}

/* A name has matched if it has in any process. */
static void add_wanted_name(GArray *names, const struct wanted_name *name)
{
    FOR_EACH_ITEM (struct wanted_name, known, names) {
        if (known->option == name->option && known->glob == name->glob) {
            known->has_matched |= name->has_matched;
            return;
        }
    }
    g_array_append_vals(names, name, 1);
}

void survey_add(struct survey *survey, const struct profile *profile)
{
    if (!survey->n_profiles) {
        survey->command = g_strdupv(profile->command);
        survey->cpu = g_intern_string(profile->cpu);
        survey->has_pages_as_heap = profile->has_pages_as_heap;
    }
    const char *engine = g_intern_string(profile->engine);
    survey->engine = !survey->n_profiles || survey->engine == engine ? engine : NULL;
    compare_caches(survey, profile);
    add_meters(survey, profile);
    survey->n_profiles++;
    survey->start_time_s = MIN(survey->start_time_s, profile->start_time_s);
    survey->head_bytes = MAX(survey->head_bytes, profile->head_bytes);
    for (guint i = 0; i < profile->wrappers->len; i++)
        add_once(survey->wrappers, profile->wrappers->pdata[i]);
    for (guint i = 0; i < profile->wanted_names->len; i++)
        add_wanted_name(survey->wanted_names, profile_wanted_name(profile, i));
    for (guint i = 0; i < profile->remarks->len; i++)
        add_once(survey->remarks, profile->remarks->pdata[i]);
    g_autoptr(GPtrArray) undecoded = undecoded_notes(profile);
    for (guint i = 0; i < undecoded->len; i++)
        add_once(survey->remarks, undecoded->pdata[i]);
    if (profile->damage)
        survey_remark(survey, "%s.", profile->damage);
    if (strcmp(profile->cpu, survey->cpu) != 0)
        survey_remark(survey, "Instructions of different CPUs are added up: %s and %s.",
                      survey->cpu, profile->cpu);

    bool has_same_heap = profile->has_pages_as_heap == survey->has_pages_as_heap;
    survey->n_with_other_heap += !has_same_heap;
    survey->n_with_accesses += has_same_heap && profile_has_accesses(profile);
    survey->n_with_scan += has_same_heap && profile->answers.leaks;
    survey->n_unfinished += !profile->end && !profile->damage;
    for (size_t kind = 0; kind < N_COUNTED_KINDS; kind++)
        survey->has_record[kind] |= profile->has_record[kind];
    survey->n_repeated += !g_hash_table_add(
        survey->identities,
        g_strdup_printf("%u %" PRIu64 " %" PRIu64 " %" PRIu64, profile->pid, profile->start_time_s,
                        profile_moment(profile, profile_now(profile))->clock,
                        profile_moment(profile, profile_now(profile))->elapsed_us));
}

void survey_thin_marks(struct survey *survey)
{
    GPtrArray *marks = survey->marks;
    guint stride = (marks->len + MAX_MERGED_MARKS - 1) / MAX_MERGED_MARKS;
    int n_kept = 0;
    for (guint i = 0; i < marks->len; i += stride)
        marks->pdata[n_kept++] = marks->pdata[i];
    g_ptr_array_set_size(marks, n_kept);
    if (marks->len < survey->most_marks)
        survey_remark(survey,
                      "The merge kept %u of up to %s marks: those that every file has, in the same "
                      "order, and %d at most.",
                      marks->len, text_count(survey->most_marks).text, MAX_MERGED_MARKS);
}

/* `text` follows "N of the M merged files". */
static void remark_on_some(struct survey *survey, guint n_files, const char *text)
{
    if (n_files)
        survey_remark(survey, "%s of the %s merged files %s.", text_count(n_files).text,
                      text_count(survey->n_profiles).text, text);
}

void survey_finish(struct survey *survey)
{
    guint n_all = survey->n_profiles;
    remark_on_some(survey, survey->n_with_accesses ? n_all - survey->n_with_accesses : 0,
                   "had no accesses recorded, so theirs are left out");
    remark_on_some(survey, survey->n_with_scan ? n_all - survey->n_with_scan : 0,
                   "had no scan for leaks, so theirs are left out");
    remark_on_some(survey, survey->n_with_other_heap,
                   "differed from the first in --pages-as-heap, so their heaps are left out");
    remark_on_some(survey, survey->n_unfinished - survey->n_running,
                   "had not ended, and lack whatever came after the last save");
    remark_on_some(survey, survey->n_repeated, "repeated an earlier one, and counted again");

    bool is_handled[N_COUNTED_KINDS] = { false };
    for (size_t i = 0; i < G_N_ELEMENTS(handled_kinds); i++)
        is_handled[handled_kinds[i]] = true;
    for (unsigned kind = 0; kind < N_COUNTED_KINDS; kind++)
        if (survey->has_record[kind] && !is_handled[kind])
            survey_remark(survey,
                          "The merge left out the records of kind %u (see doc/format.md), which it "
                          "cannot add up; the single files have them.",
                          kind);
}
