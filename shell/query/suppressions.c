#include "shell/query/suppressions.h"

#include "shell/base/arrays.h"
#include "shell/base/file_access.h"
#include "shell/base/pair_map.h"
#include "shell/profile/function_names.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

/* One line of an entry. */
struct step {
    struct suppression_frame frame;
    /* For fnmatch; interned. */
    const char *glob;
};

static const char *interned(GString *text)
{
    const char *lasting = g_intern_string(text->str);
    g_string_free(text, TRUE);
    return lasting;
}

static GString *append_escaped(GString *glob, struct text_span text, const char *plain)
{
    for (size_t i = 0; i < text.length; i++) {
        if (strchr(plain, text.start[i]))
            g_string_append_c(glob, '\\');
        g_string_append_c(glob, text.start[i]);
    }
    return glob;
}

/* It may stand anywhere in a name, unless ^ or $ tie it to an end. */
static const char *sanitizer_glob(struct text_span text)
{
    bool has_start = *text.start == '^';
    text = (struct text_span){ text.start + has_start, text.length - has_start };
    bool has_end = text.length && text.start[text.length - 1] == '$';
    text.length -= has_end;
    GString *glob = append_escaped(g_string_new(has_start ? "" : "*"), text, "[\\?");
    return interned(g_string_append(glob, has_end ? "" : "*"));
}

/* Our names have no versions. */
static const char *memcheck_glob(const struct suppression_frame *frame)
{
    struct text_span text = frame->glob;
    const char *version =
        frame->kind == FRAME_OF_FUNCTION ? memchr(text.start, '@', text.length) : NULL;
    text.length = version ? (size_t)(version - text.start) : text.length;
    return interned(append_escaped(g_string_new(""), text, "[\\"));
}

static void add_entry(struct suppressions *set, const char *path, struct suppression_entry *read)
{
    struct suppression entry = {
        read->style, interned(g_string_new_len(read->name.start, (gssize)read->name.length)),
        path,        read->line,
        read->kinds, g_array_new(FALSE, FALSE, sizeof(struct step))
    };
    struct step step = { 0 };
    if (read->style == SUPPRESSION_OF_SANITIZER) {
        step.glob = sanitizer_glob(read->name);
        g_array_append_val(entry.steps, step);
    }
    while (read->style == SUPPRESSION_OF_MEMCHECK &&
           suppression_next_frame(&read->frames, &step.frame)) {
        step.glob = memcheck_glob(&step.frame);
        g_array_append_val(entry.steps, step);
    }
    g_array_append_val(set->entries, entry);
}

static bool add_text(struct suppressions *set, const char *path, GBytes *text, GError **error)
{
    size_t size_bytes = 0;
    const char *bytes = g_bytes_get_data(text, &size_bytes);
    struct suppression_reader reader = suppression_reader_of(bytes ? bytes : "", size_bytes);
    for (struct suppression_entry entry; suppression_next(&reader, &entry);) {
        if (entry.style == SUPPRESSION_OF_NO_LEAK)
            set->n_others++;
        else
            add_entry(set, path, &entry);
    }
    return !reader.problem || fail(error, "%s:%u: %s", path, reader.line, reader.problem);
}

struct suppressions *suppressions_new(const struct profile *profile)
{
    profile = profile->recorded ? profile->recorded : profile;
    struct suppressions *set = g_new(struct suppressions, 1);
    *set =
        (struct suppressions){ profile, g_array_new(FALSE, FALSE, sizeof(struct suppression)),
                               .stacks = checker_stacks_new(profile), .verdicts = pair_map_new() };
    /* The tool has checked them. */
    FOR_EACH_ITEM (const struct suppression_text, file, profile->answers.scans.suppressions)
        add_text(set, file->path, file->text, NULL);
    return set;
}

