#include "shell/merge/dep_sums.h"

#include "shell/query/merged_verdicts.h"

enum {
    /* The columns of a flow from its count on, and the place of the distance among them. */
    N_FLOW_VALUES = 8,
    FLOW_DISTANCE = 4,
};

struct dep_period {
    struct sums of[N_RECORD_KINDS];
    /* By merged function: of struct loop_verdict, or NULL. */
    GPtrArray *verdicts;
    struct dep_coverage stop;
};

struct dep_sums {
    struct sums definitions[N_RECORD_KINDS];
    /* The interned symbols of the globals. */
    GPtrArray *symbols;
    GArray *periods;
    /* For the profile that is being added, the merged numbers. */
    uint32_t *statements;
    uint32_t *loops;
    uint32_t *globals;
};

static void clear_sums(struct sums *by_kind)
{
    for (size_t kind = 0; kind < N_RECORD_KINDS; kind++)
        joined_rows_clear(&by_kind[kind].rows);
}

static void clear_period(void *item)
{
    struct dep_period *period = item;
    clear_sums(period->of);
    g_clear_pointer(&period->verdicts, g_ptr_array_unref);
}

static void free_verdicts(void *verdicts)
{
    if (verdicts)
        g_array_unref(verdicts);
}

struct dep_sums *dep_sums_new(void)
{
    struct dep_sums *sums = g_new0(struct dep_sums, 1);
    sums->symbols = g_ptr_array_new();
    sums->periods = g_array_new(FALSE, TRUE, sizeof(struct dep_period));
    g_array_set_clear_func(sums->periods, clear_period);
    return sums;
}

void dep_sums_free(struct dep_sums *sums)
{
    clear_sums(sums->definitions);
    g_ptr_array_unref(sums->symbols);
    g_array_unref(sums->periods);
    g_free(sums->statements);
    g_free(sums->loops);
    g_free(sums->globals);
    g_free(sums);
}

static uint32_t number_of(struct sums *table, const uint64_t *keys, size_t n_keys)
{
    sums_values(table, 0, keys, n_keys);
    return table->next - 1;
}

static void renumber_code(struct code *code, const struct renumbering *numbers)
{
    code->function = numbers->functions[code->function];
    code->object = numbers->objects[code->object];
}

void dep_sums_define(struct dep_sums *sums, const struct profile *profile,
                     const struct renumbering *numbers)
{
    struct sums *known = sums->definitions;
    sums->statements = g_renew(uint32_t, sums->statements, profile->dep_statements->len);
    sums->loops = g_renew(uint32_t, sums->loops, profile->dep_loops->len);
    sums->globals = g_renew(uint32_t, sums->globals, profile->dep_globals->len);
    for (guint i = 0; i < profile->dep_statements->len; i++) {
        struct dep_statement row = *profile_dep_statement(profile, i);
        renumber_code(&row.start, numbers);
        sums->statements[i] =
            number_of(&known[RECORD_DEP_STATEMENTS], NUMBERS(row.start.function, row.start.object,
                                                             row.start.offset, row.has_line));
    }
    for (guint i = 0; i < profile->dep_loops->len; i++) {
        const struct dep_loop *row = profile_dep_loop(profile, i);
        sums->loops[i] =
            number_of(&known[RECORD_DEP_LOOPS],
                      NUMBERS(sums->statements[row->head], sums->statements[row->closing]));
    }
    g_autoptr(GHashTable) namesakes = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < profile->dep_globals->len; i++) {
        void *symbol = (void *)g_intern_string(profile->dep_globals->pdata[i]);
        guint n_before = GPOINTER_TO_UINT(g_hash_table_lookup(namesakes, symbol));
        g_hash_table_insert(namesakes, symbol, GUINT_TO_POINTER(n_before + 1));
        sums->globals[i] =
            number_of(&known[RECORD_DEP_GLOBALS], NUMBERS((uintptr_t)symbol, n_before));
        if (sums->globals[i] == sums->symbols->len)
            g_ptr_array_add(sums->symbols, symbol);
    }
}

static uint32_t renumber_end(const struct dep_sums *sums, const struct flow_row *row, uint32_t end,
                             const struct renumbering *numbers)
{
    if (!(row->flags & FLOW_OF_EVENTS))
        return sums->statements[end];
    if (!end)
        return 0;
    return 2 * MIN(numbers->events[(end - 1) / 2], DEP_MAX_EVENTS) + 2 - end % 2;
}

static void add_flow(const struct dep_sums *sums, struct dep_period *period,
                     const struct flow_row *row, const struct renumbering *numbers)
{
    uint64_t through = row->through == THROUGH_GLOBAL ? sums->globals[row->through_number]
                       : row->through == THROUGH_HEAP ? numbers->nodes[row->through_number]
                                                      : row->through_number;
    uint64_t *values = sums_values(
        &period->of[RECORD_DEP_PLACED_FLOWS], N_FLOW_VALUES,
        NUMBERS(row->thread, row->kind, row->flags, renumber_end(sums, row, row->from, numbers),
                renumber_end(sums, row, row->to, numbers),
                row->loop ? sums->loops[row->loop - 1] + 1 : 0,
                through * DEP_THROUGH_LIMIT + row->through, numbers->functions[row->owner],
                row->depth_bytes, sums->statements[row->inner_from],
                sums->statements[row->inner_to]));
    const uint64_t example[] = { row->from_bytes, row->to_bytes, row->distance,
                                 row->size_bytes, row->offset,   row->block_bytes };
    if (!values[0])
        memcpy(values + 2, example, sizeof example);
    values[0] += row->count;
    values[1] += row->n_repeats;
    values[FLOW_DISTANCE] = MIN(values[FLOW_DISTANCE], row->distance);
}

