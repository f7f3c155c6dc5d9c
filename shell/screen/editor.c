#include "shell/screen/editor.h"

#include "shell/base/text.h"
#include "shell/screen/paint.h"
#include "shell/screen/terminal.h"

#include <string.h>

void editor_init(struct editor *editor)
{
    *editor = (struct editor){ .text = g_string_new(""),
                               .history = g_ptr_array_new_with_free_func(g_free) };
}

void editor_clear(struct editor *editor)
{
    g_string_free(editor->text, TRUE);
    g_ptr_array_unref(editor->history);
    g_free(editor->offered);
}

void editor_open(struct editor *editor, char prompt)
{
    editor->prompt = prompt;
    editor->cursor = editor->n_back = 0;
    g_string_truncate(editor->text, 0);
}

void editor_close(struct editor *editor, bool is_accepted)
{
    if (is_accepted && editor->prompt == ':' && editor->text->len)
        g_ptr_array_add(editor->history, g_strdup(editor->text->str));
    editor->prompt = 0;
    g_clear_pointer(&editor->offered, g_free);
}

static void recall(struct editor *editor, int step)
{
    g_autoptr(GPtrArray) commands = g_ptr_array_new();
    g_ptr_array_add(commands, "");
    if (editor->offered)
        g_ptr_array_add(commands, editor->offered);
    for (guint i = editor->history->len; editor->prompt == ':' && i-- > 0;)
        if (!g_ptr_array_find_with_equal_func(commands, editor->history->pdata[i], g_str_equal,
                                              NULL))
            g_ptr_array_add(commands, editor->history->pdata[i]);
    guint n_back = (guint)CLAMP((int)editor->n_back + step, 0, (int)commands->len - 1);
    if (n_back == editor->n_back)
        return;
    editor->n_back = n_back;
    editor->cursor = g_string_assign(editor->text, commands->pdata[n_back])->len;
}

static void erase(struct editor *editor, size_t start, size_t end)
{
    g_string_erase(editor->text, (gssize)start, (gssize)(end - start));
    editor->cursor = start;
}

static size_t word_start(const char *text, size_t end)
{
    while (end && text[end - 1] == ' ')
        end--;
    while (end && text[end - 1] != ' ')
        end--;
    return end;
}

static void insert(struct editor *editor, const char *text, size_t size_bytes)
{
    g_string_insert_len(editor->text, (gssize)editor->cursor, text, (gssize)size_bytes);
    editor->cursor += size_bytes;
}

void editor_press(struct editor *editor, gunichar key)
{
    const char *text = editor->text->str;
    size_t at = editor->cursor;
    size_t before = at ? (size_t)(g_utf8_prev_char(text + at) - text) : 0;
    size_t after = text[at] ? (size_t)(g_utf8_next_char(text + at) - text) : at;
    char bytes[8];
    if (key == PRESS_LEFT || key == PRESS_CONTROL('B'))
        editor->cursor = before;
    else if (key == PRESS_RIGHT || key == PRESS_CONTROL('F'))
        editor->cursor = after;
    else if (key == PRESS_HOME || key == PRESS_CONTROL('A'))
        editor->cursor = 0;
    else if (key == PRESS_END || key == PRESS_CONTROL('E'))
        editor->cursor = editor->text->len;
    else if (key == PRESS_UP || key == PRESS_CONTROL('P'))
        recall(editor, 1);
    else if (key == PRESS_DOWN || key == PRESS_CONTROL('N'))
        recall(editor, -1);
    else if (key == PRESS_BACKSPACE)
        erase(editor, before, at);
    else if (key == PRESS_DELETE || key == PRESS_CONTROL('D'))
        erase(editor, at, after);
    else if (key == PRESS_CONTROL('U'))
        erase(editor, 0, at);
    else if (key == PRESS_CONTROL('K'))
        erase(editor, at, editor->text->len);
    else if (key == PRESS_CONTROL('W'))
        erase(editor, word_start(text, at), at);
    else if (g_unichar_validate(key) && !g_unichar_iscntrl(key))
        insert(editor, bytes, (size_t)g_unichar_to_utf8(key, bytes));
}

void editor_complete(struct editor *editor, const char *start, const struct completion *completion)
{
    const GList *candidates = completion->candidates;
    editor->is_completing = false;
    if (!candidates || editor->cursor != strlen(start) ||
        !g_str_has_prefix(editor->text->str, start))
        return;
    const char *first = candidates->data;
    size_t n_common = strlen(first);
    for (const GList *each = candidates->next; each; each = each->next)
        while (strncmp(first, each->data, n_common) != 0)
            n_common = (size_t)(g_utf8_prev_char(first + n_common) - first);
    erase(editor, completion->start, editor->cursor);
    insert(editor, first, n_common);
    if (!candidates->next && n_common && !strchr("=:/.", first[n_common - 1]))
        insert(editor, " ", 1);
}

int editor_paint(const struct editor *editor, int row, int width)
{
    g_autofree char *before = g_strndup(editor->text->str, editor->cursor);
    const char *shown = paint_skip(before, (int)text_width(before) + 2 - width);
    int start = paint_text(row, 0, width, (char[]){ editor->prompt, '\0' }, LOOK_KEY);
    int cursor = paint_text(row, start, width, shown, LOOK_PLAIN);
    paint_text(row, cursor, width, editor->text->str + editor->cursor, LOOK_PLAIN);
    return cursor;
}