void suppressions_free(struct suppressions *set)
{
    FOR_EACH_ITEM (struct suppression, entry, set->entries)
        g_array_unref(entry->steps);
    g_array_unref(set->entries);
    checker_stacks_free(set->stacks);
    g_hash_table_unref(set->verdicts);
    g_free(set);
}

bool suppressions_add_file(struct suppressions *set, const char *path, GError **error)
{
    if (file_access_denial())
        return fail(error, "cannot read the suppressions in %s: %s", path, file_access_denial());
    FILE *file = fopen(path, "re");
    char *bytes = g_malloc(MAX_SUPPRESSIONS_BYTES + 1);
    size_t size_bytes = file ? fread(bytes, 1, MAX_SUPPRESSIONS_BYTES + 1, file) : 0;
    const char *cause = !file || ferror(file)                 ? g_strerror(errno)
                        : size_bytes > MAX_SUPPRESSIONS_BYTES ? "it has more than 16 MiB"
                                                              : NULL;
    g_autoptr(GBytes) text = g_bytes_new_take(bytes, size_bytes);
    if (file)
        fclose(file);
    if (cause)
        return fail(error, "cannot read the suppressions in %s: %s", path, cause);
    FOR_EACH_ITEM (const struct suppression_text, known, set->profile->answers.scans.suppressions)
        if (g_bytes_equal(known->text, text))
            return true;
    return add_text(set, g_intern_string(path), text, error);
}

static bool fits(const char *glob, const char *text)
{
    return text && fnmatch(glob, text, 0) == 0;
}

static bool step_fits(const struct step *step, const struct checker_frame *frame, bool is_allocator)
{
    if (step->frame.kind == FRAME_OF_OBJECT)
        return fits(step->glob, frame->object) ||
               (is_allocator && strstr(step->glob, "vgpreload_"));
    if (step->frame.kind == FRAME_OF_SOURCE && is_allocator &&
        fits(step->glob, "vg_replace_malloc.c"))
        return true;
    if (step->frame.kind == FRAME_OF_SOURCE)
        return frame->file && fits(step->glob, names_file_part(frame->file)) &&
               (!step->frame.line || step->frame.line == (unsigned)frame->line);
    for (const char *const *name = frame->names; *name; name++)
        if (fits(step->glob, *name))
            return true;
    return !frame->names[0] && fits(step->glob, "???");
}

/* A frame that folding has left out is of a function that the stack still has. */
static bool may_fit_in_gap(const struct step *step, const GArray *stack)
{
    FOR_EACH_ITEM (const struct checker_frame, frame, stack)
        if (step_fits(step, frame, false))
            return true;
    return false;
}

/* Whether the steps match some innermost part of the stack. `is_due` tells for each step whether
 * those before it can have matched all frames so far. */
static bool matches_as_memcheck(const GArray *steps, const GArray *stack)
{
    g_autofree bool *is_due = g_new0(bool, steps->len + 1);
    is_due[0] = true;
    bool has_any = true;
    for (guint place = 0; has_any; place++) {
        const struct checker_frame *frame =
            place < stack->len ? &g_array_index(stack, struct checker_frame, place) : NULL;
        for (guint i = 0; i < steps->len; i++) {
            const struct step *step = &g_array_index(steps, struct step, i);
            is_due[i + 1] |=
                is_due[i] && (step->frame.kind == FRAME_ELLIPSIS ||
                              (frame && frame->follows_gap && may_fit_in_gap(step, stack)));
        }
        if (is_due[steps->len] || !frame)
            break;
        has_any = false;
        for (guint i = steps->len; i-- > 0;) {
            const struct step *step = &g_array_index(steps, struct step, i);
            bool is_ellipsis = step->frame.kind == FRAME_ELLIPSIS;
            has_any |= is_due[i];
            is_due[i + 1] |= is_due[i] && !is_ellipsis && step_fits(step, frame, place == 0);
            is_due[i] &= is_ellipsis || frame->is_gone;
        }
    }
    return is_due[steps->len];
}

