#include "shell/request/dep_sources.h"

#include "shell/profile/binaries.h"
#include "shell/profile/unit_lines.h"
#include "shell/request/source_text.h"

void dep_sources_init(struct dep_sources *sources, struct report *report,
                      const struct dep_survey *survey)
{
    *sources = (struct dep_sources){
        report, survey, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)source_tokens_free)
    };
}

void dep_sources_clear(struct dep_sources *sources)
{
    g_clear_pointer(&sources->tokens, g_hash_table_unref);
}

bool dep_code_is_own(const struct dep_survey *survey, const struct code *code,
                     const struct source_frame *frame)
{
    /* Packagers map their sources there, and one who studies such a build means to. */
    return own_code_has(survey->own, code, frame) ||
           (frame->file && g_str_has_prefix(frame->file, "/usr/src/debug/") &&
            !binaries_is_system(survey->profile, code->object));
}

/* Of struct source_spot, the outermost first. There is at least one. */
static GArray *spots_of(const struct dep_sources *sources, const struct code *code)
{
    g_autoptr(GArray) frames = source_frames_new();
    source_frames(sources->survey->profile, code, frames);
    GArray *spots = g_array_new(FALSE, FALSE, sizeof(struct source_spot));
    for (guint i = frames->len; i--;) {
        struct source_spot spot = { *code, g_array_index(frames, struct source_frame, i),
                                    (int)spots->len, i == 0 };
        spot.is_own = dep_code_is_own(sources->survey, code, &spot.frame);
        g_array_append_val(spots, spot);
    }
    return spots;
}

struct source_spot dep_sources_own_spot(const struct dep_sources *sources, const struct code *code)
{
    g_autoptr(GArray) spots = spots_of(sources, code);
    struct source_spot found = g_array_index(spots, struct source_spot, spots->len - 1);
    FOR_EACH_ITEM (const struct source_spot, spot, spots)
        if (spot->is_own)
            found = *spot;
    return found;
}

struct source_spot dep_sources_spot(const struct dep_sources *sources, const struct code *code,
                                    int inlining)
{
    g_autoptr(GArray) spots = spots_of(sources, code);
    return g_array_index(spots, struct source_spot, MIN((guint)inlining, spots->len - 1));
}

struct source_spot dep_sources_spot_on(const struct dep_sources *sources, const struct code *code,
                                       const char *file, int line)
{
    g_autoptr(GArray) spots = spots_of(sources, code);
    FOR_EACH_ITEM (const struct source_spot, spot, spots)
        if (spot->frame.line == line && spot->frame.file == file)
            return *spot;
    return g_array_index(spots, struct source_spot, 0);
}

const struct source_tokens *dep_sources_tokens(struct dep_sources *sources,
                                               const struct source_spot *spot)
{
    const char *path = spot->is_own ? spot->frame.file : NULL;
    struct source_tokens *tokens = g_hash_table_lookup(sources->tokens, path);
    if (tokens)
        return tokens;
    g_autoptr(GPtrArray) lines = source_text_read(sources->report, path);
    tokens = source_tokens_new(path, lines,
                               path && variables_language(sources->survey->profile, &spot->code) ==
                                           LANGUAGE_FORTRAN);
    g_hash_table_insert(sources->tokens, (void *)path, tokens);
    return tokens;
}

static void add_file(GPtrArray *files, const struct source_tokens *tokens)
{
    if (g_ptr_array_find(files, tokens, NULL))
        return;
    g_ptr_array_add(files, (void *)tokens);
    g_ptr_array_add(files, tokens->macros);
}

GPtrArray *dep_sources_unit(struct dep_sources *sources, const struct source_spot *spot)
{
    GPtrArray *files = g_ptr_array_new();
    const struct source_tokens *own = dep_sources_tokens(sources, spot);
    add_file(files, own);
    Dwarf_Addr address = 0;
    struct debug_info *info = binaries_debug_info(sources->survey->profile, &spot->code, &address);
    struct unit_lines *lines =
        info && own->all->len && !own->is_fortran ? debug_info_lines(info, address) : NULL;
    struct source_spot other = *spot;
    for (guint i = 0; lines && i < unit_lines_count_files(lines); i++) {
        other.frame.file = unit_lines_file(lines, i);
        /* Not gcc's `<built-in>`. */
        if (other.frame.file && !g_str_has_suffix(other.frame.file, ">") &&
            !own_code_is_library_file(other.frame.file))
            add_file(files, dep_sources_tokens(sources, &other));
    }
    return files;
}

bool dep_sources_look_up(const struct dep_sources *sources, const struct source_spot *spot,
                         const GArray *around, const char *name, struct variable *variable)
{
    const struct variable *local = variables_named(around, name, spot->inlining);
    if ((!local || !local->is_in_scope) &&
        variables_find_static(sources->survey->profile, &spot->code, name, variable))
        return true;
    if (local)
        *variable = *local;
    return local != NULL;
}
