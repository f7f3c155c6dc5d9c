#include "shell/query/merged_verdicts.h"

#include "shell/profile/record_reader.h"

GArray *merged_verdicts_new(void)
{
    GArray *verdicts = g_array_new(FALSE, FALSE, sizeof(struct loop_verdict));
    g_array_set_clear_func(verdicts, (GDestroyNotify)loop_verdict_clear);
    return verdicts;
}

static bool is_same_code(const struct code *a, const struct code *b)
{
    return a->function == b->function && a->object == b->object && a->offset == b->offset;
}

static void add_fact(GArray *facts, const struct loop_fact *new)
{
    FOR_EACH_ITEM (struct loop_fact, known, facts) {
        if (known->role != new->role || known->op != new->op || known->step != new->step ||
            known->kind != new->kind || known->place.kind != new->place.kind ||
            known->place.number != new->place.number || !is_same_code(&known->from, &new->from) ||
            !is_same_code(&known->to, &new->to))
            continue;
        known->count += new->count;
        known->distance = MIN(known->distance ?: new->distance, new->distance ?: known->distance);
        known->is_indirect |= new->is_indirect;
        known->place.is_spread |= new->place.is_spread;
        return;
    }
    g_array_append_vals(facts, new, 1);
}

static bool has_place(const GArray *facts, const struct dep_place *place)
{
    FOR_EACH_ITEM (const struct loop_fact, fact, facts)
        if (fact->place.kind == place->kind && fact->place.number == place->number &&
            (place->kind != PLACE_FRAME || fact->place.offset == place->offset))
            return true;
    return false;
}

/* A variable that the `others` left alone must keep its value there. */
static void add_facts(GArray *facts, const GArray *part, const GArray *others)
{
    FOR_EACH_ITEM (const struct loop_fact, fact, part) {
        struct loop_fact kept = *fact;
        add_fact(facts, fact);
        if (fact->role < ROLE_LINEAR || fact->role > ROLE_LASTPRIVATE ||
            fact->place.kind == PLACE_REGISTER || has_place(others, &fact->place))
            continue;
        kept.role = fact->role == ROLE_LINEAR ? ROLE_CARRIED : ROLE_FIRSTPRIVATE;
        add_fact(facts, &kept);
    }
}

static bool says_nothing(const struct loop_verdict *verdict)
{
    return verdict->verdict == VERDICT_UNKNOWN &&
           verdict->reasons == 1 << REASON_TOO_FEW_ITERATIONS;
}

static void join(struct loop_verdict *known, const struct loop_verdict *part)
{
    for (int i = 0; i < N_DEP_FIGURES; i++)
        known->figures.values[i] += part->figures.values[i];
    known->longest += part->longest;
    if (says_nothing(part))
        return;
    if (says_nothing(known)) {
        known->verdict = part->verdict;
        known->reasons = 0;
        g_array_unref(known->facts);
        known->facts = g_array_ref(part->facts);
    } else {
        GArray *facts = g_array_new(FALSE, FALSE, sizeof(struct loop_fact));
        add_facts(facts, known->facts, part->facts);
        add_facts(facts, part->facts, known->facts);
        g_array_unref(known->facts);
        known->facts = facts;
        known->verdict = known->verdict == VERDICT_SERIAL || part->verdict == VERDICT_SERIAL
                             ? VERDICT_SERIAL
                             : MAX(known->verdict, part->verdict);
    }
    for (int reason = 0; reason < N_LOOP_REASONS; reason++)
        if (part->reasons & ~known->reasons & 1U << reason)
            known->reason_code[reason] = part->reason_code[reason];
    known->reasons |= part->reasons;
}

static struct loop_verdict *find_same(GArray *verdicts, const struct loop_verdict *part)
{
    FOR_EACH_ITEM (struct loop_verdict, known, verdicts)
        if (known->line == part->line && known->file == part->file &&
            is_same_code(&known->head, &part->head))
            return known;
    return NULL;
}

void merged_verdicts_add(GArray *verdicts, const struct loop_verdict *part)
{
    struct loop_verdict *known = find_same(verdicts, part);
    if (known) {
        join(known, part);
        return;
    }
    g_array_append_vals(verdicts, part, 1);
    g_array_ref(part->facts);
}

static void encode_code(struct encoder *out, const struct code *code)
{
    encode_number(out, code->function);
    encode_number(out, code->object);
    encode_number(out, code->offset);
}

static void encode_fact(struct encoder *out, const struct loop_fact *fact)
{
    const struct dep_place *place = &fact->place;
    const uint64_t fields[] = {
        place->kind,
        place->number,
        place->offset,
        place->block_bytes,
        place->size_bytes,
        place->is_spread,
        fact->role,
        fact->op,
        fact->is_floating | (unsigned)fact->is_unsigned << 1,
        fact->is_indirect,
        (uint64_t)fact->step,
        fact->kind,
        fact->distance,
        fact->count,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        encode_number(out, fields[i]);
    const struct code *codes[] = { &fact->from, &fact->to, &fact->own_from, &fact->own_to };
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++)
        encode_code(out, codes[i]);
}

