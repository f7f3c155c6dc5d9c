#include "shell/request/loop_advice.h"

#include "shell/profile/locals.h"
#include "shell/query/merged_verdicts.h"
#include "shell/request/loop_clauses.h"

enum {
    MAX_NAMED_CAUSES = 3,
    /* The columns that a line of Fortran may have. */
    FIXED_FORM_WIDTH = 72,
    FREE_FORM_WIDTH = 132,
    NARROW_WIDTH = 74,
    SERIAL_REASONS = 1 << REASON_LEAVES_EARLY | 1 << REASON_NOT_COUNTED | 1 << REASON_SYSTEM_CALL,
};

struct adviser {
    const struct loop_verdict *loop;
    struct loop_text text;
    struct loop_clauses found;
    enum language language;
    bool is_optimised;
};

static void clear_advice(void *item)
{
    struct loop_advice *advice = item;
    g_ptr_array_unref(advice->clauses);
    g_array_unref(advice->blockers);
}

GArray *loop_advice_array(void)
{
    GArray *advice = g_array_new(FALSE, FALSE, sizeof(struct loop_advice));
    g_array_set_clear_func(advice, clear_advice);
    return advice;
}

static G_GNUC_PRINTF(1, 2) const char *words(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_intern_string(text);
}

static enum verdict judge(const struct adviser *adviser)
{
    const struct loop_verdict *loop = adviser->loop;
    bool has_reduction = false;
    /* A histogram, or a logical reduction, is serial to the analysis. */
    bool is_up_to_clauses = false;
    FOR_EACH_ITEM (const struct clause, clause, adviser->found.clauses)
        has_reduction |= clause->fact.role == ROLE_REDUCTION;
    FOR_EACH_ITEM (const struct loop_fact, fact, loop->facts)
        is_up_to_clauses |= fact->role == ROLE_CARRIED;
    bool carries = adviser->found.carries;
    FOR_EACH_ITEM (const struct blocker, blocker, adviser->found.blockers)
        carries |= blocker->kind == DEP_RAW;
    if (loop->verdict == VERDICT_UNKNOWN)
        return VERDICT_UNKNOWN;
    if (carries || loop->reasons & SERIAL_REASONS ||
        (loop->verdict == VERDICT_SERIAL && !is_up_to_clauses))
        return VERDICT_SERIAL;
    if (loop->reasons || adviser->found.is_in_doubt)
        return VERDICT_UNKNOWN;
    return adviser->found.blockers->len ? VERDICT_NEEDS_COPIES
           : has_reduction              ? VERDICT_REDUCTION
                                        : VERDICT_PARALLEL;
}

static void append_names(GString *text, const char *lead, const GPtrArray *names)
{
    for (guint i = 0; i < MIN(names->len, MAX_NAMED_CAUSES); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : lead, (const char *)names->pdata[i]);
    if (names->len > MAX_NAMED_CAUSES)
        g_string_append_printf(text, " and %u more", names->len - MAX_NAMED_CAUSES);
}

/* The verdict has whole arrays, and leaves their elements to the list of blockers. */
static void add_cause(GPtrArray *names, const char *name, bool is_described)
{
    const char *whole = is_described ? name : words("%.*s", (int)strcspn(name + 1, "[(") + 1, name);
    if (!g_ptr_array_find(names, whole, NULL))
        g_ptr_array_add(names, (void *)whole);
}

static void append_blockers(GString *text, const char *lead, const GArray *blockers, bool only_raw)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH_ITEM (const struct blocker, blocker, blockers)
        if (!only_raw || blocker->kind == DEP_RAW)
            add_cause(names, blocker->name, blocker->is_described);
    append_names(text, lead, names);
}

static void append_reasons(GString *text, const struct adviser *adviser, unsigned reasons)
{
    static const char *const phrases[N_LOOP_REASONS] = {
        [REASON_LEAVES_EARLY] = "can leave early",
        [REASON_NOT_COUNTED] = "its end depends on the data",
        [REASON_SYSTEM_CALL] = "makes system calls",
        [REASON_TOO_FEW_ITERATIONS] = "too few iterations to tell",
        [REASON_OBSCURE_CODE] = "its code could not be followed",
        [REASON_UNSURE_REGISTER] = "a call may read a register that it carries",
        [REASON_SPLIT] = "the compiler has split it into parts that depend on each other",
    };
    for (enum loop_reason reason = 0; reason < N_LOOP_REASONS; reason++) {
        const struct code *code = &adviser->loop->reason_code[reason];
        if (!(reasons >> reason & 1))
            continue;
        g_string_append_printf(text, "%s%s", text->len ? "; " : "", phrases[reason]);
        int line = code->offset && code->function == adviser->loop->function
                       ? dep_sources_spot(adviser->text.sources, code, adviser->text.home.inlining)
                             .frame.line
                       : 0;
        if (line && line != adviser->text.home.frame.line)
            g_string_append_printf(text, " (line %d)", line);
    }
}

