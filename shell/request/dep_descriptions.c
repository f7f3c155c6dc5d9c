#include "shell/request/dep_descriptions.h"

#include "shell/profile/demangle.h"

enum {
    /* A wrapper of the allocator is no longer than this. */
    MAX_WRAPPER_TOKENS = 200
};

/* The library's function that the user's code called on the way to the write; NULL if unknown. */
static const char *find_library_entry(const struct dep_sources *sources, const struct code *write,
                                      const struct code *own_write)
{
    const struct profile *profile = sources->survey->profile;
    int line = source_own_line(profile, own_write).line;
    for (uint32_t id = ROOT_NODE + 1; id < profile->nodes->len; id++) {
        const char *entry = NULL;
        if (profile_node(profile, id)->function != write->function)
            continue;
        for (uint32_t at = id; at != ROOT_NODE; at = profile_node(profile, at)->parent) {
            const struct node *node = profile_node(profile, at);
            const struct code *site = profile_call_site(profile, node->site);
            if (!entry && dep_sources_own_spot(sources, site).is_own)
                entry = shown_function(profile, node->function);
            if (site->function == own_write->function &&
                source_own_line(profile, site).line == line)
                return entry;
        }
    }
    return NULL;
}

static bool is_returned(const struct source_tokens *tokens, const struct assignment *assignment)
{
    for (int at = assignment->sign; at < assignment->sign + MAX_WRAPPER_TOKENS; at++)
        if (token_is(tokens, at, "return") && token_is(tokens, at + 2, ";") &&
            g_str_equal(token_text(tokens, at + 1), token_text(tokens, assignment->root)))
            return assignment_is_plain(assignment);
    return false;
}

/* By the first pointer that keeps it, above any wrappers of the allocator. NULL if there is none.
 */
static char *name_by_holder(struct dep_sources *sources, uint32_t node)
{
    const struct profile *profile = sources->survey->profile;
    for (; node != ROOT_NODE; node = profile_node(profile, node)->parent) {
        struct source_spot spot = dep_sources_own_spot(
            sources, profile_call_site(profile, profile_node(profile, node)->site));
        const struct source_tokens *tokens = dep_sources_tokens(sources, &spot);
        struct token_range statement = tokens_around_line(tokens, spot.frame.line);
        g_autoptr(GArray) assignments = source_assignments(tokens, statement);
        const struct assignment *first = (void *)assignments->data;
        if (!spot.is_own)
            return NULL;
        if (token_is(tokens, statement.first, "return") ||
            (assignments->len && is_returned(tokens, first)))
            continue;
        g_autofree char *position = source_position(spot.frame.file, spot.frame.line);
        return assignments->len == 1 && token_is(tokens, first->sign, "=")
                   ? g_strdup_printf("block of %s (%s)", tokens_join(tokens, first->target),
                                     position)
                   : NULL;
    }
    return NULL;
}

static char *describe(struct dep_sources *sources, const struct dep_place *place,
                      const struct code *write, const struct code *own_write)
{
    const struct dep_survey *survey = sources->survey;
    struct source_spot spot = dep_sources_own_spot(sources, write);
    char *holder = place->kind == PLACE_HEAP ? name_by_holder(sources, place->number) : NULL;
    if (holder)
        return holder;
    const char *entry = spot.is_own ? NULL : find_library_entry(sources, write, own_write);
    if (entry)
        return g_strdup_printf("the state of %s", entry);
    if (place->kind == PLACE_HEAP)
        return dep_block_name(survey->stacks, place->number);
    if (place->kind == PLACE_GLOBAL)
        return demangle(survey->profile->dep_globals->pdata[place->number], false);
    int line = (spot.is_own ? spot : dep_sources_own_spot(sources, own_write)).frame.line;
    if (!line)
        return g_strdup("a value of the compiler's");
    return g_strdup_printf(
        place->kind == PLACE_OTHER ? "memory that line %d writes" : "a value from line %d", line);
}

const char *dep_describe_place(struct dep_sources *sources, const struct dep_place *place,
                               const struct code *write, const struct code *own_write)
{
    g_autofree char *text = describe(sources, place, write, own_write);
    return g_intern_string(text);
}