static bool matches_as_sanitizer(const char *glob, const GArray *stack)
{
    FOR_EACH_ITEM (const struct checker_frame, frame, stack) {
        /* There the allocator is the sanitizer's own, and is in none of the program's files. */
        bool is_allocator = frame == (const void *)stack->data;
        if (fits(glob, frame->signature) ||
            (!is_allocator && (fits(glob, frame->object) || fits(glob, frame->file))))
            return true;
    }
    return false;
}

/* Its number, from 1; or one more than there are. */
static guint first_match(struct suppressions *set, uint32_t node, enum leak_kind kind)
{
    g_autoptr(GArray) stack = NULL;
    guint number = 1;
    FOR_EACH_ITEM (const struct suppression, entry, set->entries) {
        if (entry->kinds >> kind & 1) {
            stack = stack ? stack : checker_stack_of(set->stacks, node);
            if (entry->style == SUPPRESSION_OF_MEMCHECK
                    ? matches_as_memcheck(entry->steps, stack)
                    : matches_as_sanitizer(g_array_index(entry->steps, struct step, 0).glob, stack))
                break;
        }
        number++;
    }
    return number;
}

const struct suppression *suppressions_find(struct suppressions *set, const struct leak_row *leak)
{
    uint32_t node = profile_heap_site(set->profile, leak->site)->node;
    void *key = GSIZE_TO_POINTER((uint64_t)node * N_LEAK_KINDS + leak->kind);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(set->verdicts, key));
    if (!number) {
        number = first_match(set, node, leak->kind);
        g_hash_table_insert(set->verdicts, key, GUINT_TO_POINTER(number));
    }
    return number <= set->entries->len
               ? &g_array_index(set->entries, struct suppression, number - 1)
               : NULL;
}

bool suppressions_hide(const struct profile *profile, const struct leak_row *leak)
{
    profile = profile->recorded ? profile->recorded : profile;
    if (!profile->answers.scans.suppressions->len)
        return false;
    GData **cache = (GData **)&profile->derived;
    struct suppressions *set = g_datalist_get_data(cache, "suppressions");
    if (!set) {
        set = suppressions_new(profile);
        g_datalist_set_data_full(cache, "suppressions", set, (GDestroyNotify)suppressions_free);
    }
    return suppressions_find(set, leak) != NULL;
}

/* What would end the line, or the name, becomes a wildcard. */
static void append_line(GString *body, const char *key, const char *name)
{
    g_string_append_printf(body, "   %s", key);
    bool is_text = g_utf8_validate(name, -1, NULL);
    for (; *name; name++) {
        bool is_plain = (unsigned char)*name >= 0x80 ? is_text : *name >= ' ' && *name != 0x7f;
        g_string_append_c(body, is_plain && *name != '@' ? *name : '*');
    }
    g_string_append_c(body, '\n');
}

char *suppressions_write_body(struct suppressions *set, const struct leak_row *leak,
                              const char *kind, guint max_frames)
{
    static const char *const outermost[] = { "main", "start_thread", "(below main)", NULL };
    g_autoptr(GArray) stack =
        checker_stack_of(set->stacks, profile_heap_site(set->profile, leak->site)->node);
    GString *body = g_string_new("");
    g_string_printf(body, "   Memcheck:Leak\n   match-leak-kinds: %s\n", kind);
    guint n_frames = 0;
    bool has_gap = false;
    FOR_EACH_ITEM (const struct checker_frame, frame, stack) {
        has_gap |= frame->follows_gap;
        if (frame->is_gone)
            continue;
        if (has_gap)
            append_line(body, "...", "");
        has_gap = false;
        if (frame->names[0])
            append_line(body, "fun:", frame->names[0]);
        else
            append_line(body, "obj:", *frame->object ? frame->object : "*");
        if (++n_frames >= max_frames ||
            (frame->names[0] && g_strv_contains(outermost, frame->names[0])))
            break;
    }
    return g_string_free(body, !n_frames);
}