static const char *explain_parallel(const struct adviser *adviser)
{
    g_autoptr(GString) text = g_string_new("parallel");
    g_autoptr(GPtrArray) sums = g_ptr_array_new();
    bool is_rounded = false;
    FOR_EACH_ITEM (const struct clause, clause, adviser->found.clauses) {
        if (clause->fact.role != ROLE_REDUCTION)
            continue;
        add_cause(sums, clause->name.text, !clause->name.root);
        is_rounded |= clause->fact.is_floating &&
                      (clause->fact.op == REDUCE_SUM || clause->fact.op == REDUCE_PRODUCT);
    }
    append_names(text, ", as a reduction into ", sums);
    g_string_append(text, is_rounded ? " (rounding may change)" : "");
    append_blockers(text, ", given copies of ", adviser->found.blockers, false);
    return g_intern_string(text->str);
}

static const char *explain(const struct adviser *adviser, enum verdict verdict)
{
    if (verdict < VERDICT_SERIAL)
        return explain_parallel(adviser);
    unsigned reasons = adviser->loop->reasons;
    g_autoptr(GString) text = g_string_new("");
    if (verdict == VERDICT_SERIAL) {
        append_blockers(text, "carries ", adviser->found.blockers, true);
        append_reasons(text, adviser, reasons & SERIAL_REASONS);
        return words("serial%s%s", text->len ? ": " : "", text->str);
    }
    append_reasons(text, adviser, reasons);
    if (!reasons && !adviser->found.unseen && adviser->found.is_in_doubt)
        append_reasons(text, adviser, 1 << REASON_OBSCURE_CODE);
    if (!reasons && adviser->found.unseen)
        g_string_printf(text, "the compiled code does not show what %s (line %d) carries",
                        adviser->found.unseen, adviser->found.unseen_line);
    return reasons & 1 << REASON_TOO_FEW_ITERATIONS || !text->len
               ? words("too few iterations to tell")
               : words("unknown: %s%s", text->str, adviser->is_optimised ? "; try -O0" : "");
}

/* Why no line will do; NULL if one will. */
static const char *find_obstacle(const struct adviser *adviser)
{
    const struct loop_text *text = &adviser->text;
    bool has_source = text->tokens->all->len;
    int exit = source_loop_find_exit(text->tokens, &text->loop);
    if (adviser->language == LANGUAGE_OTHER)
        return words("OpenMP is for C, C++ and Fortran");
    if (!text->home.is_own)
        return words("it is a library's loop");
    if (!has_source && adviser->is_optimised)
        return words("without the source, the variables that were optimised away are unknown");
    if (has_source && !text->is_certain)
        return words("the line table does not tell which loop of the source this is");
    if (has_source && !text->loop.counter)
        return words("OpenMP needs it written as %s", adviser->language == LANGUAGE_C
                                                          ? "for (i = a; i < b; i += c)"
                                                          : "do i = a, b");
    if (has_source && loop_text_changes_counter(text))
        return words("OpenMP lets nothing but the loop's head change %s", text->loop.counter);
    if (exit >= 0)
        return words("OpenMP allows no jump out of it, as on line %d",
                     token_line(text->tokens, exit));
    FOR_EACH_ITEM (const struct clause, clause, adviser->found.clauses)
        if (clause->is_informal && !clause->name.root)
            return words("the debug information does not name what it reduces into");
        else if (clause->is_informal)
            return words("no clause reaches %s: use a local variable, or make line %d atomic",
                         clause->item, clause->name.spot.frame.line);
        else if (clause_loses_sign(clause))
            return words("%s is compared as unsigned: give it that type", clause->item);
    return NULL;
}

