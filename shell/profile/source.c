#include "shell/profile/source.h"

#include "shell/profile/demangle.h"
#include "shell/profile/function_names.h"
#include "shell/profile/signature.h"

#include <string.h>

GArray *source_frames_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct source_frame));
}

struct source_frame source_bare_frame(const struct profile *profile, uint32_t function)
{
    return (struct source_frame){ .function = g_intern_string(names_function(profile, function)),
                                  .symbol = profile_function(profile, function)->symbol,
                                  .is_own = true };
}

/* Drops the frames inside the directive's function, and gives that its line. */
static void move_to_directive(GArray *frames, guint first, const struct directive *directive)
{
    for (guint place = first; place < frames->len; place++) {
        struct source_frame *frame = &g_array_index(frames, struct source_frame, place);
        if (frame->function != directive->function)
            continue;
        frame->file = directive->file;
        frame->line = directive->line;
        g_array_remove_range(frames, first, place - first);
        return;
    }
}

void source_frames(const struct profile *profile, const struct code *code, GArray *frames)
{
    Dwarf_Addr address = 0;
    struct debug_info *info = binaries_debug_info(profile, code, &address);
    struct source_frame compiled = source_bare_frame(profile, code->function);
    guint first = frames->len;
    if (info)
        debug_info_frames(info, address, frames, &compiled);
    g_array_append_val(frames, compiled);
    const struct directive *directive = regrouped_directive(profile->regrouped, code);
    if (directive)
        move_to_directive(frames, first, directive);
    if (profile->cut_frames)
        profile->cut_frames(profile, code, frames);
}

const struct source_scope *source_scope_at(const struct profile *profile, const struct code *code,
                                           uint64_t *end)
{
    struct debug_info *info = binaries_prepared_debug_info(profile, code->object);
    *end = UINT64_MAX;
    return info && !profile_function(profile, code->function)->is_skimmed
               ? debug_info_scope(info, code->offset, end)
               : NULL;
}

const struct source_frame *source_choose_own(const GArray *frames, const void *unused)
{
    (void)unused;
    const struct source_frame *frame = &g_array_index(frames, struct source_frame, 0);
    while (!frame->is_own)
        frame++;
    return frame;
}

struct source_frame source_own_line(const struct profile *profile, const struct code *code)
{
    g_autoptr(GArray) frames = source_frames_new();
    source_frames(profile, code, frames);
    return *source_choose_own(frames, NULL);
}

struct source_frame source_entry(const struct profile *profile, uint32_t function)
{
    return source_own_line(profile, &profile_function(profile, function)->entry);
}

const GArray *source_call_frames(const struct profile *profile, uint32_t call_site)
{
    bool is_added = profile->recorded && call_site >= profile->recorded->call_sites->len;
    if (profile->recorded && !is_added)
        profile = profile->regrouped ? profile->regrouped->profile : profile->recorded;
    GArray *known = g_hash_table_lookup(profile->site_frames, GUINT_TO_POINTER(call_site));
    if (!known) {
        const struct code *code = profile_call_site(profile, call_site);
        known = source_frames_new();
        if (is_added) {
            struct source_frame frame = source_own_line(profile, code);
            g_array_append_val(known, frame);
        } else {
            source_frames(profile, code, known);
        }
        g_hash_table_insert(profile->site_frames, GUINT_TO_POINTER(call_site), known);
    }
    return known;
}

bool source_frame_fits(const struct source_frame *frame, const char *wanted)
{
    if (names_fits_any_way(frame->function, wanted) || g_strcmp0(frame->symbol, wanted) == 0)
        return true;
    g_autofree char *name = strchr(wanted, '(') ? names_without_signature(wanted) : NULL;
    if (!name || !names_fits_any_way(frame->function, name))
        return false;
    g_autofree char *signature = frame->copy     ? signature_of(frame->copy)
                                 : frame->symbol ? demangle(frame->symbol, true)
                                                 : NULL;
    /* Where the arguments are unknown, the name must do. */
    return !signature || names_signature_fits_any_way(signature, wanted);
}

bool source_path_matches(const char *path, const char *tail)
{
    if (!path || !*tail || !g_str_has_suffix(path, tail))
        return false;
    size_t n_before = strlen(path) - strlen(tail);
    return n_before == 0 || path[n_before - 1] == '/';
}

char *source_position(const char *file, int line)
{
    return file && line ? g_strdup_printf("%s:%d", names_file_part(file), line) : g_strdup("");
}
