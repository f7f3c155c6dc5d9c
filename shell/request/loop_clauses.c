#include "shell/request/loop_clauses.h"

#include "shell/profile/entries.h"
#include "shell/request/loop_aliases.h"
#include "shell/request/loop_blind_spots.h"
#include "shell/request/loop_overlaps.h"
#include "shell/request/loop_uses.h"

#include <dwarf.h>

struct drafter {
    struct loop_clauses *found;
    const struct loop_text *text;
    bool is_optimised;
    /* The interned texts and roots of all that the facts are about. */
    GHashTable *seen;
};

static bool is_private(enum loop_role role)
{
    return role >= ROLE_PRIVATE && role <= ROLE_LASTPRIVATE;
}

static void block(const struct drafter *drafter, const struct clause *clause)
{
    struct loop_fact fact = clause->fact;
    if (!is_private(fact.role) && fact.role != ROLE_COPY && fact.kind != DEP_RAW) {
        fact = (struct loop_fact){ .from = fact.to,
                                   .to = fact.from,
                                   .own_from = fact.own_to,
                                   .own_to = fact.own_from,
                                   .distance = fact.distance,
                                   .count = fact.count };
    } else if (is_private(fact.role) && fact.kind == DEP_RAW) {
        fact.kind = DEP_WAW;
    }
    blockers_add(drafter->found->blockers, drafter->text->sources, &fact, &clause->name,
                 &drafter->text->home);
}

/* Fields, elements, instructions and merged runs each give a variable a fact of their own. */
static void add_clause(const struct drafter *drafter, const struct clause *new)
{
    FOR_EACH_ITEM (struct clause, known, drafter->found->clauses) {
        if (known->item != new->item ||
            (new->is_informal && known->name.identity != new->name.identity))
            continue;
        enum loop_role role = new->fact.role;
        /* An optimiser keeps a copy of a counter or a sum for the code after the loop. */
        if ((is_private(role) && is_private(known->fact.role)) ||
            (drafter->is_optimised && is_private(known->fact.role))) {
            bool needs_first = known->needs_first || new->needs_first;
            if (role > known->fact.role || !is_private(role))
                *known = *new;
            known->needs_first = needs_first && is_private(known->fact.role);
        } else if (!(drafter->is_optimised && is_private(role)) &&
                   (role != known->fact.role || known->fact.op != new->fact.op ||
                    known->step != new->step)) {
            block(drafter, is_private(role) ? known : new);
        }
        known->is_informal |= new->is_informal;
        known->fact.is_unsigned |= new->fact.is_unsigned;
        return;
    }
    g_array_append_vals(drafter->found->clauses, new, 1);
}

/* An optimiser makes those, and the source tells whether the counter is read later. */
static bool is_copy_of_counter(const struct drafter *drafter, const struct clause *clause)
{
    const struct loop_text *text = drafter->text;
    const struct dep_name *name = &clause->name;
    return drafter->is_optimised && clause->fact.role <= ROLE_REDUCTION &&
           name->text == g_intern_string(text->loop.counter) &&
           loop_use_of(text, name->root) == USE_NONE &&
           (name->is_certain ||
            token_line(text->tokens, text->loop.body + 1) > name->spot.frame.line);
}

static bool is_in_own_frame(const struct loop_text *text, const struct loop_fact *fact)
{
    return fact->place.kind == PLACE_FRAME && fact->place.number == text->home.code.function;
}

/* The variable of the loop's own function that has the fact's bytes; or NULL. */
static const struct variable *find_holder(const struct loop_text *text,
                                          const struct loop_fact *fact)
{
    if (!is_in_own_frame(text, fact))
        return NULL;
    const struct variable *found = NULL;
    FOR_EACH_ITEM (const struct variable, each, text->around)
        if (variable_is_in_frame(text->sources->survey->profile, each, &text->home.code,
                                 fact->place.offset, &(uint64_t){ 0 }) &&
            (!found || (each->is_in_scope && !loop_text_declares(text, each))))
            found = each;
    return found;
}

