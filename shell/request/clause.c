#include "shell/request/clause.h"

#include "shell/profile/entries.h"
#include "shell/request/loop_uses.h"

#include <dwarf.h>
#include <inttypes.h>

enum {
    /* Each thread has its copy on its stack. */
    MAX_REDUCED_ARRAY_BYTES = 1 << 20
};

static bool statement_mentions(const struct loop_text *text, const struct code *code,
                               const char *name)
{
    int line = dep_sources_spot(text->sources, code, text->home.inlining).frame.line;
    return tokens_find_variable(text->tokens, tokens_around_line(text->tokens, line), name) >= 0;
}

/* A clause gives the loop's text another variable of that name. Callees and pointers that were made
 * before the loop go on using the old one. */
static bool is_reached_by_name(const struct loop_text *text, const struct clause *clause)
{
    const struct dep_name *name = &clause->name;
    const struct loop_fact *fact = &clause->fact;
    struct variable visible;
    if (!name->root || !loop_text_may_list(text, name->root) ||
        (loop_text_look_up(text, name->root, &visible) && name->variable.name &&
         name->variable.is_automatic != visible.is_automatic))
        return false;
    bool is_written_here = loop_text_has_line(text, &name->spot.frame);
    if (!fact->is_indirect && is_written_here)
        return true;
    bool is_local = name->variable.is_automatic && name->variable.inlining == text->home.inlining;
    if (is_local && name->is_certain && !name->variable.is_alias)
        return !fact->is_indirect || (statement_mentions(text, &fact->own_from, name->root) &&
                                      statement_mentions(text, &fact->own_to, name->root));
    if (name->is_certain && variable_is_array(&name->variable))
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
        /* A callee may read any element. */
        if (!is_one_element && !tokens->is_fortran && end == at + 1)
            return false;
        FOR_EACH_ITEM (const struct assignment, assignment, text->assignments)
            is_target |= token_line(tokens, assignment->root) == token_line(tokens, at) &&
                         g_str_has_prefix(tokens_join(tokens, assignment->target), use);
        if (is_one_element ? use != name->text : !is_target)
            return false;
    }
    return text->is_found;
}

static bool is_of_member(const struct dep_name *name)
{
    int depth = 0;
    for (const char *at = name->text; *at; at++) {
        depth += (*at == '[' || *at == '(') - (*at == ']' || *at == ')');
        if (!depth && strchr(".%-", *at))
            return true;
    }
    return false;
}

static bool adds_to_itself(const struct source_tokens *tokens, const struct assignment *assignment)
{
    int first = assignment->sign + 1;
    struct token_range same = { first, first + assignment->target.end - assignment->target.first };
    return token_is(tokens, assignment->sign, "+= -= ++ --") ||
           (token_is(tokens, assignment->sign, "=") && token_is(tokens, same.end, "+ -") &&
            tokens_join(tokens, same) == tokens_join(tokens, assignment->target));
}

/* The clause takes the whole array, also the elements that only one iteration writes. */
static bool is_updated_one_way(const struct loop_text *text, const struct clause *clause)
{
    FOR_EACH_ITEM (const struct assignment, assignment, text->assignments)
        if (assignment_is_to(text->tokens, assignment, clause->name.root) &&
            tokens_join(text->tokens, assignment->target) != clause->name.text &&
            !(clause->fact.op == REDUCE_SUM && adds_to_itself(text->tokens, assignment)))
            return false;
    return true;
}

/* Then the last iteration's copy lacks what the others wrote. */
static bool has_moving_part(const struct loop_text *text, const struct dep_name *name)
{
    FOR_EACH_ITEM (const struct assignment, assignment, text->assignments)
        if (assignment_is_to(text->tokens, assignment, name->root) &&
            !assignment_is_plain(assignment) && !loop_text_is_fixed(text, assignment))
            return true;
    return false;
}

bool clause_name_moves(const struct loop_text *text, const struct dep_name *name)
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
    if (clause_name_moves(text, name))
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

/* The run's steps are in bytes, and in optimised code are those of several iterations. */
const char *clause_find_step(const struct clause *clause, const struct loop_text *text,
                             bool is_optimised)
{
    const struct data_type *type = clause->name.variable.type;
    const struct data_type *target = type ? data_type_target(type) : NULL;
    const char *written = loop_step_of(text, clause->name.root);
    int64_t step = clause->fact.step / (int64_t)(target ? MAX(target->size_bytes, 1) : 1);
    if (variable_has_parts(&clause->name.variable))
        return NULL;
    if (written || !step || is_optimised)
        return written;
    g_autofree char *number = g_strdup_printf("%" PRId64, step);
    return g_intern_string(number);
}

