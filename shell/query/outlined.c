#include "shell/query/outlined.h"
#include "shell/base/arrays.h"

#include "core/base/symbol_name.h"
#include "shell/profile/function_names.h"
#include "shell/profile/source.h"
#include "shell/profile/unit_lines.h"
#include "shell/query/parallel_nodes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct finder {
    const struct profile *profile;
    const struct parallel_nodes *nodes;
    struct outlined *all;
    /* The contexts of the calls that make tasks, and of libomp's that start regions. */
    GArray *spawns;
    GArray *forks;
};

static const char *symbol_of(const struct finder *finder, uint32_t function)
{
    return profile_function(finder->profile, function)->symbol;
}

static uint32_t caller_of(const struct finder *finder, uint32_t node)
{
    return profile_call_site(finder->profile, profile_node(finder->profile, node)->site)->function;
}

static enum parallel_call call_at(const struct finder *finder, uint32_t node)
{
    return finder->nodes->calls[profile_node(finder->profile, node)->function];
}

/* The nearest at or above the node; or 0. */
static uint32_t find_fork(const struct finder *finder, uint32_t node)
{
    while (node && call_at(finder, node) != PARALLEL_FORK_GNU &&
           call_at(finder, node) != PARALLEL_FORK_LLVM)
        node = profile_node(finder->profile, node)->parent;
    return node;
}

static void look_at_node(const struct finder *finder, uint32_t id)
{
    const struct node *node = profile_node(finder->profile, id);
    struct outlined *outlined = &finder->all[node->function];
    uint32_t caller = caller_of(finder, id);
    const char *symbol = symbol_of(finder, node->function);
    if (call_at(finder, id) == PARALLEL_SPAWN_GNU || call_at(finder, id) == PARALLEL_PREPARE_TASK)
        g_array_append_val(finder->spawns, id);
    if (call_at(finder, id) == PARALLEL_FORK_LLVM)
        g_array_append_val(finder->forks, id);
    if (!(finder->nodes->parts[id] & NODE_IN_BODY) ||
        (outlined->kind == OUTLINED_REGION && outlined->origin))
        return;
    bool is_clangs = strstr(symbol, "omp_outlined");
    if (is_clangs &&
        (strstr(symbol, "_debug__") || strstr(symbol_of(finder, caller), "omp_task_entry"))) {
        *outlined = (struct outlined){ OUTLINED_INNER, .origin = id };
    } else if (!(finder->nodes->parts[id] & NODE_IS_BODY)) {
        return;
    } else if (finder->nodes->calls[caller] == PARALLEL_FORK_GNU ||
               strstr(symbol_of(finder, caller), "microtask")) {
        *outlined = (struct outlined){ OUTLINED_REGION, .origin = find_fork(finder, id) };
    } else if (is_clangs) {
        /* With `if (0)`, the program calls it. */
        *outlined = (struct outlined){ OUTLINED_REGION, .origin = id };
    } else if (!outlined->kind) {
        outlined->kind = OUTLINED_TASK;
    }
}

static struct source_frame innermost_at(const struct finder *finder, uint32_t node)
{
    const GArray *frames =
        source_call_frames(finder->profile, profile_node(finder->profile, node)->site);
    return g_array_index(frames, struct source_frame, 0);
}

/* No argument of a call is recorded, so it is the one on the nearest line. */
static uint32_t find_nearest(const struct finder *finder, const GArray *calls,
                             const struct outlined *body)
{
    uint32_t best = 0;
    int least = INT32_MAX;
    FOR_EACH_ITEM (const uint32_t, node, calls) {
        struct source_frame frame = innermost_at(finder, *node);
        int distance = frame.file == body->file ? abs(frame.line - body->line) : INT32_MAX - 1;
        if (distance < least) {
            best = *node;
            least = distance;
        }
    }
    return best;
}

/* A body's entry has the directive's line, and with no prologue also that of its first statement.
 * gcc gives the call that line too, or an earlier one. */
