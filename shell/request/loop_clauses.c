#include "shell/request/loop_clauses.h"

#include "shell/profile/entries.h"

#include <dwarf.h>
#include <inttypes.h>

enum {
    /* Each thread has its copy on its stack. */
    MAX_REDUCED_ARRAY_BYTES = 1 << 20
};

struct drafter {
    struct loop_clauses *found;
    const struct loop_text *text;
    bool is_optimised;
    /* The interned texts and roots of all that the facts are about. */
    GHashTable *seen;
};

static bool statement_mentions(const struct loop_text *text, const struct code *code,
                               const char *name)
{
    int line = dep_sources_spot(text->sources, code, text->home.inlining).frame.line;
    return tokens_find_variable(text->tokens, tokens_around_line(text->tokens, line), name) >= 0;
}

static bool is_array(const struct dep_name *name)
{
    return name->variable.type && name->variable.type->kind == TYPE_ARRAY;
}

/* A clause gives the loop's text another variable of that name. Callees and pointers that were made
 * before the loop go on using the old one. */
static bool is_reached_by_name(const struct loop_text *text, const struct clause *clause)
{
    const struct dep_name *name = &clause->name;
    const struct loop_fact *fact = &clause->fact;
    struct variable visible;
    if (!name->root || (loop_text_look_up(text, name->root, &visible) && name->variable.name &&
                        name->variable.is_automatic != visible.is_automatic))
        return false;
    bool is_written_here = loop_text_has_line(text, &name->spot.frame);
    if (!fact->is_indirect && is_written_here)
        return true;
    bool is_local = name->variable.is_automatic && name->variable.inlining == text->home.inlining;
    if (is_local && name->is_certain && !name->variable.is_alias)
        return !fact->is_indirect || (statement_mentions(text, &fact->own_from, name->root) &&
                                      statement_mentions(text, &fact->own_to, name->root));
    if (name->is_certain && is_array(name))
        return is_written_here && fact->from.function == fact->to.function &&
               statement_mentions(text, &fact->own_from, name->root) &&
               statement_mentions(text, &fact->own_to, name->root);
    /* A pointer, a reference, a dummy argument or a member. */
    return is_written_here && (is_local || !name->variable.name) &&
           (fact->place.kind != PLACE_GLOBAL || is_local) &&
           fact->from.function == fact->to.function;
}

/* Whether the loop has the variable only in statements that assign to it. */
static bool is_only_assigned(const struct loop_text *text, const struct dep_name *name,
                             bool is_one_element)
{
    const struct source_tokens *tokens = text->tokens;
    struct token_range rest = text->loop.whole;
    for (int at = 0; (at = tokens_find_variable(tokens, rest, name->root)) >= 0;
         rest.first = at + 1) {
        int first = at - (*name->text == '*');
        int end = token_is(tokens, at + 1, "[ (") ? tokens_partner(tokens, at + 1) + 1 : at + 1;
        const char *use = tokens_join(tokens, (struct token_range){ first, end });
        bool is_target = false;
        FOR_EACH_ITEM (const struct assignment, assignment, text->assignments)
            is_target |= token_line(tokens, assignment->root) == token_line(tokens, at) &&
                         g_str_has_prefix(tokens_join(tokens, assignment->target), use);
        if (is_one_element ? use != name->text : !is_target)
            return false;
    }
    return text->is_found;
}

/* Whether it is another element in each iteration. */
static bool moves(const struct loop_text *text, const struct dep_name *name)
{
    FOR_EACH_ITEM (const struct assignment, assignment, text->assignments)
        if (!assignment_is_plain(assignment) &&
            tokens_join(text->tokens, assignment->target) == name->text)
            return !loop_text_is_fixed(text, assignment);
    return false;
}