/* Whether the threads' copies of it take care of themselves. */
static bool needs_no_clause(const struct drafter *drafter, const struct clause *clause)
{
    const struct loop_text *text = drafter->text;
    const struct dep_name *name = &clause->name;
    const struct loop_fact *fact = &clause->fact;
    bool is_in_call = fact->place.kind == PLACE_REGISTER || is_in_own_frame(text, fact);
    if (fact->role == ROLE_COUNTER || is_copy_of_counter(drafter, clause))
        return true;
    if (fact->role > ROLE_LASTPRIVATE && fact->role != ROLE_COPY)
        return false;
    /* Unoptimised code leaves nothing in a register but a variable that is declared so. */
    if (fact->place.kind == PLACE_REGISTER && !name->is_certain && !drafter->is_optimised)
        return true;
    /* A register that is named after a moving element has only its address. */
    if (!name->root ||
        (fact->place.kind == PLACE_REGISTER && !name->is_certain && clause_name_moves(text, name)))
        return is_in_call && !fact->place.is_spread &&
               (fact->role <= ROLE_FIRSTPRIVATE ||
                (fact->role == ROLE_LASTPRIVATE && text->is_found && drafter->is_optimised));
    /* A reference stands for a variable that may be declared on the other side of the loop's head.
     */
    const struct variable *holder = name->variable.is_alias ? find_holder(text, fact) : NULL;
    if (holder)
        return loop_text_declares(text, holder);
    if (name->variable.name && loop_text_declares(text, &name->variable))
        return is_in_call &&
               (name->is_certain || variable_is_array(&name->variable) || dep_name_is_plain(name));
    return name->text == g_intern_string(text->loop.counter) && fact->role != ROLE_LASTPRIVATE;
}

static enum reduction_op operation_of(enum use use)
{
    return use == USE_ANY      ? REDUCE_ANY
           : use == USE_ALL    ? REDUCE_ALL
           : use == USE_SUMMED ? REDUCE_SUM
                               : REDUCE_NONE;
}

static void take_fact(const struct drafter *drafter, const struct loop_fact *fact)
{
    const struct loop_text *text = drafter->text;
    struct clause clause = { dep_name_of(text->sources, fact, &text->home), *fact };
    const struct dep_name *name = &clause.name;
    enum use use = dep_name_is_plain(name) ? loop_use_of(text, name->root) : USE_NONE;
    /* Branches hide such an operation from the run. */
    if (fact->role >= ROLE_PRIVATE && fact->role != ROLE_UNSURE &&
        (use == USE_ANY || use == USE_ALL)) {
        clause.fact.role = ROLE_REDUCTION;
        clause.fact.op = operation_of(use);
    }
    clause.needs_first = clause.fact.role == ROLE_FIRSTPRIVATE;
    /* An optimiser tests whichever counter it likes. */
    if (fact->role == ROLE_COUNTER && text->loop.counter && name->root &&
        !g_str_equal(name->root, text->loop.counter))
        clause.fact.role = ROLE_LINEAR;
    if (clause.fact.role == ROLE_COUNTER && !text->loop.counter)
        g_hash_table_add(drafter->seen, (void *)name->text);
    drafter->found->has_nameless |=
        !name->root && fact->place.kind == PLACE_FRAME && is_private(fact->role);
    if (needs_no_clause(drafter, &clause) || fact->role == ROLE_UNSURE)
        return;
    drafter->found->carries |= clause.fact.role == ROLE_CARRIED && fact->op == REDUCE_NONE;
    /* Such a sum is one of the optimiser's counters, and has its name from a line nearby. */
    drafter->found->is_in_doubt |= fact->role == ROLE_REDUCTION &&
                                   fact->place.kind == PLACE_REGISTER && !text->is_certain &&
                                   !name->is_certain && name->root && clause_name_moves(text, name);
    /* The optimiser may compute the last value of what the source carries. */
    if (drafter->is_optimised && is_private(clause.fact.role) && use >= USE_STEPPED)
        return;
    /* A count that goes up in every iteration is as well a sum, unless it is used. */
    if (clause.fact.role == ROLE_LINEAR && use == USE_SUMMED &&
        !clause_find_step(&clause, text, drafter->is_optimised))
        clause.fact =
            (struct loop_fact){ .role = ROLE_REDUCTION, .op = REDUCE_SUM, .place = fact->place };
    g_hash_table_add(drafter->seen, (void *)name->text);
    if (clause_find_item(&clause, text, drafter->is_optimised)) {
        g_hash_table_add(drafter->seen, (void *)clause.item);
        add_clause(drafter, &clause);
    } else {
        block(drafter, &clause);
    }
}