/* Unrolled, two steps of `m = a[i] - m` are one addition to m. */
static bool is_inverted(const struct loop_text *text, const struct dep_name *name)
{
    const struct source_tokens *tokens = text->tokens;
    struct token_range rest = text->loop.whole;
    for (int at = 0; name->root && (at = tokens_find_variable(tokens, rest, name->root)) >= 0;
         rest.first = at + 1) {
        int sign = at - 1;
        while (token_is(tokens, sign, "("))
            sign--;
        if (token_is(tokens, sign, "- / ~ !"))
            return true;
    }
    return false;
}

/* An optimiser cuts `s = (s + x) & 255` short once, after the loop. */
static bool is_cut_short(const struct loop_text *text, const struct dep_name *name)
{
    const struct source_tokens *tokens = text->tokens;
    FOR_EACH_ITEM (const struct assignment, assignment, text->assignments) {
        int sign = assignment->sign;
        if (!assignment_is_to(text->tokens, assignment, name->root) ||
            !assignment_is_plain(assignment))
            continue;
        if (token_is(tokens, sign, "&= %="))
            return true;
        /* The variable is in brackets, or the sum is masked. */
        struct token_range value = assignment_value(tokens, assignment);
        if (token_is(tokens, sign, "=") &&
            (tokens_seek(tokens, value.first, "& ; ,") != value.end ||
             (tokens_find_variable(tokens, value, name->root) >= 0 &&
              tokens_seek(tokens, value.first, name->root) >= value.end)))
            return true;
    }
    return false;
}

bool clause_find_item(struct clause *clause, const struct loop_text *text, bool is_optimised)
{
    const struct dep_name *name = &clause->name;
    bool is_reached = is_reached_by_name(text, clause);
    bool is_scalar = is_reached && dep_name_is_plain(name) && !variable_has_parts(&name->variable);
    clause->item = name->root;
    switch (clause->fact.role) {
    case ROLE_LINEAR:
        return is_scalar && (clause->step = clause_find_step(clause, text, is_optimised));
    case ROLE_PRIVATE:
    case ROLE_FIRSTPRIVATE:
    case ROLE_LASTPRIVATE:
        if (clause->fact.role == ROLE_LASTPRIVATE && has_moving_part(text, name))
            return false;
        return is_reached && (dep_name_is_plain(name) || name->is_certain ||
                              (variable_is_array(&name->variable) && name->variable.is_automatic));
    case ROLE_REDUCTION:
        if (is_optimised &&
            (is_inverted(text, name) || (clause->fact.op <= REDUCE_PRODUCT &&
                                         !clause->fact.is_floating && is_cut_short(text, name))))
            return false;
        if (is_scalar && name->variable.type && name->variable.type->kind == TYPE_POINTER) {
            clause->is_informal = true;
        } else if (!is_scalar && !(is_reached && (clause->item = spell_element(text, name)))) {
            clause->item = name->text;
            clause->is_informal = true;
        }
        clause->is_informal |= name->text == g_intern_string(text->loop.counter);
        return true;
    case ROLE_CARRIED:
        /* A histogram. */
        if (clause->fact.op == REDUCE_NONE || !is_reached || !variable_is_array(&name->variable) ||
            name->variable.type->size_bytes - 1 >= MAX_REDUCED_ARRAY_BYTES || is_of_member(name) ||
            !is_only_assigned(text, name, false) || !is_updated_one_way(text, clause))
            return false;
        clause->fact.role = ROLE_REDUCTION;
        return true;
    default:
        return false;
    }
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

bool clause_loses_sign(const struct clause *clause)
{
    const struct data_type *type = clause->name.variable.type;
    return clause->fact.op == REDUCE_MAX && clause->fact.is_unsigned && type &&
           entry_number((Dwarf_Die *)&type->die, DW_AT_encoding, 0) == DW_ATE_signed;
}

static void add_text(GPtrArray *texts, char *text)
{
    g_ptr_array_add(texts, (void *)g_intern_string(text));
    g_free(text);
}

/* A private one would need a constructor with no arguments. */
static bool has_methods(const struct variable *variable)
{
    if (!variable->type || !data_type_has_members(variable->type))
        return false;
    FOR_EACH_CHILD (child, (Dwarf_Die *)&variable->type->die)
        if (dwarf_tag(&child) == DW_TAG_subprogram && !dwarf_hasattr(&child, DW_AT_artificial))
            return true;
    return false;
}

void clause_spell(const struct clause *clause, enum language language, GPtrArray *texts)
{
    enum loop_role role = clause->fact.role == ROLE_PRIVATE && has_methods(&clause->name.variable)
                              ? ROLE_FIRSTPRIVATE
                              : clause->fact.role;
    /* The last copy replaces all of it, with the parts that the loop never writes. */
    if (role == ROLE_FIRSTPRIVATE || clause->needs_first ||
        (role == ROLE_LASTPRIVATE && variable_has_parts(&clause->name.variable)))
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
