/* Cuts the costs of contexts. A function's self cost in each part is known, so what the slices do
 * not place fills what is left of that. */
#include "shell/query/cutter.h"

#include <string.h>

struct placer {
    struct cutter *cutter;
    struct joined_rows claims;
    /* What is not taken yet: of each function's cost in each part, and of each part's total. */
    uint64_t *needs;
    uint64_t room[MAX_SEGMENT_SLICES];
    /* By node and part: whether it seems able to have run there. */
    bool *may_run;
    /* By function: its unplaced cost lies in several parts. */
    bool *is_spread;
};

static void take(uint64_t *left, uint64_t amount)
{
    *left -= MIN(*left, amount);
}

/* By function and part, over the slices that have anything of the time (from, to]. */
static uint64_t *sum_functions(const struct cutter *cutter, uint64_t from, uint64_t to)
{
    guint n_functions = cutter->profile->functions->len;
    uint64_t *sums = g_new0(uint64_t, ((size_t)n_functions + 1) * cutter->n_parts);
    FOR_EACH_PART (p, cutter) {
        for (guint i = cutter->parts[p].first; i < cutter->parts[p].end; i++) {
            const struct slice *slice = &cutter->slices[i];
            if (slice->head.clock <= from || slice->head.from_clock >= to)
                continue;
            SLICE_FOR_EACH_ROW (row, slice, SLICE_FUNCTIONS)
                if (row.item < n_functions)
                    cutter_of_function(cutter, sums, (uint32_t)row.item)[p] += row.fields[0];
        }
    }
    return sums;
}

static bool *flags_of(const struct placer *placer, uint32_t node)
{
    return placer->may_run + (size_t)node * placer->cutter->n_parts;
}

/* What has a claim ran, below all its callers. Anything else needs a caller that ran. */
static void find_possible(const struct placer *placer)
{
    const struct cutter *cutter = placer->cutter;
    const struct profile *profile = cutter->profile;
    for (uint32_t id = profile->nodes->len; id-- > ROOT_NODE + 1;)
        FOR_EACH_PART (p, cutter)
            flags_of(placer, profile_node(profile, id)->parent)[p] |= flags_of(placer, id)[p];
    for (uint32_t id = ROOT_NODE + 1; id < profile->nodes->len; id++) {
        const struct node *node = profile_node(profile, id);
        uint32_t caller = profile_call_site(profile, node->site)->function;
        const uint64_t *own = cutter_of_function(cutter, cutter->by_function, node->function);
        const uint64_t *callers = cutter_of_function(cutter, cutter->by_function, caller);
        FOR_EACH_PART (p, cutter)
            flags_of(placer, id)[p] |= function_is_pseudo(node->function) ||
                                       (flags_of(placer, node->parent)[p] && own[p] &&
                                        (callers[p] || function_is_pseudo(caller)));
    }
}

/* Returns `all`, unless the parts in which the node may run can take the amount. */
static const uint64_t *narrow(const struct placer *placer, uint32_t node, uint64_t amount,
                              const uint64_t *all, uint64_t *some)
{
    FOR_EACH_PART (p, placer->cutter)
        some[p] = flags_of(placer, node)[p] ? all[p] : 0;
    return cutter_sum(placer->cutter, some) >= amount ? some : all;
}

/* `weights` is NULL if the slice's rows lie in that part alone. */
static void claim(struct placer *placer, const struct slice_row *row, guint part, uint64_t *weights)
{
    const struct cutter *cutter = placer->cutter;
    uint32_t function = profile_node(cutter->profile, row->fields[0])->function;
    uint64_t *needs = cutter_of_function(cutter, placer->needs, function);
    uint64_t *claimed = claims_find(cutter, &placer->claims, SLICE_CONTEXTS, row->fields);
    uint64_t self[MAX_SEGMENT_SLICES];
    uint64_t calls[MAX_SEGMENT_SLICES];
    if (!weights) {
        claimed[part] += row->fields[2];
        claimed[cutter->n_parts + part] += row->fields[3];
        flags_of(placer, (uint32_t)row->fields[0])[part] = true;
        take(&needs[part], row->fields[2]);
        take(&placer->room[part], row->fields[2]);
        return;
    }
    weights = cutter_of_function(cutter, weights, function);
    FOR_EACH_PART (p, cutter)
        weights[p] = MIN(weights[p], needs[p]);
    uint64_t some[MAX_SEGMENT_SLICES];
    cutter_share(cutter, row->fields[2],
                 narrow(placer, (uint32_t)row->fields[0], row->fields[2], weights, some), row->item,
                 self);
    cutter_share(cutter, row->fields[3], self, row->item, calls);
    FOR_EACH_PART (p, cutter) {
        self[p] = MIN(self[p], MIN(needs[p], placer->room[p]));
        take(&weights[p], self[p]);
        needs[p] -= self[p];
        placer->room[p] -= self[p];
        claimed[p] += self[p];
        claimed[cutter->n_parts + p] += calls[p];
        cutter->parts[p].moment.n_estimated += placer->is_spread[function] ? self[p] : 0;
    }
}

