#include "shell/query/loop_verdicts.h"

enum {
    MAX_NAMED_CAUSES = 3
};

const char *const verdict_names[N_VERDICTS] = { "parallel", "reduction", "needs_copies", "serial",
                                                "unknown" };

struct inquiry {
    const struct profile *profile;
    const GArray *dependences;
    uint32_t loop;
};

static bool is_inside(const struct inquiry *inquiry, uint32_t statement)
{
    const struct profile *profile = inquiry->profile;
    const struct dep_loop *loop = profile_dep_loop(profile, inquiry->loop);
    uint64_t offset = profile_dep_statement(profile, statement)->start.offset;
    return offset >= profile_dep_statement(profile, loop->head)->start.offset &&
           offset <= profile_dep_statement(profile, loop->closing)->start.offset;
}

/* Whether the loop uses the variable for more than to update it on that line. */
static bool spoils_reduction(const struct inquiry *inquiry, const struct dependence *dependence,
                             const struct channel *channel, int line)
{
    const struct flow_row *row = channel->example;
    if (!is_inside(inquiry, row->from) || !is_inside(inquiry, row->to))
        return false;
    return channel->flags & FLOW_RECURS ||
           (dependence->kind == DEP_RAW && (dependence->from != line || dependence->to != line));
}

static bool is_reduction(const struct inquiry *inquiry, const struct dependence *dependence,
                         const struct channel *carried)
{
    if (dependence->from != dependence->to || carried->flags & FLOW_SPREAD ||
        carried->example->inner_from != carried->example->inner_to)
        return false;
    for (guint i = 0; i < inquiry->dependences->len; i++) {
        const struct dependence *other = dependence_at(inquiry->dependences, i);
        for (guint j = 0; j < other->channels->len; j++)
            if (channel_at(other, j)->name == carried->name &&
                spoils_reduction(inquiry, other, channel_at(other, j), dependence->from))
                return false;
    }
    return true;
}

/* Fills in the names of what stands in the way, by the verdict that each would lead to. */
static void find_causes(const struct inquiry *inquiry, GPtrArray *causes[N_VERDICTS])
{
    for (guint i = 0; i < inquiry->dependences->len; i++) {
        const struct dependence *dependence = dependence_at(inquiry->dependences, i);
        for (guint j = 0; j < dependence->channels->len; j++) {
            const struct channel *channel = channel_at(dependence, j);
            if (channel->example->loop != inquiry->loop + 1 || channel->flags & FLOW_REMOVABLE)
                continue;
            GPtrArray *names =
                causes[dependence->kind != DEP_RAW                  ? VERDICT_NEEDS_COPIES
                       : is_reduction(inquiry, dependence, channel) ? VERDICT_REDUCTION
                                                                    : VERDICT_SERIAL];
            if (!g_ptr_array_find(names, channel->name, NULL))
                g_ptr_array_add(names, (void *)channel->name);
        }
    }
    for (guint i = 0; i < causes[VERDICT_REDUCTION]->len; i++)
        g_ptr_array_remove(causes[VERDICT_NEEDS_COPIES], causes[VERDICT_REDUCTION]->pdata[i]);
}

static void append_causes(GString *text, const char *lead, const GPtrArray *names)
{
    for (guint i = 0; i < MIN(names->len, MAX_NAMED_CAUSES); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : lead, (const char *)names->pdata[i]);
    if (names->len > MAX_NAMED_CAUSES)
        g_string_append_printf(text, " and %u more", names->len - MAX_NAMED_CAUSES);
}

static void judge(const struct inquiry *inquiry, struct loop_verdict *result)
{
    GPtrArray *causes[N_VERDICTS];
    for (int i = 0; i < N_VERDICTS; i++)
        causes[i] = g_ptr_array_new();
    find_causes(inquiry, causes);
    for (enum verdict verdict = VERDICT_PARALLEL; verdict < N_VERDICTS; verdict++)
        if (causes[verdict]->len)
            result->verdict = verdict;
    const uint64_t *figures = result->figures.values;
    if (result->verdict == VERDICT_PARALLEL && figures[DEP_ITERATIONS] <= figures[DEP_RUNS])
        result->verdict = VERDICT_UNKNOWN;

    g_autoptr(GString) text = g_string_new("");
    if (result->verdict == VERDICT_UNKNOWN) {
        g_string_append(text, "too few iterations to tell");
    } else if (result->verdict == VERDICT_SERIAL) {
        append_causes(text, "serial: carries ", causes[VERDICT_SERIAL]);
    } else {
        g_string_append(text, "parallel");
        append_causes(text, ", as a reduction into ", causes[VERDICT_REDUCTION]);
        append_causes(text, ", given copies of ", causes[VERDICT_NEEDS_COPIES]);
    }
    result->text = g_intern_string(text->str);
    for (int i = 0; i < N_VERDICTS; i++)
        g_ptr_array_unref(causes[i]);
}

static int compare_verdicts(const void *first, const void *second)
{
    const struct loop_verdict *a = first;
    const struct loop_verdict *b = second;
    return a->line != b->line ? a->line - b->line : (int)a->loop - (int)b->loop;
}

void loop_verdicts_add(GArray *verdicts, const struct dep_survey *survey, uint32_t function,
                       const GArray *dependences)
{
    const struct profile *profile = survey->profile;
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(struct loop_verdict));
    for (uint32_t loop = 0; loop < profile->dep_loops->len; loop++) {
        struct loop_verdict result = { function, loop, 0, survey->figures[SUBJECT_LOOP][loop] };
        uint32_t head = profile_dep_loop(profile, loop)->head;
        if (profile_dep_statement(profile, head)->start.function != function ||
            !result.figures.values[DEP_ITERATIONS])
            continue;
        result.line = dep_loop_line(profile, loop);
        judge(&(struct inquiry){ profile, dependences, loop }, &result);
        g_array_append_val(own, result);
    }
    g_array_sort(own, compare_verdicts);
    g_array_append_vals(verdicts, own->data, own->len);
}
