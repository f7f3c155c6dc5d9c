#include "shell/request/dep_names.h"

#include "shell/profile/demangle.h"
#include "shell/profile/field_paths.h"
#include "shell/profile/type_names.h"
#include "shell/query/site_types.h"
#include "shell/request/dep_descriptions.h"

#include <dwarf.h>
#include <string.h>

enum fit {
    FIT_NONE,
    /* The step of a `for`, which shares its line with the body. */
    FIT_UNLIKELY,
    /* It could be any memory. */
    FIT_POSSIBLE,
    FIT_LIKELY,
    /* The debug information has its variable or its field. */
    FIT_NAMED,
};

struct inquiry {
    struct dep_sources *sources;
    const struct profile *profile;
    const struct loop_fact *fact;
    const struct source_spot *home;
    /* The instruction that writes, and the one in the home's function that leads to it. */
    struct code write;
    struct code own_write;
    /* The spot is the write itself, and no call that leads to it. */
    bool is_direct;
    const struct source_tokens *tokens;
    GArray *assignments;
    GArray *around;
    /* Interned: the innermost field that has the place, or NULL. */
    const char *member;
    struct dep_name name;
};

static const char *intern_taken(char *text)
{
    const char *interned = g_intern_string(text);
    g_free(text);
    return interned;
}

/* `front` and the path to the place in a value of that type. */
static void spell(struct inquiry *inquiry, const char *front, const struct data_type *type,
                  uint64_t offset, bool is_pointer)
{
    g_autofree char *path = g_strdup(type ? field_path_at(type, offset).text : "");
    /* The standard library's own members. */
    char *reserved = strstr(path, "._M_") ?: strstr(path, ".__");
    if (reserved)
        *reserved = 0;
    const char *last = strrchr(path, '.');
    if (last)
        inquiry->member = intern_taken(g_strndup(last + 1, strcspn(last + 1, "[")));
    g_autoptr(GString) text = g_string_new(path);
    if (variables_language(inquiry->profile, &inquiry->own_write) == LANGUAGE_FORTRAN) {
        g_strdelimit(text->str, ".", '%');
        g_strdelimit(g_strdelimit(text->str, "[", '('), "]", ')');
    } else if (is_pointer && *path == '.') {
        g_string_prepend(g_string_erase(text, 0, 1), "->");
    }
    /* A whole array goes by its name. */
    if (!last)
        g_string_truncate(text, 0);
    inquiry->name.text = intern_taken(g_strconcat(front, text->str, NULL));
}

static void take_variable(struct inquiry *inquiry, const struct variable *variable, uint64_t offset)
{
    inquiry->name.variable = *variable;
    inquiry->name.root = variable->name;
    inquiry->name.is_certain = true;
    spell(inquiry, variable->name, variable->is_alias ? NULL : variable->type, offset, false);
}

static void find_in_frame(struct inquiry *inquiry)
{
    const struct dep_place *place = &inquiry->fact->place;
    const struct code *code = place->number == inquiry->own_write.function ? &inquiry->own_write
                              : place->number == inquiry->write.function
                                  ? &inquiry->write
                                  : &profile_function(inquiry->profile, place->number)->entry;
    g_autoptr(GArray) around = variables_around(inquiry->profile, code);
    FOR_EACH_ITEM (const struct variable, variable, around) {
        uint64_t offset = 0;
        if (variable_is_in_frame(inquiry->profile, variable, code, place->offset, &offset)) {
            take_variable(inquiry, variable, offset);
            return;
        }
    }
}

static bool is_assigned(const struct inquiry *inquiry, const char *name)
{
    FOR_EACH_ITEM (const struct assignment, assignment, inquiry->assignments)
        if (assignment_is_to(inquiry->tokens, assignment, name))
            return true;
    return false;
}

/* Copies of one value share a register. The one that outlasts an iteration is declared earlier. */
static void find_in_register(struct inquiry *inquiry)
{
    const struct loop_fact *fact = inquiry->fact;
    g_autoptr(GArray) around = variables_around(inquiry->profile, &fact->to);
    const struct variable *best = NULL;
    int best_score = -1;
    FOR_EACH_ITEM (const struct variable, variable, around) {
        if (variable->inlining != inquiry->home->inlining || variable->is_alias ||
            !variable_is_in_register(inquiry->profile, variable, &fact->to, fact->place.number))
            continue;
        int score = 2 * (variable->line <= inquiry->home->frame.line) +
                    is_assigned(inquiry, variable->name);
        if (score > best_score) {
            best = variable;
            best_score = score;
        }
    }
    if (!best)
        return;
    take_variable(inquiry, best, 0);
    /* Which of its fields the register has is for the source to tell. */
    inquiry->name.text = best->name;
    inquiry->member = NULL;
}