static void renumber_verdict(const struct dep_sums *sums, struct loop_verdict *verdict,
                             const struct renumbering *numbers)
{
    verdict->function = numbers->functions[verdict->function];
    renumber_code(&verdict->head, numbers);
    renumber_code(&verdict->at_line, numbers);
    for (int reason = 0; reason < N_LOOP_REASONS; reason++)
        renumber_code(&verdict->reason_code[reason], numbers);
    FOR_EACH_ITEM (struct loop_fact, fact, verdict->facts) {
        struct dep_place *place = &fact->place;
        place->number = place->kind == PLACE_GLOBAL  ? sums->globals[place->number]
                        : place->kind == PLACE_HEAP  ? numbers->nodes[place->number]
                        : place->kind == PLACE_FRAME ? numbers->functions[place->number]
                                                     : place->number;
        struct code *codes[] = { &fact->from, &fact->to, &fact->own_from, &fact->own_to };
        for (size_t i = 0; i < G_N_ELEMENTS(codes); i++)
            renumber_code(codes[i], numbers);
    }
}

static void add_verdicts(const struct dep_sums *sums, struct dep_period *period,
                         const struct selection *range, const struct renumbering *numbers)
{
    g_auto(owned_dep_survey) survey;
    dep_survey_init(&survey, range);
    for (uint32_t function = 0; function < range->profile->functions->len; function++) {
        if (!survey.has_lines[function] ||
            !survey.figures[SUBJECT_FUNCTION][function].values[DEP_SERIAL])
            continue;
        g_autoptr(GArray) dependences = dependences_of_function(&survey, function, false);
        g_autoptr(GArray) verdicts = merged_verdicts_of(&survey, function, dependences);
        guint merged = numbers->functions[function];
        g_ptr_array_set_size(period->verdicts, (int)MAX(period->verdicts->len, merged + 1));
        if (!period->verdicts->pdata[merged])
            period->verdicts->pdata[merged] = merged_verdicts_new();
        FOR_EACH_ITEM (struct loop_verdict, verdict, verdicts) {
            if (verdicts_are_guesses(range->profile) && verdict->verdict < VERDICT_SERIAL) {
                verdict->verdict = VERDICT_UNKNOWN;
                loop_verdict_add_reason(verdict, REASON_OBSCURE_CODE, verdict->head);
            }
            renumber_verdict(sums, verdict, numbers);
            merged_verdicts_add(period->verdicts->pdata[merged], verdict);
        }
    }
}

void dep_sums_add(struct dep_sums *sums, guint number, const struct selection *range,
                  const struct renumbering *numbers)
{
    const struct profile *profile = range->profile;
    if (!profile_has_deps(profile))
        return;
    g_array_set_size(sums->periods, MAX(sums->periods->len, number + 1));
    struct dep_period *period = &g_array_index(sums->periods, struct dep_period, number);
    if (!period->verdicts)
        period->verdicts = g_ptr_array_new_with_free_func(free_verdicts);
    FOR_EACH_ROW (i, range, ROWS_FLOWS)
        add_flow(sums, period, profile_flow_row(profile, i), numbers);
    const uint32_t *subjects[N_DEP_SUBJECTS] = { [SUBJECT_FUNCTION] = numbers->functions,
                                                 [SUBJECT_LOOP] = sums->loops,
                                                 [SUBJECT_LONGEST_ITERATION] = sums->loops,
                                                 [SUBJECT_RECURSION] = sums->statements };
    FOR_EACH_ROW (i, range, ROWS_DEP_FIGURES) {
        const struct dep_figure_row *row = profile_dep_figure_row(profile, i);
        sums_add(&period->of[RECORD_DEP_FIGURES], 3,
                 NUMBERS(row->thread, row->subject, subjects[row->subject][row->number],
                         row->values[DEP_RUNS], row->values[DEP_SERIAL], row->values[DEP_PATH]));
    }
    const struct dep_coverage *to = &profile_moment(profile, range->to)->deps;
    uint64_t n_missed = to->n_missed - profile_moment(profile, range->from)->deps.n_missed;
    if (n_missed)
        period->stop = (struct dep_coverage){ 0, period->stop.n_missed + n_missed, to->stop_clock,
                                              to->limit_bytes };
    add_verdicts(sums, period, range, numbers);
}

void dep_sums_write(const struct dep_sums *sums, guint number, struct segment *out)
{
    if (number >= sums->periods->len)
        return;
    if (!number) {
        sums_write(sums->definitions, RECORD_DEP_STATEMENTS, out);
        sums_write(sums->definitions, RECORD_DEP_LOOPS, out);
        struct encoder *record = record_next(out, RECORD_DEP_GLOBALS);
        for (guint i = 0; i < sums->symbols->len; i++)
            encode_string(record, sums->symbols->pdata[i]);
    }
    const struct dep_period *period = &g_array_index(sums->periods, struct dep_period, number);
    sums_write(period->of, RECORD_DEP_PLACED_FLOWS, out);
    sums_write(period->of, RECORD_DEP_FIGURES, out);
    if (period->stop.n_missed)
        encode_numbers(
            record_next(out, RECORD_DEP_STOP),
            NUMBERS(period->stop.stop_clock, period->stop.limit_bytes, period->stop.n_missed));
    struct encoder *record = record_next(out, RECORD_DEP_VERDICTS);
    for (guint i = 0; i < period->verdicts->len; i++)
        if (period->verdicts->pdata[i])
            FOR_EACH_ITEM (const struct loop_verdict, verdict, (GArray *)period->verdicts->pdata[i])
                merged_verdict_encode(verdict, record);
}