static int directive_line(const struct finder *finder, uint32_t function,
                          const struct outlined *outlined)
{
    struct source_frame call =
        outlined->origin ? innermost_at(finder, outlined->origin) : (struct source_frame){ 0 };
    int least = call.file == outlined->file && call.line <= outlined->line ? call.line : 1;
    Dwarf_Addr address = 0;
    struct debug_info *info = binaries_debug_info(
        finder->profile, &profile_function(finder->profile, function)->entry, &address);
    struct unit_lines *lines = info ? debug_info_lines(info, address) : NULL;
    int first =
        lines ? unit_lines_find_first(lines, address, outlined->file, least, outlined->line) : 0;
    return first ? first : outlined->line;
}

static void find_line(const struct finder *finder, uint32_t function, struct outlined *outlined)
{
    struct source_frame frame = source_entry(finder->profile, function);
    outlined->file = frame.line ? frame.file : NULL;
    outlined->line = frame.line;
    if (outlined->kind == OUTLINED_TASK)
        outlined->origin = find_nearest(finder, finder->spawns, outlined);
    /* Folded recursion puts a nested region's body under the outer call. */
    bool is_llvms = outlined->kind == OUTLINED_REGION && outlined->line &&
                    call_at(finder, outlined->origin) == PARALLEL_FORK_LLVM;
    if (is_llvms && innermost_at(finder, outlined->origin).line != outlined->line)
        outlined->origin = find_nearest(finder, finder->forks, outlined);
    if (outlined->line)
        outlined->line = directive_line(finder, function, outlined);
}

/* NULL unless gcc's name for the body tells. */
static const char *holder_by_name(const struct finder *finder, uint32_t function)
{
    const char *name = names_function(finder->profile, function);
    const char *suffix = strstr(name, "._omp_fn");
    g_autofree char *stem = suffix ? g_strndup(name, (size_t)(suffix - name)) : NULL;
    return stem && !symbol_name_may_be_fortran(stem) ? g_intern_string(stem) : NULL;
}

/* From inside a body, the search goes on with that body's own origin. */
static const char *find_holder(const struct finder *finder, uint32_t function)
{
    enum {
        MAX_NESTING = 16
    };
    for (int depth = 0; depth < MAX_NESTING; depth++) {
        const char *stem = holder_by_name(finder, function);
        uint32_t origin = finder->all[function].origin;
        if (stem || !origin)
            return stem ? stem : g_intern_string(names_function(finder->profile, function));
        struct source_frame frame = innermost_at(finder, origin);
        function = caller_of(finder, origin);
        if (frame.is_inlined || !finder->all[function].kind)
            return frame.function;
    }
    return g_intern_string(names_function(finder->profile, function));
}

static void make_name(const struct finder *finder, uint32_t function, struct outlined *outlined)
{
    const struct outlined *whole = outlined;
    if (outlined->kind == OUTLINED_INNER && finder->all[caller_of(finder, outlined->origin)].kind) {
        function = caller_of(finder, outlined->origin);
        whole = &finder->all[function];
    }
    outlined->function = find_holder(finder, function);
    g_autofree char *place =
        whole->line ? source_position(whole->file, whole->line)
                    : g_strdup_printf("0x%" PRIx64,
                                      profile_function(finder->profile, function)->entry.offset);
    g_autofree char *name =
        g_strdup_printf("%s (%s%s at %s)", outlined->function, whole == outlined ? "" : "body of ",
                        whole->kind == OUTLINED_TASK ? "task" : "parallel region", place);
    outlined->name = g_intern_string(name);
}

struct outlined *outlined_list(const struct profile *profile)
{
    profile = profile->recorded ? profile->recorded : profile;
    g_autoptr(GArray) spawns = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) forks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    struct finder finder = { profile, parallel_nodes_of(profile),
                             g_new0(struct outlined, profile->functions->len + 1), spawns, forks };
    for (uint32_t id = 1; finder.nodes->has_bodies && id < profile->nodes->len; id++)
        look_at_node(&finder, id);
    FOR_EACH_ITEM (const struct region_row, row, profile->rows[ROWS_REGIONS])
        if (finder.all[row->body].kind != OUTLINED_REGION)
            finder.all[row->body] = (struct outlined){ OUTLINED_REGION, .origin = row->node };
    for (uint32_t id = 0; id < profile->functions->len; id++)
        if (finder.all[id].kind)
            find_line(&finder, id, &finder.all[id]);
    for (uint32_t id = 0; id < profile->functions->len; id++)
        if (finder.all[id].kind)
            make_name(&finder, id, &finder.all[id]);
    return finder.all;
}
