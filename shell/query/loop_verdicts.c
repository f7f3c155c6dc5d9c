#include "shell/query/loop_verdicts.h"

#include "shell/profile/locals.h"
#include "shell/profile/unit_lines.h"
#include "shell/query/loop_exits.h"
#include "shell/query/loop_guesses.h"
#include "shell/query/loop_memory.h"
#include "shell/query/loop_scalars.h"

const char *const verdict_names[N_VERDICTS] = { "parallel", "reduction", "needs_copies", "serial",
                                                "unknown" };

/* A machine loop, of which a source loop may have several. */
struct part {
    struct loop_verdict verdict;
    const struct machine_graph *code;
    uint32_t header;
    /* Tells the inlined copies of its function apart. */
    const struct source_scope *copy;
    /* How many of the loops around it are of the same line. */
    int n_outer_alike;
    /* Its test has the line of its first instruction, so that may be the body's. */
    bool is_of_one_line;
};

void loop_verdict_clear(struct loop_verdict *verdict)
{
    g_clear_pointer(&verdict->facts, g_array_unref);
}

/* The innermost frame that is not a library's, since `i < v.size()` is the loop's line. */
static struct source_frame own_frame_at(const struct profile *profile, const struct code *code)
{
    g_autoptr(GArray) frames = source_frames_new();
    source_frames(profile, code, frames);
    FOR_EACH_ITEM (const struct source_frame, frame, frames)
        if (!frame->is_inlined || (frame->file && !own_code_is_library_file(frame->file)))
            return *frame;
    return (struct source_frame){ NULL };
}

/* Unoptimised code tests a `do` loop on its last line, so that one goes by its first. */
static void set_line(const struct profile *profile, struct loop_verdict *verdict, struct code test,
                     bool is_optimised)
{
    struct source_frame frame = own_frame_at(profile, &test);
    struct source_frame first = own_frame_at(profile, &verdict->head);
    bool is_first =
        !is_optimised && first.file == frame.file && first.line > 0 && first.line < frame.line;
    is_first |= frame.line <= 0;
    verdict->at_line = is_first ? verdict->head : test;
    verdict->line = is_first ? first.line : frame.line;
    verdict->file = is_first ? first.file : frame.file;
}

static bool is_head_or_latch(const struct part *part, uint32_t number)
{
    const struct machine_block *block = &part->code->blocks[number];
    if (block->header == part->header)
        FOR_EACH_ITEM (const uint32_t, target, block->taken)
            if (*target == part->header)
                return true;
    return number == part->header;
}

/* gcc keeps the line of a `for` whose test it has replaced, if only in a row of no length. One at a
 * block's start may be of the code before it. */
static int find_lowest_line(const struct profile *profile, const struct part *part)
{
    struct source_frame frame = own_frame_at(profile, &part->verdict.at_line);
    int lowest = 0;
    for (uint32_t i = 0; frame.scope && i < part->code->n_blocks; i++) {
        if (!is_head_or_latch(part, i))
            continue;
        const struct machine_block *block = &part->code->blocks[i];
        struct code code = machine_code_at(part->code, block->start);
        Dwarf_Addr start = 0;
        struct debug_info *info = binaries_debug_info(profile, &code, &start);
        struct unit_lines *lines = info ? debug_info_lines(info, start) : NULL;
        int line = lines ? unit_lines_find_lowest(lines, start, start + block->last - block->start,
                                                  frame.file, frame.scope->line)
                         : 0;
        lowest = line && (!lowest || line < lowest) ? line : lowest;
    }
    return lowest;
}

static void add_sighted_reasons(const struct machine *machine, struct loop_verdict *verdict)
{
    const GPtrArray *seen = machine_sightings_of_loop(machine, verdict->loop);
    for (guint i = 0; seen && i < seen->len; i++) {
        const struct dep_sighting *each = seen->pdata[i];
        if (each->kind != SIGHTING_PEEK)
            loop_verdict_add_reason(verdict,
                                    each->kind == SIGHTING_SYSTEM_CALL ? REASON_SYSTEM_CALL
                                                                       : REASON_LEAVES_EARLY,
                                    loop_code_in(machine->profile, each->numbers[1], 0));
    }
}

static bool is_same_line(const struct profile *profile, const struct code *a, const struct code *b)
{
    struct source_frame first = own_frame_at(profile, a);
    struct source_frame second = own_frame_at(profile, b);
    return first.line == second.line && first.file == second.file && first.scope == second.scope;
}

/* Whether the loop has a store of the same line as this access, which is outside it. */
static bool is_copied_out(const struct loop_inquiry *inquiry, const struct flow_end *outside)
{
    const struct value_graph *graph = inquiry->scope.graph;
    for (uint32_t block = 0; outside->is_write && outside->is_own && block < graph->code->n_blocks;
         block++) {
        const GPtrArray *accesses = graph->blocks[block].accesses;
        for (guint i = 0; inquiry->scope.has_block[block] && i < accesses->len; i++) {
            struct code inside = machine_code_at(graph->code, value_at(accesses, i)->at);
            if (value_at(accesses, i)->op == OP_STORE &&
                is_same_line(inquiry->profile, &inside, &outside->code))
                return true;
        }
    }
    return false;
}

