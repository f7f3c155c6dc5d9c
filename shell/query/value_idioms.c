#include "shell/query/value_idioms.h"

#include "shell/base/arrays.h"
#include "shell/profile/function_names.h"

enum {
    MAX_ARM_BLOCKS = 4,
    MAX_WRAPPINGS = 8,
};

static void become(struct value *value, unsigned op, struct value *left, struct value *right)
{
    value->operands = g_renew(struct value *, value->operands, 2);
    value->operands[0] = left;
    value->operands[1] = right;
    value->n_operands = 2;
    value->op = op;
    value->number = 0;
}

bool idioms_is_choice(const struct machine *machine, uint32_t callee)
{
    return habits_is_named(machine, callee, "min max") &&
           g_str_has_prefix(names_function(machine->profile, callee), "std::");
}

/* They return a reference to one of their two arguments. */
static void replace_choice(struct value_graph *graph, GPtrArray *accesses, guint index)
{
    struct value *load = value_at(accesses, index);
    const struct value *result = value_origin(load->operands[0]);
    if (load->op != OP_LOAD || result->op != VALUE_RESULT)
        return;
    const struct value *call = result->operands[0];
    if (call->n_operands != 2 || !idioms_is_choice(graph->machine, (uint32_t)call->number))
        return;
    load->is_unsigned = strstr(names_function(graph->machine->profile, (uint32_t)call->number),
                               "<unsigned") != NULL;
    struct value *both[2];
    for (int i = 0; i < 2; i++)
        both[i] = value_add(graph, load, OP_LOAD, 1, &call->operands[i]);
    become(load, habits_is_named(graph->machine, (uint32_t)call->number, "min") ? OP_MIN : OP_MAX,
           both[0], both[1]);
    accesses->pdata[index] = both[0];
    g_ptr_array_insert(accesses, (gint)index + 1, both[1]);
}

/* One that only reads can be told to give the same for the same arguments. */
static bool is_accessor(const struct value_graph *graph, const struct value *call)
{
    return habits_is_named(graph->machine, (uint32_t)call->number,
                           "operator[] operator* at size fabs abs");
}

static void replace_result(struct value_graph *graph, struct value *result)
{
    struct value *call = result->operands[0];
    const struct habits *habits = habits_of(graph->machine, (uint32_t)call->number);
    unsigned roles = graph->machine->units[result->variable].roles;
    if (habits->op == OP_OTHER || call->n_operands != 2 || !(roles & UNIT_RESULT) ||
        !(roles & UNIT_FLOATING))
        return;
    become(result, habits->op, call->operands[0], call->operands[1]);
    result->width = habits->width;
    result->is_floating = true;
    call->is_absorbed = true;
}

void idioms_replace_calls(struct value_graph *graph)
{
    for (guint i = 0; i < graph->values->len; i++)
        if (value_at(graph->values, i)->op == VALUE_RESULT)
            replace_result(graph, value_at(graph->values, i));
    for (uint32_t block = 0; block < graph->code->n_blocks; block++) {
        struct value *call = graph->blocks[block].call;
        if (call && call->is_absorbed)
            call->n_operands = 0;
        for (guint i = 0; i < graph->blocks[block].accesses->len; i++)
            replace_choice(graph, graph->blocks[block].accesses, i);
    }
}