/* `p[0:1]` for `*p`, `p[k:1]` for `p[k]`, or a whole array; NULL if it is no such element. */
static const char *spell_element(const struct loop_text *text, const struct dep_name *name)
{
    const struct data_type *type = name->variable.type;
    if (text->tokens->is_fortran || !type ||
        (type->kind != TYPE_POINTER && type->kind != TYPE_ARRAY) ||
        !is_only_assigned(text, name, true) || loop_text_declares(text, &name->variable))
        return NULL;
    if (moves(text, name))
        return NULL;
    /* clang 14 takes a section of a global for the shared one. */
    if (type->kind == TYPE_ARRAY && type->size_bytes - 1 < MAX_REDUCED_ARRAY_BYTES)
        return name->root;
    if (!name->variable.is_automatic)
        return NULL;
    g_autofree char *section =
        *name->text == '*' ? g_strdup_printf("%s[0:1]", name->root)
                           : g_strdup_printf("%.*s:1]", (int)strlen(name->text) - 1, name->text);
    return g_intern_string(section);
}

static bool has_parts(const struct variable *variable)
{
    return variable->type && variable->type->kind != TYPE_SCALAR &&
           variable->type->kind != TYPE_POINTER;
}

/* The run's steps are in bytes, and in optimised code are those of several iterations. */
static const char *spell_step(const struct drafter *drafter, const struct clause *clause)
{
    const struct data_type *type = clause->name.variable.type;
    const struct data_type *target = type ? data_type_target(type) : NULL;
    const char *written = loop_text_step(drafter->text, clause->name.root);
    int64_t step = clause->fact.step / (int64_t)(target ? MAX(target->size_bytes, 1) : 1);
    if (has_parts(&clause->name.variable))
        return NULL;
    if (written || !step || drafter->is_optimised)
        return written;
    g_autofree char *number = g_strdup_printf("%" PRId64, step);
    return g_intern_string(number);
}

/* Fills in the item; false if no clause can say it. */
static bool spell_item(const struct drafter *drafter, struct clause *clause)
{
    const struct loop_text *text = drafter->text;
    const struct dep_name *name = &clause->name;
    bool is_reached = is_reached_by_name(text, clause);
    bool is_scalar = is_reached && dep_name_is_plain(name) && !has_parts(&name->variable);
    clause->item = name->root;
    switch (clause->fact.role) {
    case ROLE_LINEAR:
        return is_scalar && (clause->step = spell_step(drafter, clause));
    case ROLE_PRIVATE:
    case ROLE_FIRSTPRIVATE:
    case ROLE_LASTPRIVATE:
        return is_reached && (dep_name_is_plain(name) || name->is_certain || is_array(name));
    case ROLE_REDUCTION:
        if (!is_scalar && !(is_reached && (clause->item = spell_element(text, name)))) {
            clause->item = name->text;
            clause->is_informal = true;
        }
        clause->is_informal |= name->text == g_intern_string(text->loop.counter);
        return true;
    case ROLE_CARRIED:
        /* A histogram. */
        if (clause->fact.op == REDUCE_NONE || !is_reached || !is_array(name) ||
            name->variable.type->size_bytes - 1 >= MAX_REDUCED_ARRAY_BYTES ||
            strpbrk(name->text, ".%") || !is_only_assigned(text, name, false))
            return false;
        clause->fact.role = ROLE_REDUCTION;
        return true;
    default:
        return false;
    }
}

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
           loop_text_use(text, name->root) == USE_NONE &&
           (name->is_certain ||
            token_line(text->tokens, text->loop.body + 1) > name->spot.frame.line);
}