/* `count` for `count.0`, `f.count`, `ns::f(int)::count` and `__stats_MOD_count`. */
static const char *name_in_symbol(const char *symbol)
{
    static GRegex *shape;
    if (g_once_init_enter(&shape))
        g_once_init_leave(&shape, g_regex_new("^(?:.*(?:_MOD_|::|\\.(?=\\D)))?([^.@\\[]+)",
                                              G_REGEX_RAW, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(shape, symbol, 0, &match) ? intern_taken(g_match_info_fetch(match, 1))
                                                   : g_intern_string(symbol);
}

static void find_global(struct inquiry *inquiry)
{
    const struct dep_place *place = &inquiry->fact->place;
    g_autofree char *symbol = demangle(inquiry->profile->dep_globals->pdata[place->number], false);
    const char *name = name_in_symbol(symbol);
    struct variable variable;
    bool is_visible = dep_sources_look_up(inquiry->sources, &inquiry->name.spot, inquiry->around,
                                          name, &variable) &&
                      !variable.is_automatic;
    if (is_visible ||
        variables_find_static(inquiry->profile, &inquiry->name.spot.code, name, &variable) ||
        variables_find_static(inquiry->profile, &inquiry->own_write, name, &variable))
        take_variable(inquiry, &variable, place->offset);
    else if (inquiry->is_direct)
        inquiry->name.text = inquiry->name.root = name;
}

/* By a pointer in scope to a structure that fills the block; best, one that the statement has. */
static void find_in_block(struct inquiry *inquiry)
{
    const struct dep_place *place = &inquiry->fact->place;
    const struct data_type *allocated = site_type(inquiry->profile, place->number);
    struct token_range statement =
        tokens_around_line(inquiry->tokens, inquiry->name.spot.frame.line);
    FOR_EACH_ITEM (const struct variable, variable, inquiry->around) {
        const struct data_type *type = variable->type && variable->type->kind == TYPE_POINTER
                                           ? data_type_target(variable->type)
                                           : NULL;
        if (!type || !data_type_has_members(type) || !variable->is_in_scope ||
            variable->inlining != inquiry->name.spot.inlining ||
            (allocated && data_type_has_members(allocated)
                 ? data_type_key(type) != data_type_key(allocated)
                 : type->size_bytes != place->block_bytes))
            continue;
        bool is_mentioned = tokens_find_variable(inquiry->tokens, statement, variable->name) >= 0;
        if (inquiry->name.root && !is_mentioned)
            continue;
        inquiry->name.variable = *variable;
        inquiry->name.root = variable->name;
        spell(inquiry, variable->name, type, place->offset, true);
        if (is_mentioned)
            return;
    }
    if (!inquiry->name.root && allocated && inquiry->is_direct &&
        !type_names_is_library(data_type_name(allocated)) &&
        *field_path_at(allocated, place->offset).text == '.')
        spell(inquiry, data_type_name(allocated), allocated, place->offset, false);
}

static bool is_in_head(const struct source_tokens *tokens, int at)
{
    g_autoptr(GArray) loops = source_loops_on_line(tokens, token_line(tokens, at));
    FOR_EACH_ITEM (const struct source_loop, loop, loops)
        if (loop->whole.first < at && at < loop->body)
            return true;
    return false;
}

/* The line's assignments may all be to others then, if it has a declaration or a macro too. */
static bool is_written_by_name(const struct inquiry *inquiry)
{
    if (!inquiry->name.is_certain)
        return false;
    FOR_EACH_ITEM (const struct assignment, assignment, inquiry->assignments)
        if (assignment->is_declaration &&
            assignment_is_to(inquiry->tokens, assignment, inquiry->name.root))
            return true;
    return inquiry->fact->role <= ROLE_REDUCTION && !inquiry->fact->is_indirect;
}

static enum fit fit_of(const struct inquiry *inquiry, const struct assignment *assignment)
{
    const struct dep_name *known = &inquiry->name;
    enum place_kind kind = inquiry->fact->place.kind;
    const char *root = token_text(inquiry->tokens, assignment->root);
    bool is_plain = assignment_is_plain(assignment);
    if (assignment->is_declaration ||
        (is_written_by_name(inquiry) && !g_str_equal(root, known->root)))
        return FIT_NONE;
    if (inquiry->member
            ? g_str_equal(token_text(inquiry->tokens, assignment->member), inquiry->member)
            : g_strcmp0(root, known->root) == 0 && kind != PLACE_HEAP)
        return FIT_NAMED;
    if (inquiry->member || (known->root && kind == PLACE_REGISTER))
        return FIT_NONE;
    if (!inquiry->is_direct)
        return kind == PLACE_HEAP && !is_plain ? FIT_POSSIBLE : FIT_NONE;
    struct variable variable;
    if (!is_plain ||
        !dep_sources_look_up(inquiry->sources, &known->spot, inquiry->around, root, &variable) ||
        variable.is_alias)
        return FIT_POSSIBLE;
    if (kind == PLACE_REGISTER && !is_in_head(inquiry->tokens, assignment->sign))
        return FIT_LIKELY;
    /* What steps by a constant is never in the way. */
    if (kind == PLACE_REGISTER)
        return inquiry->fact->role > ROLE_REDUCTION && assignment_step(inquiry->tokens, assignment)
                   ? FIT_NONE
                   : FIT_UNLIKELY;
    /* A variable of a common block or of a thread; or one that is spilled. */
    return !known->is_certain && kind != PLACE_HEAP &&
                   (kind == PLACE_FRAME) == variable.is_automatic
               ? FIT_POSSIBLE
               : FIT_NONE;
}

static bool is_parameter(struct variable *variable)
{
    return dwarf_tag(&variable->die) == DW_TAG_formal_parameter;
}

static void spell_as_the_source(struct inquiry *inquiry)
{
    struct dep_name *name = &inquiry->name;
    const struct assignment *best = NULL;
    enum fit best_fit = FIT_NONE;
    FOR_EACH_ITEM (const struct assignment, assignment, inquiry->assignments) {
        enum fit fit = fit_of(inquiry, assignment);
        if (fit > best_fit) {
            best = assignment;
            best_fit = fit;
        }
    }
    /* A callee's name for a parameter says less than the variable that it was given. */
    bool is_at_home = name->spot.frame.scope == inquiry->home->frame.scope;
    if (!best || (name->is_certain && best_fit < FIT_NAMED && !is_at_home))
        return;
    const char *root = g_intern_string(token_text(inquiry->tokens, best->root));
    name->text = tokens_join(inquiry->tokens, best->target);
    struct variable variable = { 0 };
    bool is_known =
        dep_sources_look_up(inquiry->sources, &name->spot, inquiry->around, root, &variable);
    /* A parameter may have the name of the caller's variable that it points to. */
    if (root == name->root &&
        (!is_known || !is_parameter(&variable) || variable.die.addr == name->variable.die.addr))
        return;
    name->root = root;
    name->is_certain = false;
    name->variable = variable;
}

static void choose_spot(struct inquiry *inquiry)
{
    struct source_spot *spot = &inquiry->name.spot;
    bool is_register = inquiry->fact->place.kind == PLACE_REGISTER;
    *spot = dep_sources_own_spot(inquiry->sources, &inquiry->write);
    inquiry->is_direct = is_register || (spot->is_own && spot->is_innermost);
    if (!spot->is_own || (is_register && spot->inlining < inquiry->home->inlining))
        *spot = dep_sources_spot(inquiry->sources, &inquiry->own_write, inquiry->home->inlining);
}

/* An optimiser makes one instruction of `if (a > m)` and `m = a`, and gives it the test's line. */
static GArray *find_assignments(const struct inquiry *inquiry)
{
    const struct source_tokens *tokens = inquiry->tokens;
    struct token_range range = tokens_around_line(tokens, inquiry->name.spot.frame.line);
    if (inquiry->fact->place.kind == PLACE_REGISTER && token_is(tokens, range.first, "if") &&
        (token_is(tokens, range.end - 1, ") {") || token_is(tokens, range.end - 2, "then")))
        range.end =
            MAX(range.end, tokens_around_line(tokens, token_line(tokens, range.end + 1)).end);
    return source_assignments(tokens, range);
}

/* A compiler's own counters and temporaries are not what their line assigns to. */
static bool may_be_temporary(const struct loop_fact *fact)
{
    return fact->role <= ROLE_FIRSTPRIVATE && !fact->is_indirect && !fact->place.is_spread &&
           (fact->place.kind == PLACE_FRAME || fact->place.kind == PLACE_REGISTER);
}

struct dep_name dep_name_of(struct dep_sources *sources, const struct loop_fact *fact,
                            const struct source_spot *home)
{
    struct inquiry inquiry = {
        sources,
        sources->survey->profile,
        fact,
        home,
        fact->kind == DEP_WAR ? fact->to : fact->from,
        fact->kind == DEP_WAR ? fact->own_to : fact->own_from,
    };
    struct dep_name *name = &inquiry.name;
    choose_spot(&inquiry);
    inquiry.tokens = dep_sources_tokens(sources, &name->spot);
    inquiry.assignments = find_assignments(&inquiry);
    inquiry.around = variables_around(inquiry.profile, &name->spot.code);
    if (fact->place.kind == PLACE_FRAME)
        find_in_frame(&inquiry);
    else if (fact->place.kind == PLACE_REGISTER)
        find_in_register(&inquiry);
    else if (fact->place.kind == PLACE_GLOBAL)
        find_global(&inquiry);
    else if (fact->place.kind == PLACE_HEAP)
        find_in_block(&inquiry);
    if (name->root || !may_be_temporary(fact))
        spell_as_the_source(&inquiry);
    g_array_unref(inquiry.assignments);
    g_array_unref(inquiry.around);
    if (!name->text) {
        name->text = dep_describe_place(sources, &fact->place, &inquiry.write, &inquiry.own_write);
        return *name;
    }
    /* Each function has a pointer of its own to the same block. */
    if (fact->place.kind == PLACE_GLOBAL && !name->variable.name)
        name->identity = fact->place.number;
    else if (dep_name_is_plain(name) && !name->variable.name)
        name->identity = (uintptr_t)name->spot.frame.function;
    else if (dep_name_is_plain(name) ||
             (name->variable.type && name->variable.type->kind != TYPE_POINTER))
        name->identity = (uintptr_t)name->variable.die.addr;
    return *name;
}