static void add_written(const struct drafter *drafter, const char *name, enum loop_role role)
{
    struct clause clause = { { name, name }, { .role = role }, name };
    loop_text_look_up(drafter->text, name, &clause.name.variable);
    clause.fact.op =
        role == ROLE_REDUCTION ? operation_of(loop_use_of(drafter->text, name)) : REDUCE_NONE;
    clause.step = role == ROLE_LINEAR ? loop_step_of(drafter->text, name) : NULL;
    g_array_append_val(drafter->found->clauses, clause);
}

static bool is_floating(const struct variable *variable)
{
    return variable->type &&
           entry_number((Dwarf_Die *)&variable->type->die, DW_AT_encoding, 0) == DW_ATE_float;
}

/* For a variable that the run says nothing of. False if the source does not settle it. */
static bool take_variable(const struct drafter *drafter, const char *name)
{
    const struct loop_text *text = drafter->text;
    enum use use = loop_use_of(text, name);
    struct variable variable = { 0 };
    loop_text_look_up(text, name, &variable);
    if (use == USE_NONE)
        return true;
    if (!loop_text_may_list(text, name))
        return false;
    bool is_read_later = loop_is_read_later(text, name);
    if (use == USE_ALWAYS_SET || (use == USE_SET && !is_read_later))
        add_written(drafter, name, is_read_later ? ROLE_LASTPRIVATE : ROLE_PRIVATE);
    else if (use == USE_STEPPED && !variable_has_parts(&variable) && !is_floating(&variable))
        add_written(drafter, name, ROLE_LINEAR);
    else if (operation_of(use) && variable.type && variable.type->kind == TYPE_SCALAR)
        add_written(drafter, name, ROLE_REDUCTION);
    else if (use == USE_MAYBE_SET && !is_read_later && !drafter->is_optimised)
        add_written(drafter, name, ROLE_FIRSTPRIVATE);
    else
        return false;
    return true;
}

/* The same for a field or an element. Those that stay in memory were seen, unless the optimiser
 * has moved the store out of the loop. */
static bool take_part(const struct drafter *drafter, const struct assignment *assignment)
{
    const struct loop_text *text = drafter->text;
    const char *root = g_intern_string(token_text(text->tokens, assignment->root));
    struct variable variable = { 0 };
    if (g_hash_table_contains(drafter->seen, root))
        return true;
    bool is_local = loop_text_look_up(text, root, &variable) && variable_has_parts(&variable) &&
                    variable.is_automatic && !variable.is_alias &&
                    variable.type->kind != TYPE_DESCRIPTOR;
    bool is_taken_apart =
        is_local && drafter->is_optimised && variable.type->size_bytes &&
        !variable_is_in_memory(text->sources->survey->profile, &variable, &text->home.code);
    bool is_unplaced =
        is_local && drafter->found->has_nameless &&
        !variable_has_known_place(text->sources->survey->profile, &variable, &text->home.code);
    if ((is_taken_apart || is_unplaced) &&
        (!text->loop.counter ||
         tokens_find_variable(text->tokens, assignment->target, text->loop.counter) < 0)) {
        drafter->found->is_in_doubt = true;
        return false;
    }
    return !loop_text_is_fixed(text, assignment) &&
           !(drafter->is_optimised && loop_may_overlap(text, assignment));
}

static void note_unseen(const struct drafter *drafter, const char *name, int at)
{
    drafter->found->is_in_doubt |= drafter->is_optimised;
    if (drafter->found->unseen)
        return;
    drafter->found->unseen = name;
    drafter->found->unseen_line = token_line(drafter->text->tokens, at);
}