/* Whether the threads' copies of it take care of themselves. */
static bool needs_no_clause(const struct drafter *drafter, const struct clause *clause)
{
    const struct loop_text *text = drafter->text;
    const struct dep_name *name = &clause->name;
    const struct loop_fact *fact = &clause->fact;
    bool is_in_call =
        fact->place.kind == PLACE_REGISTER ||
        (fact->place.kind == PLACE_FRAME && fact->place.number == text->home.code.function);
    if (fact->role == ROLE_COUNTER || is_copy_of_counter(drafter, clause))
        return true;
    if (fact->role > ROLE_LASTPRIVATE && fact->role != ROLE_COPY)
        return false;
    /* Unoptimised code leaves nothing in a register but a variable that is declared so. */
    if (fact->place.kind == PLACE_REGISTER && !name->is_certain && !drafter->is_optimised)
        return true;
    /* A register that is named after a moving element has only its address. */
    if (!name->root ||
        (fact->place.kind == PLACE_REGISTER && !name->is_certain && moves(text, name)))
        return is_in_call && !fact->place.is_spread &&
               (fact->role <= ROLE_FIRSTPRIVATE ||
                (fact->role == ROLE_LASTPRIVATE && text->is_found && drafter->is_optimised));
    if (name->variable.name && loop_text_declares(text, &name->variable))
        return is_in_call && (name->is_certain || is_array(name) || dep_name_is_plain(name));
    return name->text == g_intern_string(text->loop.counter) && fact->role != ROLE_LASTPRIVATE;
}