/* The compiler may have made the first or the last iterations apart from the loop. */
static void find_split(const struct loop_inquiry *inquiry)
{
    FOR_EACH_ITEM (const struct loop_flow, flow, inquiry->flows) {
        const struct flow_row *row = flow->row;
        const struct flow_end *outside = flow->from.is_inside ? &flow->to : &flow->from;
        if (!row->loop && flow->from.is_inside != flow->to.is_inside &&
            row->through != THROUGH_LOCAL && !(row->flags & FLOW_OF_RELEASE) &&
            row->kind != DEP_WAW && is_copied_out(inquiry, outside))
            loop_verdict_add_reason(inquiry->verdict, REASON_SPLIT, outside->code);
    }
}

static void study_part(const struct dep_survey *survey, struct value_library *library,
                       struct part *part)
{
    struct loop_verdict *verdict = &part->verdict;
    const struct value_graph *graph = value_library_get(library, part->code);
    uint64_t test = verdict->head.offset;
    add_sighted_reasons(library->machine, verdict);
    if (graph->has_failed) {
        loop_verdict_add_reason(verdict, REASON_OBSCURE_CODE, verdict->head);
    } else {
        struct loop_inquiry inquiry;
        loop_inquiry_init(&inquiry, library, graph, part->header, survey->rows[verdict->function],
                          verdict);
        struct loop_ending ending =
            loop_exits_study(&inquiry.scope, loop_memory_find_iterators(&inquiry), verdict);
        inquiry.counter = ending.counter;
        test = ending.test;
        loop_scalars_study(&inquiry);
        loop_memory_study(&inquiry);
        if (graph->is_optimised)
            find_split(&inquiry);
        loop_inquiry_clear(&inquiry);
    }
    set_line(survey->profile, verdict, machine_code_at(part->code, test), graph->is_optimised);
    if (graph->is_optimised)
        verdict->lowest_line = find_lowest_line(survey->profile, part);
    part->copy = own_frame_at(survey->profile, &verdict->at_line).scope;
    part->is_of_one_line = own_frame_at(survey->profile, &verdict->head).line == verdict->line;
}

static void add_parts(const struct dep_survey *survey, struct value_library *library,
                      const struct machine_graph *code, GArray *parts)
{
    for (uint32_t header = 0; header < code->n_blocks; header++) {
        const struct machine_block *block = &code->blocks[header];
        if (block->header != header ||
            !survey->figures[SUBJECT_LOOP][block->loop].values[DEP_ITERATIONS])
            continue;
        struct part part = { { code->start.function, block->loop, 0,
                               survey->figures[SUBJECT_LOOP][block->loop],
                               .head = machine_code_at(code, block->start),
                               .facts = g_array_new(FALSE, FALSE, sizeof(struct loop_fact)) },
                             code,
                             header };
        part.verdict.longest =
            survey->figures[SUBJECT_LONGEST_ITERATION][block->loop].values[DEP_SERIAL];
        study_part(survey, library, &part);
        g_array_append_val(parts, part);
    }
}

static bool has_same_line(const struct part *a, const struct part *b)
{
    return a->verdict.line == b->verdict.line && a->verdict.file == b->verdict.file;
}

/* A compiler may give a vector loop the line of its body, and its remainder that of the `for`. */
static bool has_line_in_body(const struct profile *profile, const struct part *body,
                             const struct part *other)
{
    const struct machine_graph *code = body->code;
    if (code != other->code || body->verdict.file != other->verdict.file ||
        machine_is_in_loop(code, body->header, other->header) ||
        machine_is_in_loop(code, other->header, body->header))
        return false;
    for (uint32_t i = 0; i < code->n_blocks; i++) {
        struct cursor in = code->blocks[i].operations;
        struct machine_operation each;
        for (uint32_t n = 0; code->blocks[i].header == body->header &&
                             machine_read_operation(&code->blocks[i], &in, n, &each);
             n++) {
            struct code access = machine_code_at(code, each.at);
            if ((each.op == OP_LOAD || each.op == OP_STORE) &&
                other->verdict.line > body->verdict.line && other->is_of_one_line &&
                own_frame_at(profile, &access).line == other->verdict.line)
                return true;
        }
    }
    return false;
}

/* The parts of one copy take turns in each of its runs. */
static uint64_t over_runs(uint64_t first, uint64_t second, bool is_one_copy)
{
    return is_one_copy ? MAX(first, second) : first + second;
}