static void take_source(const struct drafter *drafter)
{
    const struct loop_text *text = drafter->text;
    const char *counter = g_intern_string(text->loop.counter);
    struct variable variable;
    if (counter && !g_hash_table_contains(drafter->seen, counter) &&
        loop_text_look_up(text, counter, &variable) && variable.is_automatic &&
        !loop_text_declares_name(text, counter) && loop_is_read_later(text, counter))
        add_written(drafter, counter, ROLE_LASTPRIVATE);
    FOR_EACH_ITEM (const struct assignment, assignment, text->assignments) {
        const char *target = tokens_join(text->tokens, assignment->target);
        if (assignment->is_declaration || target == counter ||
            !g_hash_table_add(drafter->seen, (void *)target))
            continue;
        bool is_settled = assignment_is_plain(assignment) ? take_variable(drafter, target)
                                                          : take_part(drafter, assignment);
        if (!is_settled)
            note_unseen(drafter, target, assignment->sign);
    }
    struct blind_spot spot = drafter->is_optimised ? loop_find_blind_spot(text, drafter->seen)
                                                   : (struct blind_spot){ 0 };
    if (spot.name)
        note_unseen(drafter, spot.name, spot.at);
}

static void block_by_name(const struct drafter *drafter, const char *name, enum dep_kind kind)
{
    const struct source_frame *head = &drafter->text->home.frame;
    struct blocker blocker = { name, 0, false, kind, head->line, head->line, *head, *head, 1 };
    g_array_append_val(drafter->found->blockers, blocker);
}

/* The counter is private too, though no clause says so. */
static void take_aliases(const struct drafter *drafter)
{
    const struct loop_text *text = drafter->text;
    const char *counter = g_intern_string(text->loop.counter);
    bool is_counter_blocked = false;
    FOR_EACH_ITEM (struct clause, clause, drafter->found->clauses) {
        if (!clause->name.root || !loop_has_alias_of(text, clause->name.root))
            continue;
        if (clause->fact.role == ROLE_REDUCTION) {
            clause->is_informal = true;
            continue;
        }
        clause->name.text = clause->name.root;
        clause->name.identity = 0;
        block_by_name(drafter, clause->name.root,
                      clause->fact.role == ROLE_LINEAR ? DEP_RAW : DEP_WAW);
    }
    FOR_EACH_ITEM (const struct blocker, blocker, drafter->found->blockers)
        is_counter_blocked |= blocker->name == counter;
    if (counter && !is_counter_blocked && loop_has_alias_of(text, counter))
        block_by_name(drafter, counter, DEP_WAW);
}

static int compare_clauses(const void *first, const void *second)
{
    const struct clause *a = first;
    const struct clause *b = second;
    return COMPARE(b->fact.role == ROLE_REDUCTION, a->fact.role == ROLE_REDUCTION)
               ?: COMPARE(a->fact.role == ROLE_LINEAR, b->fact.role == ROLE_LINEAR)
               ?: COMPARE(a->fact.role, b->fact.role) ?: g_strcmp0(a->item, b->item);
}

static void drop_blocked(struct loop_clauses *found)
{
    for (guint i = found->clauses->len; i--;) {
        const struct dep_name *name = &g_array_index(found->clauses, struct clause, i).name;
        bool is_blocked = false;
        FOR_EACH_ITEM (const struct blocker, blocker, found->blockers)
            is_blocked |= blocker->name == name->text && blocker->identity == name->identity;
        if (is_blocked)
            g_array_remove_index(found->clauses, i);
    }
}

void loop_clauses_init(struct loop_clauses *found, const struct loop_text *text,
                       const GArray *facts, bool is_optimised)
{
    *found =
        (struct loop_clauses){ g_array_new(FALSE, FALSE, sizeof(struct clause)), blockers_new() };
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct drafter drafter = { found, text, is_optimised, seen };
    FOR_EACH_ITEM (const struct loop_fact, fact, facts)
        take_fact(&drafter, fact);
    take_source(&drafter);
    /* Only the source tells what an optimiser has removed, and this loop has no place in it. */
    const struct source_frame *home = &text->home.frame;
    found->is_in_doubt |= is_optimised && text->tokens->all->len && !text->is_found &&
                          home->line <= (home->scope ? home->scope->line : 0);
    take_aliases(&drafter);
    drop_blocked(found);
    g_array_sort(found->clauses, compare_clauses);
    blockers_sort(found->blockers);
}

void loop_clauses_clear(struct loop_clauses *found)
{
    g_array_unref(found->clauses);
    g_array_unref(found->blockers);
}