static void take_fact(const struct drafter *drafter, const struct loop_fact *fact)
{
    const struct loop_text *text = drafter->text;
    struct clause clause = { dep_name_of(text->sources, fact, &text->home), *fact };
    const struct dep_name *name = &clause.name;
    clause.needs_first = fact->role == ROLE_FIRSTPRIVATE;
    /* An optimiser tests whichever counter it likes. */
    if (fact->role == ROLE_COUNTER && text->loop.counter && name->root &&
        !g_str_equal(name->root, text->loop.counter))
        clause.fact.role = ROLE_LINEAR;
    if (clause.fact.role == ROLE_COUNTER && !text->loop.counter)
        g_hash_table_add(drafter->seen, (void *)name->text);
    if (needs_no_clause(drafter, &clause) || fact->role == ROLE_UNSURE)
        return;
    /* A count that goes up in every iteration is as well a sum, unless it is used. */
    if (clause.fact.role == ROLE_LINEAR && dep_name_is_plain(name) &&
        !spell_step(drafter, &clause) && loop_text_use(text, name->root) == USE_SUMMED)
        clause.fact =
            (struct loop_fact){ .role = ROLE_REDUCTION, .op = REDUCE_SUM, .place = fact->place };
    g_hash_table_add(drafter->seen, (void *)name->text);
    if (spell_item(drafter, &clause)) {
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
    clause.fact.op = role == ROLE_REDUCTION ? REDUCE_SUM : REDUCE_NONE;
    clause.step = role == ROLE_LINEAR ? loop_text_step(drafter->text, name) : NULL;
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
    enum use use = loop_text_use(text, name);
    struct variable variable = { 0 };
    loop_text_look_up(text, name, &variable);
    if (use == USE_NONE)
        return true;
    bool is_read_later = loop_text_is_read_later(text, name);
    if (use == USE_ALWAYS_SET || (use == USE_SET && !is_read_later))
        add_written(drafter, name, is_read_later ? ROLE_LASTPRIVATE : ROLE_PRIVATE);
    else if (use == USE_STEPPED && !has_parts(&variable) && !is_floating(&variable))
        add_written(drafter, name, ROLE_LINEAR);
    else if (use == USE_SUMMED && variable.type && variable.type->kind == TYPE_SCALAR)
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
    bool is_taken_apart =
        drafter->is_optimised && loop_text_look_up(text, root, &variable) && has_parts(&variable) &&
        !variable.is_alias && variable.type->kind != TYPE_DESCRIPTOR && variable.type->size_bytes &&
        !variable_is_in_memory(text->sources->survey->profile, &variable, &text->home.code);
    if (is_taken_apart &&
        (!text->loop.counter ||
         tokens_find_variable(text->tokens, assignment->target, text->loop.counter) < 0))
        return false;
    return !loop_text_is_fixed(text, assignment);
}

static void note_unseen(const struct drafter *drafter, const char *name, int at)
{
    if (drafter->found->unseen)
        return;
    drafter->found->unseen = name;
    drafter->found->unseen_line = token_line(drafter->text->tokens, at);
}

/* An inlined function may write a variable that it gets by address, and leave no store. */
static void take_addresses(const struct drafter *drafter)
{
    const struct loop_text *text = drafter->text;
    for (int at = text->loop.body; at < text->loop.whole.end; at++) {
        struct variable variable;
        if (token_is(text->tokens, at, "&") && token_is(text->tokens, at - 1, "( , =") &&
            token_is(text->tokens, at + 2, ", ) ;") &&
            loop_text_look_up(text, token_text(text->tokens, at + 1), &variable) &&
            !g_hash_table_contains(drafter->seen, variable.name) &&
            !variable_is_in_memory(text->sources->survey->profile, &variable, &text->home.code))
            note_unseen(drafter, variable.name, at);
    }
}

static void take_source(const struct drafter *drafter)
{
    const struct loop_text *text = drafter->text;
    const char *counter = g_intern_string(text->loop.counter);
    struct variable variable;
    if (counter && !g_hash_table_contains(drafter->seen, counter) &&
        loop_text_look_up(text, counter, &variable) && variable.is_automatic &&
        !loop_text_declares_name(text, counter) && loop_text_is_read_later(text, counter))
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
    if (drafter->is_optimised)
        take_addresses(drafter);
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
    drop_blocked(found);
    g_array_sort(found->clauses, compare_clauses);
    blockers_sort(found->blockers);
}

void loop_clauses_clear(struct loop_clauses *found)
{
    g_array_unref(found->clauses);
    g_array_unref(found->blockers);
}

static const char *spell_operator(const struct clause *clause, enum language language)
{
    /* In C, for Fortran's integers, and for its logicals. */
    static const char *const signs[N_REDUCTION_OPS][3] = {
        [REDUCE_NONE] = { "?", "?", "?" },         [REDUCE_SUM] = { "+", "+", "+" },
        [REDUCE_PRODUCT] = { "*", "*", "*" },      [REDUCE_AND] = { "&", "iand", ".and." },
        [REDUCE_OR] = { "|", "ior", ".or." },      [REDUCE_XOR] = { "^", "ieor", ".neqv." },
        [REDUCE_ALL] = { "&&", ".and.", ".and." }, [REDUCE_ANY] = { "||", ".or.", ".or." },
        [REDUCE_MIN] = { "min", "min", ".and." },  [REDUCE_MAX] = { "max", "max", ".or." },
    };
    const struct data_type *type = clause->name.variable.type;
    bool is_logical =
        type && entry_number((Dwarf_Die *)&type->die, DW_AT_encoding, 0) == DW_ATE_boolean;
    return signs[clause->fact.op][language == LANGUAGE_FORTRAN ? 1 + is_logical : 0];
}

static void add_text(GPtrArray *texts, char *text)
{
    g_ptr_array_add(texts, (void *)g_intern_string(text));
    g_free(text);
}

void clause_spell(const struct clause *clause, enum language language, GPtrArray *texts)
{
    enum loop_role role = clause->fact.role;
    /* The last copy replaces all of it, with the parts that the loop never writes. */
    if (role == ROLE_FIRSTPRIVATE || clause->needs_first ||
        (role == ROLE_LASTPRIVATE && has_parts(&clause->name.variable)))
        add_text(texts, g_strdup_printf("firstprivate(%s)", clause->item));
    if (role == ROLE_PRIVATE || role == ROLE_LASTPRIVATE)
        add_text(texts, g_strdup_printf("%sprivate(%s)", role == ROLE_PRIVATE ? "" : "last",
                                        clause->item));
    if (role == ROLE_LINEAR)
        add_text(texts, g_strdup_printf("linear(%s:%s)", clause->item, clause->step));
    if (role == ROLE_REDUCTION && clause->name.root)
        add_text(texts, g_strdup_printf("reduction(%s:%s)", spell_operator(clause, language),
                                        clause->item));
}