/* What does not fit the width goes on in a continuation line. */
static const char *spell_directive(const struct adviser *adviser, const GPtrArray *clauses,
                                   size_t width)
{
    bool is_fortran = adviser->language == LANGUAGE_FORTRAN;
    bool is_fixed = adviser->text.tokens->is_fixed_form;
    if (is_fortran)
        width = MIN(width, is_fixed ? FIXED_FORM_WIDTH : FREE_FORM_WIDTH);
    g_autoptr(GString) text =
        g_string_new(is_fortran ? "!$omp parallel do" : "#pragma omp parallel for");
    size_t start = 0;
    for (char **clause = (char **)clauses->pdata; *clause; clause++) {
        if (text->len - start + strlen(*clause) + strlen("  &") > width) {
            g_string_append(text, !is_fortran ? " \\\n" : is_fixed ? "\n" : " &\n");
            start = text->len;
            g_string_append(text, is_fortran ? "!$omp&" : "   ");
        }
        g_string_append_printf(text, " %s", *clause);
    }
    return g_intern_string(text->str);
}

static void advise(const struct adviser *adviser, struct loop_advice *advice)
{
    advice->verdict = judge(adviser);
    advice->reason = explain(adviser, advice->verdict);
    FOR_EACH_ITEM (const struct clause, clause, adviser->found.clauses)
        if (advice->verdict != VERDICT_UNKNOWN)
            clause_spell(clause, adviser->language, advice->clauses);
    g_ptr_array_add(advice->clauses, NULL);
    if (advice->verdict > VERDICT_REDUCTION || (advice->remark = find_obstacle(adviser)))
        return;
    advice->directive = spell_directive(adviser, advice->clauses, G_MAXSIZE);
    advice->narrow_directive = spell_directive(adviser, advice->clauses, NARROW_WIDTH);
    if (adviser->found.unseen)
        advice->remark = words("on another input, %s (line %d) may be shared",
                               adviser->found.unseen, adviser->found.unseen_line);
}

/* It tells the loops of one line apart. */
static const char *find_counter(struct dep_sources *sources, const struct loop_verdict *loop,
                                const struct source_spot *home)
{
    FOR_EACH_ITEM (const struct loop_fact, fact, loop->facts)
        if (fact->role == ROLE_COUNTER)
            return dep_name_of(sources, fact, home).root;
    return NULL;
}

/* Of runs that have not ended, only the average iteration is known. */
static uint64_t find_saving(const struct loop_verdict *loop)
{
    const uint64_t *values = loop->figures.values;
    if (values[DEP_ITERATIONS] <= values[DEP_RUNS])
        return 0;
    double average = (double)values[DEP_SERIAL] / (double)values[DEP_ITERATIONS];
    uint64_t least = MAX(loop->longest, (uint64_t)(average * (double)values[DEP_RUNS]));
    return values[DEP_SERIAL] - MIN(least, values[DEP_SERIAL]);
}

void loop_advice_add(GArray *all, struct dep_sources *sources, const struct loop_verdict *loop)
{
    const struct profile *profile = sources->survey->profile;
    struct source_spot home = dep_sources_spot_on(sources, &loop->at_line, loop->file, loop->line);
    home.frame.line = loop->line;
    struct adviser adviser = {
        loop,
        .language = variables_language(profile, &home.code),
        .is_optimised = locals_are_optimised(profile, loop->function),
    };
    loop_text_init(&adviser.text, sources, &home, find_counter(sources, loop, &home),
                   loop->lowest_line);
    loop_clauses_init(&adviser.found, &adviser.text, loop->facts, adviser.is_optimised);
    struct loop_advice advice = { loop->function,
                                  adviser.text.home.frame,
                                  loop->figures,
                                  find_saving(loop),
                                  .is_optimised = adviser.is_optimised,
                                  .clauses = g_ptr_array_new(),
                                  .blockers = g_array_ref(adviser.found.blockers) };
    if (verdicts_are_guesses(profile)) {
        advice.verdict = loop->verdict;
        advice.reason = loop->text;
        advice.remark = words("a guess, as the profile lacks the code that ran; record it again");
    } else {
        advise(&adviser, &advice);
    }
    if (!advice.clauses->len)
        g_ptr_array_add(advice.clauses, NULL);
    g_array_append_val(all, advice);
    loop_clauses_clear(&adviser.found);
    loop_text_clear(&adviser.text);
}