static void claim_all(struct placer *placer, enum slice_table table, bool takes_wide_spans)
{
    const struct cutter *cutter = placer->cutter;
    for (guint i = 0; i < cutter->n_slices; i++) {
        const struct slice *slice = &cutter->slices[i];
        guint first = 0;
        guint last = 0;
        cutter_span(cutter, i, table, &first, &last);
        if ((first != last) != takes_wide_spans)
            continue;
        g_autofree uint64_t *weights =
            takes_wide_spans
                ? sum_functions(cutter, slice->head.details_from, slice->head.details_to)
                : NULL;
        SLICE_FOR_EACH_ROW (row, slice, table)
            if (row.fields[0] < cutter->profile->nodes->len)
                claim(placer, &row, first, weights);
    }
}

/* Contexts and blocks can differ on whose an instruction is. The parts' totals hold even then. */
static void place_rest(struct placer *placer, uint32_t node, uint64_t amount, uint64_t seed,
                       uint64_t *shares)
{
    const struct cutter *cutter = placer->cutter;
    uint32_t function = profile_node(cutter->profile, node)->function;
    uint64_t *needs = cutter_of_function(cutter, placer->needs, function);
    uint64_t some[MAX_SEGMENT_SLICES];
    cutter_share(cutter, MIN(amount, cutter_sum(cutter, needs)),
                 narrow(placer, node, amount, needs, some), seed, shares);
    FOR_EACH_PART (p, cutter) {
        shares[p] = MIN(shares[p], placer->room[p]);
        take(&needs[p], shares[p]);
        placer->room[p] -= shares[p];
        amount -= shares[p];
    }
    uint64_t odd[MAX_SEGMENT_SLICES];
    cutter_share(cutter, amount, placer->room, seed, odd);
    FOR_EACH_PART (p, cutter) {
        take(&placer->room[p], odd[p]);
        cutter->parts[p].moment.n_estimated +=
            (placer->is_spread[function] ? shares[p] : 0) + odd[p];
        shares[p] += odd[p];
    }
}

static void place(struct placer *placer, const struct cost_row *row, uint64_t seed)
{
    const struct cutter *cutter = placer->cutter;
    uint32_t function = profile_node(cutter->profile, row->node)->function;
    uint64_t *claimed =
        claims_look_up(&placer->claims, SLICE_CONTEXTS, (uint64_t[]){ row->node, row->lane });
    uint64_t self[MAX_SEGMENT_SLICES];
    uint64_t calls[MAX_SEGMENT_SLICES];
    uint64_t more_self[MAX_SEGMENT_SLICES];
    uint64_t more_calls[MAX_SEGMENT_SLICES];
    uint64_t rest = claims_grant(cutter, claimed, row->self_instructions, self);
    place_rest(placer, row->node, rest, seed, more_self);
    cutter_share(
        cutter,
        claims_grant(cutter, claimed ? claimed + cutter->n_parts : NULL, row->n_calls, calls),
        rest ? more_self : cutter_of_function(cutter, cutter->by_function, function), seed,
        more_calls);
    FOR_EACH_PART (p, cutter) {
        struct cost_row piece = { row->node, row->lane, self[p] + more_self[p],
                                  calls[p] + more_calls[p] };
        if (piece.self_instructions | piece.n_calls)
            cutter_put(cutter, p, ROWS_COSTS, &piece);
    }
}

static void find_spread(const struct placer *placer)
{
    const struct cutter *cutter = placer->cutter;
    for (uint32_t function = 0; function < cutter->profile->functions->len; function++) {
        guint n_parts = 0;
        FOR_EACH_PART (p, cutter)
            n_parts += cutter_of_function(cutter, placer->needs, function)[p] != 0;
        placer->is_spread[function] = n_parts > 1;
    }
}

/* Those with less choice go first, or others would take their places. */
static guint turn_of(const struct placer *placer, uint32_t node)
{
    guint n_possible = 0;
    FOR_EACH_PART (p, placer->cutter)
        n_possible += flags_of(placer, node)[p];
    return n_possible == 1 ? 0 : n_possible && n_possible < placer->cutter->n_parts ? 1 : 2;
}

void cut_costs(struct cutter *cutter)
{
    cutter->by_function = sum_functions(cutter, 0, UINT64_MAX);
    g_autofree uint64_t *needs = sum_functions(cutter, 0, UINT64_MAX);
    const struct profile *profile = cutter->profile;
    g_autofree bool *may_run = g_new0(bool, ((size_t)profile->nodes->len + 1) * cutter->n_parts);
    g_autofree bool *is_spread = g_new0(bool, profile->functions->len + 1);
    struct placer placer = { cutter, .needs = needs, .may_run = may_run, .is_spread = is_spread };
    FOR_EACH_PART (p, cutter)
        for (guint i = cutter->parts[p].first; i < cutter->parts[p].end; i++)
            placer.room[p] += cutter->slices[i].head.n_collected;
    claim_all(&placer, SLICE_CONTEXTS, false);
    claim_all(&placer, SLICE_LATE_CONTEXTS, false);
    find_possible(&placer);
    find_spread(&placer);
    claim_all(&placer, SLICE_LATE_CONTEXTS, true);
    for (guint turn = 0; turn <= 2; turn++)
        FOR_EACH_UNCUT (struct cost_row, row, cutter, ROWS_COSTS)
            if (turn_of(&placer, row.node) == turn)
                place(&placer, &row, row_at);
    joined_rows_clear(&placer.claims);
}
