#include "shell/query/loop_guesses.h"

enum {
    MAX_NAMED_CAUSES = 3
};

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

/* Not if the loop uses the variable for more than to update it on that line. */
static bool is_reduction(const struct inquiry *inquiry, const struct dependence *dependence,
                         const struct channel *carried)
{
    if (dependence->from != dependence->to || carried->flags & FLOW_SPREAD ||
        carried->example->inner_from != carried->example->inner_to)
        return false;
    FOR_EACH_ITEM (const struct dependence, other, inquiry->dependences) {
        bool is_elsewhere = other->from != dependence->from || other->to != dependence->from;
        FOR_EACH_ITEM (const struct channel, channel, other->channels)
            if (channel->name == carried->name && is_inside(inquiry, channel->example->from) &&
                is_inside(inquiry, channel->example->to) &&
                (channel->flags & FLOW_RECURS || (other->kind == DEP_RAW && is_elsewhere)))
                return false;
    }
    return true;
}

/* Fills in the names of what stands in the way, by the verdict that each would lead to. */
static void find_causes(const struct inquiry *inquiry, GPtrArray *causes[N_VERDICTS])
{
    FOR_EACH_ITEM (const struct dependence, dependence, inquiry->dependences)
        FOR_EACH_ITEM (const struct channel, channel, dependence->channels) {
            if (channel->example->loop != inquiry->loop + 1 || channel->flags & FLOW_REMOVABLE)
                continue;
            GPtrArray *names =
                causes[dependence->kind != DEP_RAW                  ? VERDICT_NEEDS_COPIES
                       : is_reduction(inquiry, dependence, channel) ? VERDICT_REDUCTION
                                                                    : VERDICT_SERIAL];
            if (!g_ptr_array_find(names, channel->name, NULL))
                g_ptr_array_add(names, (void *)channel->name);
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

static void add_facts(const struct inquiry *inquiry, GPtrArray *causes[N_VERDICTS], GArray *facts)
{
    FOR_EACH_ITEM (const struct dependence, dependence, inquiry->dependences)
        FOR_EACH_ITEM (const struct channel, channel, dependence->channels) {
            if (channel->example->loop != inquiry->loop + 1 || channel->flags & FLOW_REMOVABLE)
                continue;
            enum loop_role role =
                g_ptr_array_find(causes[VERDICT_SERIAL], channel->name, NULL)      ? ROLE_CARRIED
                : g_ptr_array_find(causes[VERDICT_REDUCTION], channel->name, NULL) ? ROLE_REDUCTION
                                                                                   : ROLE_COPY;
            struct loop_fact fact = loop_fact_of_row(inquiry->profile, channel->example, role);
            if (role == ROLE_COPY || dependence->kind == DEP_RAW)
                g_array_append_val(facts, fact);
        }
}

static void judge(const struct inquiry *inquiry, struct loop_verdict *result)
{
    GPtrArray *causes[N_VERDICTS];
    for (int i = 0; i < N_VERDICTS; i++)
        causes[i] = g_ptr_array_new();
    find_causes(inquiry, causes);
    add_facts(inquiry, causes, result->facts);
    for (enum verdict verdict = VERDICT_PARALLEL; verdict < N_VERDICTS; verdict++)
        if (causes[verdict]->len)
            result->verdict = verdict;
    const uint64_t *figures = result->figures.values;
    if (result->verdict == VERDICT_PARALLEL && figures[DEP_ITERATIONS] <= figures[DEP_RUNS])
        result->verdict = VERDICT_UNKNOWN;
    if (result->verdict == VERDICT_UNKNOWN)
        loop_verdict_add_reason(result, REASON_TOO_FEW_ITERATIONS, result->head);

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

void loop_guesses_add(const struct dep_survey *survey, uint32_t function, const GArray *dependences,
                      GArray *verdicts)
{
    const struct profile *profile = survey->profile;
    for (uint32_t loop = 0; loop < profile->dep_loops->len; loop++) {
        struct loop_verdict result = { function, loop, 0, survey->figures[SUBJECT_LOOP][loop] };
        uint32_t head = profile_dep_loop(profile, loop)->head;
        if (profile_dep_statement(profile, head)->start.function != function ||
            !result.figures.values[DEP_ITERATIONS])
            continue;
        result.line = dep_loop_line(profile, loop);
        result.head = result.at_line = profile_dep_statement(profile, head)->start;
        result.file = source_own_line(profile, &result.head).file;
        result.facts = g_array_new(FALSE, FALSE, sizeof(struct loop_fact));
        judge(&(struct inquiry){ profile, dependences, loop }, &result);
        g_array_append_val(verdicts, result);
    }
}