static void join(struct loop_verdict *whole, struct loop_verdict *part, bool is_one_copy)
{
    if (part->figures.values[DEP_SERIAL] > whole->figures.values[DEP_SERIAL]) {
        struct loop_verdict costlier = *part;
        *part = *whole;
        *whole = costlier;
    }
    whole->figures.values[DEP_SERIAL] += part->figures.values[DEP_SERIAL];
    whole->figures.values[DEP_ITERATIONS] += part->figures.values[DEP_ITERATIONS];
    whole->longest = over_runs(whole->longest, part->longest, is_one_copy);
    whole->figures.values[DEP_RUNS] =
        over_runs(whole->figures.values[DEP_RUNS], part->figures.values[DEP_RUNS], is_one_copy);
    for (enum loop_reason reason = 0; reason < N_LOOP_REASONS; reason++)
        if (part->reasons >> reason & 1)
            loop_verdict_add_reason(whole, reason, part->reason_code[reason]);
    g_array_append_vals(whole->facts, part->facts->data, part->facts->len);
    loop_verdict_clear(part);
}

static void join_alike(GArray *parts, bool are_of_one_copy)
{
    FOR_EACH_ITEM (struct part, part, parts)
        FOR_EACH_ITEM (struct part, other, parts)
            if (other > part && part->verdict.facts && other->verdict.facts &&
                has_same_line(part, other) && part->n_outer_alike == other->n_outer_alike &&
                (!are_of_one_copy || part->copy == other->copy))
                join(&part->verdict, &other->verdict, are_of_one_copy);
}

/* A vectorised loop and its remainder are one, and so are the copies of an inlined one. */
static void join_parts(const struct profile *profile, GArray *parts, uint32_t function)
{
    if (!locals_are_optimised(profile, function))
        return;
    FOR_EACH_ITEM (struct part, part, parts)
        FOR_EACH_ITEM (const struct part, other, parts)
            part->n_outer_alike += other != part && other->code == part->code &&
                                   has_same_line(part, other) &&
                                   machine_is_in_loop(part->code, part->header, other->header);
    join_alike(parts, true);
    join_alike(parts, false);
    FOR_EACH_ITEM (struct part, part, parts)
        FOR_EACH_ITEM (struct part, other, parts) {
            if (!part->verdict.facts || !other->verdict.facts ||
                !has_line_in_body(profile, part, other))
                continue;
            other->verdict.line = part->verdict.line;
            other->verdict.at_line = part->verdict.at_line;
            join(&part->verdict, &other->verdict, true);
        }
}

static void decide(struct loop_verdict *verdict)
{
    static const enum verdict by_role[] = {
        [ROLE_REDUCTION] = VERDICT_REDUCTION,
        [ROLE_COPY] = VERDICT_NEEDS_COPIES,
        [ROLE_CARRIED] = VERDICT_SERIAL,
        [ROLE_UNSURE] = VERDICT_PARALLEL,
    };
    FOR_EACH_ITEM (const struct loop_fact, fact, verdict->facts) {
        verdict->verdict = MAX(verdict->verdict, by_role[fact->role]);
        if (fact->role == ROLE_UNSURE)
            loop_verdict_add_reason(verdict, REASON_UNSURE_REGISTER, fact->to);
    }
    if (verdict->reasons & ((1U << REASON_TOO_FEW_ITERATIONS) - 1))
        verdict->verdict = VERDICT_SERIAL;
    const uint64_t *figures = verdict->figures.values;
    if (verdict->verdict != VERDICT_SERIAL && figures[DEP_ITERATIONS] <= figures[DEP_RUNS])
        loop_verdict_add_reason(verdict, REASON_TOO_FEW_ITERATIONS, verdict->head);
    if (verdict->verdict != VERDICT_SERIAL && verdict->reasons)
        verdict->verdict = VERDICT_UNKNOWN;
    verdict->text = verdict_names[verdict->verdict];
}

static int compare_lines(const void *first, const void *second)
{
    const struct loop_verdict *a = first;
    const struct loop_verdict *b = second;
    return COMPARE(a->line, b->line);
}

GArray *loop_verdicts_of(const struct dep_survey *survey, uint32_t function,
                         const GArray *dependences)
{
    GArray *verdicts = g_array_new(FALSE, FALSE, sizeof(struct loop_verdict));
    g_array_set_clear_func(verdicts, (GDestroyNotify)loop_verdict_clear);
    if (!survey->profile->dep_graphs->len)
        loop_guesses_add(survey, function, dependences, verdicts);
    g_autoptr(GHashTable) graphs =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)value_graph_free);
    struct value_library library = { machine_of(survey->profile), graphs };
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(struct part));
    const struct machine_graph *code = NULL;
    for (guint i = 0; (code = machine_graph(library.machine, function, i)); i++)
        add_parts(survey, &library, code, parts);
    if (parts->len > 1)
        join_parts(survey->profile, parts, function);
    FOR_EACH_ITEM (struct part, part, parts) {
        if (!part->verdict.facts)
            continue;
        decide(&part->verdict);
        g_array_append_val(verdicts, part->verdict);
    }
    g_array_sort(verdicts, compare_lines);
    return verdicts;
}
