#include "shell/export/html/files.h"

#include "shell/base/pair_map.h"
#include "shell/request/source_text.h"

enum {
    CONTEXT_LINES = 4,
    MAX_LINE_CHARACTERS = 300,
};

struct page_files {
    struct report *report;
    /* By path, a file's place plus 1; and for each place, its lines. */
    GHashTable *places[N_SIDES];
    GPtrArray *texts;
    /* The places and lines that have been asked for. */
    GHashTable *included;
    json_t *list;
};

struct page_files *page_files_new(struct report *report, json_t *list)
{
    struct page_files *files = g_new(struct page_files, 1);
    *files = (struct page_files){ report,
                                  { g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL) },
                                  g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                                  pair_map_new(),
                                  list };
    return files;
}

void page_files_free(struct page_files *files)
{
    g_hash_table_unref(files->places[OLD]);
    g_hash_table_unref(files->places[NEW]);
    g_ptr_array_unref(files->texts);
    g_hash_table_unref(files->included);
    g_free(files);
}

void page_add_text_near(json_t *lines, const GPtrArray *source, int64_t line)
{
    for (int64_t near = line - CONTEXT_LINES; near <= line + CONTEXT_LINES; near++) {
        g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, near);
        const char *text = source_text_line(source, near);
        if (!text || json_object_get(lines, number))
            continue;
        g_autofree char *shown = text_shortened(text, MAX_LINE_CHARACTERS);
        json_object_set_new(lines, number, json_string(shown));
    }
}

static bool are_same(const GPtrArray *a, const GPtrArray *b)
{
    bool is_same = a->len == b->len;
    for (guint i = 0; is_same && i < a->len; i++)
        is_same = g_str_equal(a->pdata[i], b->pdata[i]);
    return is_same;
}

static guint place_of(struct page_files *files, enum side side, const char *path)
{
    guint successor = GPOINTER_TO_UINT(g_hash_table_lookup(files->places[side], path));
    if (successor)
        return successor - 1;
    g_autoptr(GPtrArray) text =
        source_text_read(side == NEW ? files->report : files->report->base, path);
    successor = GPOINTER_TO_UINT(g_hash_table_lookup(files->places[!side], path));
    if (!successor || !are_same(files->texts->pdata[successor - 1], text)) {
        g_ptr_array_add(files->texts, g_steal_pointer(&text));
        json_array_append_new(files->list, json_pack("{so s{}}", "path", json_text(path), "lines"));
        successor = files->texts->len;
    }
    g_hash_table_insert(files->places[side], (void *)path, GUINT_TO_POINTER(successor));
    return successor - 1;
}

guint page_files_include(struct page_files *files, enum side side, const char *path, int line)
{
    guint place = place_of(files, side, path);
    guint n_included = g_hash_table_size(files->included);
    if (pair_map_number(files->included, place, (uint32_t)line) == n_included)
        page_add_text_near(json_object_get(json_array_get(files->list, place), "lines"),
                           files->texts->pdata[place], line);
    return place;
}