void merged_verdict_encode(const struct loop_verdict *verdict, struct encoder *out)
{
    struct encoder row = { 0 };
    encode_code(&row, &verdict->head);
    encode_code(&row, &verdict->at_line);
    encode_string(&row, verdict->file ?: "");
    encode_number(&row, (uint32_t)verdict->line);
    encode_number(&row, (uint32_t)verdict->lowest_line);
    for (int i = 0; i < N_DEP_FIGURES; i++)
        encode_number(&row, verdict->figures.values[i]);
    encode_number(&row, verdict->longest);
    encode_number(&row, verdict->verdict);
    encode_number(&row, verdict->reasons);
    for (int reason = 0; reason < N_LOOP_REASONS; reason++)
        if (verdict->reasons >> reason & 1)
            encode_code(&row, &verdict->reason_code[reason]);
    FOR_EACH_ITEM (const struct loop_fact, fact, verdict->facts)
        encode_fact(&row, fact);
    encode_number(out, verdict->function);
    encode_bytes(out, row.bytes, row.size_bytes);
    encoder_clear(&row);
}

static struct loop_fact decode_fact(const struct profile *profile, struct cursor *in)
{
    const uint64_t limits[] = {
        [PLACE_OTHER] = UINT32_MAX,         [PLACE_GLOBAL] = profile->dep_globals->len,
        [PLACE_HEAP] = profile->nodes->len, [PLACE_FRAME] = profile->functions->len,
        [PLACE_REGISTER] = UINT64_MAX,
    };
    struct loop_fact fact = { .place.kind = cursor_index(in, G_N_ELEMENTS(limits)) };
    uint64_t number = cursor_number(in);
    if (number >= limits[fact.place.kind])
        cursor_reject(in);
    fact.place.number = (uint32_t)number;
    CURSOR_NUMBERS(in, &fact.place.offset, &fact.place.block_bytes);
    fact.place.size_bytes = (uint32_t)cursor_number(in);
    fact.place.is_spread = cursor_number(in);
    fact.role = cursor_index(in, ROLE_UNSURE + 1);
    fact.op = cursor_index(in, N_REDUCTION_OPS);
    uint64_t arithmetic = cursor_number(in);
    fact.is_floating = arithmetic & 1;
    fact.is_unsigned = arithmetic >> 1 & 1;
    fact.is_indirect = cursor_number(in);
    fact.step = (int64_t)cursor_number(in);
    fact.kind = cursor_index(in, N_DEP_KINDS);
    CURSOR_NUMBERS(in, &fact.distance, &fact.count);
    struct code *codes[] = { &fact.from, &fact.to, &fact.own_from, &fact.own_to };
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++)
        *codes[i] = records_code(profile, in);
    return fact;
}

/* A damaged row is left out. */
static void add_row(GArray *verdicts, const struct profile *profile, const struct verdict_row *row)
{
    struct cursor in = row->bytes;
    struct loop_verdict part = { .function = row->function, .head = records_code(profile, &in) };
    part.at_line = records_code(profile, &in);
    const char *file = cursor_interned(&in);
    part.file = file && *file ? file : NULL;
    part.line = (int)cursor_index(&in, INT32_MAX);
    part.lowest_line = (int)cursor_index(&in, INT32_MAX);
    for (int i = 0; i < N_DEP_FIGURES; i++)
        part.figures.values[i] = cursor_number(&in);
    part.longest = cursor_number(&in);
    part.verdict = cursor_index(&in, N_VERDICTS);
    part.reasons = cursor_index(&in, 1U << N_LOOP_REASONS);
    for (int reason = 0; reason < N_LOOP_REASONS; reason++)
        if (part.reasons >> reason & 1)
            part.reason_code[reason] = records_code(profile, &in);
    g_autoptr(GArray) facts = part.facts = g_array_new(FALSE, FALSE, sizeof(struct loop_fact));
    while (cursor_has_more(&in)) {
        struct loop_fact fact = decode_fact(profile, &in);
        g_array_append_val(facts, fact);
    }
    if (!in.is_bad)
        merged_verdicts_add(verdicts, &part);
}

static int compare_lines(const void *a, const void *b)
{
    return COMPARE(((const struct loop_verdict *)a)->line, ((const struct loop_verdict *)b)->line);
}

GArray *merged_verdicts_of(const struct dep_survey *survey, uint32_t function,
                           const GArray *dependences)
{
    if (!profile_is_merged(survey->profile))
        return loop_verdicts_of(survey, function, dependences);
    GArray *verdicts = merged_verdicts_new();
    for (guint i = 0; i < survey->verdict_rows->len; i++) {
        const struct verdict_row *row = survey->verdict_rows->pdata[i];
        if (row->function == function)
            add_row(verdicts, survey->profile, row);
    }
    g_array_sort(verdicts, compare_lines);
    return verdicts;
}
