#include "shell/screen/choices.h"

#include "shell/base/text.h"
#include "shell/profile/short_names.h"
#include "shell/query/metrics.h"

/* Takes both texts. */
static void add(struct sheet *sheet, enum choice_kind kind, char *word, char *label)
{
    g_autofree char *printable = text_printable(label);
    struct choice choice = { sheet_keep(sheet, word), sheet_keep(sheet, printable) };
    g_array_append_val(sheet->choices[kind], choice);
    g_free(word);
    g_free(label);
}

static void list_metrics(struct sheet *sheet, const struct profile *profile)
{
    FOR_EACH_METRIC (metric)
        if (metric_is_recorded(metric, profile))
            add(sheet, CHOICE_METRIC,
                metric == metric_get(METRIC_INSTRUCTIONS)
                    ? NULL
                    : g_strconcat("metric=", metric->name, NULL),
                g_strdup(metric->title));
}

/* The latest first. */
static void list_ranges(struct sheet *sheet, const struct profile *profile, bool is_live)
{
    add(sheet, CHOICE_RANGE, NULL, g_strdup("everything"));
    if (is_live)
        add(sheet, CHOICE_RANGE, g_strdup("last=1s"), g_strdup("the last second"));
    const char *later = NULL;
    /* The report may have put others in their place. */
    struct time_tables recorded = profile_recorded_time(profile);
    for (guint moment = recorded.moments->len; moment-- > 0;) {
        const char *mark = g_array_index(recorded.moments, struct moment, moment).mark;
        if (!mark)
            continue;
        add(sheet, CHOICE_RANGE, g_strconcat(mark, "..", NULL), g_strconcat("since ", mark, NULL));
        if (later)
            add(sheet, CHOICE_RANGE, g_strconcat(mark, "..", later, NULL),
                g_strconcat("from ", mark, " to ", later, NULL));
        later = mark;
    }
    if (later)
        add(sheet, CHOICE_RANGE, g_strconcat("..", later, NULL),
            g_strconcat("before ", later, NULL));
    static const char *const quarters[] = { "first", "second", "third", "last" };
    for (guint i = 0; !is_live && recorded.rows[ROWS_SLICES]->len && i < G_N_ELEMENTS(quarters);
         i++)
        add(sheet, CHOICE_RANGE, g_strdup_printf("%u%%..%u%%", 25 * i, 25 * (i + 1)),
            g_strdup_printf("the %s quarter", quarters[i]));
}

static int compare_numbers(const void *first, const void *second)
{
    return COMPARE(GPOINTER_TO_UINT(first), GPOINTER_TO_UINT(second));
}

static void list_threads(struct sheet *sheet, const struct profile *profile)
{
    add(sheet, CHOICE_THREAD, NULL, g_strdup("all threads"));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_EACH_ITEM (const struct lane, lane, profile->lanes)
        g_hash_table_add(seen, GUINT_TO_POINTER(lane->thread));
    g_autoptr(GList) threads = g_list_sort(g_hash_table_get_keys(seen), compare_numbers);
    for (const GList *each = threads; each; each = each->next) {
        const char *name = g_hash_table_lookup(profile->thread_names, each->data);
        guint number = GPOINTER_TO_UINT(each->data);
        add(sheet, CHOICE_THREAD, g_strdup_printf("thread=%u", number),
            g_strdup_printf("thread %u  %s", number, name ? name : ""));
    }
}

void choices_list(struct sheet *sheet, const struct profile *profile, bool is_live)
{
    list_metrics(sheet, profile);
    list_ranges(sheet, profile, is_live);
    list_threads(sheet, profile);
    add(sheet, CHOICE_EVENT, NULL, g_strdup("in or out of events"));
    for (guint i = 0; i < profile->event_names->len; i++)
        add(sheet, CHOICE_EVENT, g_strconcat("event=", profile->event_names->pdata[i], NULL),
            short_name(profile->event_names->pdata[i]));
    add(sheet, CHOICE_PROCESS, NULL, g_strdup("all processes"));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_EACH_ITEM (const struct process_row, process, profile->processes)
        if (g_hash_table_add(seen, GUINT_TO_POINTER(process->pid)))
            add(sheet, CHOICE_PROCESS, g_strdup_printf("process=%u", process->pid),
                g_strdup_printf("process %u", process->pid));
}