/* The OP_LESS that a condition or a mask comes to, or NULL. */
static const struct value *find_test(const struct value *condition, bool *is_negated)
{
    for (int i = 0; i < MAX_WRAPPINGS; i++) {
        condition = value_origin(condition);
        if (condition->op == OP_LESS)
            return condition;
        bool is_flag = condition->op == OP_COMPARE && condition->number &&
                       condition->operands[1]->is_fixed && !condition->operands[1]->offset;
        bool is_sign =
            condition->op == OP_OTHER && condition->number == SPREADS_SIGN && condition->n_operands;
        if (condition->op != OP_NOT && !is_flag && !is_sign)
            return NULL;
        *is_negated ^= condition->op == OP_NOT || (is_flag && condition->number == 1);
        condition = condition->operands[0];
    }
    return NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it. */
static bool is_alike(const struct value_graph *graph, const struct value *a, const struct value *b,
                     int depth)
{
    if (value_is_like(a, b))
        return true;
    a = value_origin(a);
    b = value_origin(b);
    bool is_repeatable = (a->op < N_MACHINE_OPS && a->op != OP_OBSCURE) || a->op == VALUE_RESULT ||
                         (a->op == VALUE_CALL && is_accessor(graph, a));
    if (!depth || !is_repeatable || a->op != b->op || a->number != b->number ||
        a->n_operands != b->n_operands)
        return false;
    for (uint32_t i = 0; i < a->n_operands; i++)
        if (!is_alike(graph, a->operands[i], b->operands[i], depth - 1))
            return false;
    return true;
}

/* So a comparison of signed lanes serves for unsigned ones. */
static bool is_biased(const struct value *test)
{
    const struct value *left = value_origin(test->operands[0]);
    const struct value *right = value_origin(test->operands[1]);
    return test->width > sizeof(uint64_t) && !test->is_floating && left->op == right->op &&
           (left->op == OP_XOR || left->op == OP_SUBTRACT) &&
           value_is_like(left->operands[1], right->operands[1]);
}

/* OP_MIN or OP_MAX if choosing so is that; else OP_OTHER. */
static unsigned extreme_of(const struct value_graph *graph, const struct value *condition,
                           const struct value *if_true, const struct value *if_false)
{
    bool is_negated = false;
    const struct value *test = find_test(condition, &is_negated);
    if (!test)
        return OP_OTHER;
    const struct value *sides[] = { value_origin(test->operands[0]),
                                    value_origin(test->operands[1]) };
    for (int i = 0; i < 2 && is_biased(test); i++)
        sides[i] = sides[i]->operands[0];
    for (int first = 0; first < 2; first++)
        if (is_alike(graph, sides[first], if_true, MAX_WRAPPINGS) &&
            is_alike(graph, sides[!first], if_false, MAX_WRAPPINGS))
            return first == is_negated ? OP_MIN : OP_MAX;
    return OP_OTHER;
}

/* `(m & a) | (~m & b)` is a choice. */
static void replace_masks(struct value *either)
{
    for (int order = 0; order < 8; order++) {
        const struct value *taken = value_origin(either->operands[order & 1]);
        const struct value *left = value_origin(either->operands[!(order & 1)]);
        if (taken->op != OP_AND || left->op != OP_AND)
            return;
        struct value *mask = taken->operands[order >> 1 & 1];
        const struct value *inverse = value_origin(left->operands[order >> 2]);
        if (inverse->op != OP_NOT || value_origin(inverse->operands[0]) != value_origin(mask))
            continue;
        /* So `fmax` passes over a NaN. */
        const struct value *test = value_origin(mask);
        const struct value *extreme = value_origin(left->operands[!(order >> 2)]);
        if (test->op == OP_OTHER && test->is_floating && test->n_operands == 2 &&
            value_is_like(test->operands[0], test->operands[1]) &&
            (extreme->op == OP_MIN || extreme->op == OP_MAX)) {
            become(either, extreme->op, extreme->operands[0], extreme->operands[1]);
            either->width = extreme->width;
            either->is_floating = true;
            return;
        }
        if (!find_test(mask, &(bool){ false }))
            continue;
        struct value *operands[] = { mask, taken->operands[!(order >> 1 & 1)],
                                     left->operands[!(order >> 2)] };
        g_free(either->operands);
        either->operands = g_memdup2(operands, sizeof operands);
        either->n_operands = G_N_ELEMENTS(operands);
        either->op = OP_SELECT;
        return;
    }
}

/* The two ways from a branch to where they meet. */
struct fork {
    struct value *branch;
    uint32_t join;
    /* The block before that on each, the taken way first. */
    uint32_t last[2];
    GPtrArray *stores;
    /* The way that has the last of those. */
    int storing_way;
};

static bool follow_arm(const struct value_graph *graph, struct fork *fork, int way)
{
    uint32_t from = fork->branch->block;
    uint32_t at = g_array_index(graph->code->blocks[from].targets, uint32_t, way);
    for (int i = 0; graph->blocks[at].sources->len == 1; i++) {
        const struct value_block *arm = &graph->blocks[at];
        if (i == MAX_ARM_BLOCKS || arm->targets->len != 1 || arm->branch ||
            (arm->call && !is_accessor(graph, arm->call)))
            return false;
        for (guint j = 0; j < arm->accesses->len; j++) {
            struct value *access = value_at(arm->accesses, j);
            bool is_return_address = arm->call && access->at == arm->call->at;
            if ((access->op == OP_STORE || access->op == VALUE_ASSIGN) && !is_return_address) {
                g_ptr_array_add(fork->stores, access);
                fork->storing_way = way;
            }
        }
        from = at;
        at = g_array_index(arm->targets, uint32_t, 0);
    }
    fork->last[way] = from;
    bool agrees = !way || fork->join == at;
    fork->join = at;
    bool is_source = false;
    FOR_EACH_ITEM (const uint32_t, source, graph->blocks[at].sources)
        is_source |= *source == from;
    return agrees && is_source;
}

static struct value **operand_from(const struct value_graph *graph, const struct value *meeting,
                                   uint32_t source)
{
    const GArray *sources = graph->blocks[meeting->block].sources;
    guint i = 0;
    while (i + 1 < sources->len && g_array_index(sources, uint32_t, i) != source)
        i++;
    return &meeting->operands[i];
}

/* The operand of the test that was read from where the store writes, or NULL. */
static struct value *find_old_value(const struct fork *fork, const struct value *store)
{
    const struct value *test = find_test(fork->branch->operands[0], &(bool){ false });
    for (int i = 0; i < 2; i++) {
        const struct value *read = test->operands[i];
        for (int n = 0; n < MAX_WRAPPINGS && (read->op == OP_MOVE || read->op == OP_PUT); n++)
            read = read->operands[0];
        if (store->op == VALUE_ASSIGN
                ? read->op == VALUE_RECALL && read->variable == store->variable
                : read->op == OP_LOAD && value_is_like(read->operands[0], store->operands[0]))
            return test->operands[i];
    }
    return NULL;
}

static struct value *new_extreme(struct value_graph *graph, const struct fork *fork,
                                 struct value *ways[2])
{
    unsigned op = extreme_of(graph, fork->branch->operands[0], ways[0], ways[1]);
    if (op == OP_OTHER)
        return NULL;
    struct value like = *find_test(fork->branch->operands[0], &(bool){ false });
    like.block = fork->branch->block;
    return value_add(graph, &like, op, 2, ways);
}

/* A branch is absorbed only if choosing one extreme is all that it does. */
static void replace_fork(struct value_graph *graph, const struct fork *fork)
{
    const GPtrArray *meetings = graph->blocks[fork->join].meetings;
    struct value *store = fork->stores->len == 1 ? value_at(fork->stores, 0) : NULL;
    struct value *old = store ? find_old_value(fork, store) : NULL;
    g_autoptr(GPtrArray) changes = g_ptr_array_new();
    guint n_explained = 0;
    if (old) {
        struct value **stored = &store->operands[store->n_operands - 1];
        struct value *ways[2] = { old, old };
        ways[fork->storing_way] = *stored;
        g_ptr_array_add(changes, stored);
        g_ptr_array_add(changes, new_extreme(graph, fork, ways));
        n_explained++;
    }
    for (guint i = 0; i < meetings->len; i++) {
        const struct value *meeting = value_at(meetings, i);
        if (meeting->same || !meeting->needed || (old && meeting->variable == store->variable))
            continue;
        struct value **places[] = { operand_from(graph, meeting, fork->last[0]),
                                    operand_from(graph, meeting, fork->last[1]) };
        if (value_is_like(*places[0], *places[1]))
            continue;
        struct value *extreme =
            new_extreme(graph, fork, (struct value *[]){ *places[0], *places[1] });
        for (int way = 0; way < 2; way++) {
            n_explained += g_ptr_array_find(fork->stores, *places[way], NULL) != FALSE;
            g_ptr_array_add(changes, places[way]);
            g_ptr_array_add(changes, extreme);
        }
    }
    if (!changes->len || n_explained != fork->stores->len || g_ptr_array_find(changes, NULL, NULL))
        return;
    for (guint i = 0; i < changes->len; i += 2)
        *(struct value **)changes->pdata[i] = value_at(changes, i + 1);
    fork->branch->is_absorbed = true;
}

void idioms_find_extremes(struct value_graph *graph)
{
    for (guint i = 0; i < graph->values->len; i++) {
        struct value *value = value_at(graph->values, i);
        if (value->op == OP_OR && value->needed)
            replace_masks(value);
        unsigned op =
            value->op == OP_SELECT && value->needed
                ? extreme_of(graph, value->operands[0], value->operands[1], value->operands[2])
                : OP_OTHER;
        if (op != OP_OTHER) {
            const struct value *test = find_test(value->operands[0], &(bool){ false });
            value->is_floating = test->is_floating;
            value->is_unsigned = test->is_unsigned || is_biased(test);
            value->width = MIN(value->width, test->width);
            become(value, op, value->operands[1], value->operands[2]);
        }
    }
    for (uint32_t block = 0; block < graph->code->n_blocks; block++) {
        g_autoptr(GPtrArray) stores = g_ptr_array_new();
        struct fork fork = { graph->blocks[block].branch, .stores = stores };
        if (fork.branch && graph->code->blocks[block].targets->len == 2 &&
            graph->blocks[block].targets->len == 2 &&
            find_test(fork.branch->operands[0], &(bool){ false }) && follow_arm(graph, &fork, 0) &&
            follow_arm(graph, &fork, 1) && fork.last[0] != fork.last[1])
            replace_fork(graph, &fork);
    }
}
