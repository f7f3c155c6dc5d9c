#include "shell/screen/keys.h"

#include "shell/base/text.h"
#include "shell/screen/filters.h"
#include "shell/screen/moves.h"
#include "shell/screen/orders.h"
#include "shell/screen/supply.h"

#include <string.h>

#define KEYS_TITLE "Keys"

enum {
    MAX_KEYS = 12,
    LABEL_WIDTH = 10,
    HELP_COLUMN_WIDTH = 40,
};

/* What must have come before a key can act. */
enum need {
    NEEDS_NOTHING,
    /* The page's, though it may be of an earlier moment or filter. */
    NEEDS_ROWS,
    /* The answers to all that has been asked. */
    NEEDS_ANSWERS,
};

static void leave(struct screen *screen, gunichar key)
{
    (void)key;
    screen->is_over = true;
}

static void start_typing(struct screen *screen, gunichar key)
{
    const struct viewport *viewport = &screen_page(screen)->viewport;
    editor_open(&screen->editor, (char)key);
    screen->search.origin = viewport->at;
    if (key == ':' && viewport->sheet && viewport->sheet->command)
        screen->editor.offered = g_strdup(viewport->sheet->command);
}

static void toggle_pane(struct screen *screen, gunichar key)
{
    (void)key;
    screen->hides_pane = !screen->hides_pane;
}

static void toggle_freeze(struct screen *screen, gunichar key)
{
    (void)key;
    screen->supply.is_frozen = !screen->supply.is_frozen;
}

static void show_notes(struct screen *screen, gunichar key)
{
    (void)key;
    const GPtrArray *notes = screen_page(screen)->viewport.sheet->notes;
    g_autoptr(GString) text = g_string_new("");
    for (guint i = 0; i < notes->len; i++)
        g_string_append_printf(text, "%s\n", (const char *)notes->pdata[i]);
    if (notes->len)
        screen_show_text(screen, "What qualifies those figures", text->str);
    else
        screen_say(screen, LOOK_FAINT, "This has no notes.");
}

static void show_keys(struct screen *screen, gunichar key);

/* One with no label is not listed, and one with no action is a heading there. */
static const struct binding {
    const char *label;
    const char *meaning;
    void (*act)(struct screen *screen, gunichar key);
    enum need need;
    gunichar keys[MAX_KEYS];
} bindings[] = {
    { "Getting about" },
    { "1-9 Tab",
      "the tabs",
      moves_switch_tab,
      NEEDS_ROWS,
      { '1', '2', '3', '4', '5', '6', '7', '8', '9', PRESS_TAB, PRESS_BACK_TAB } },
    { "Up Down",
      "move; also PgUp, Home, j, k",
      moves_step,
      NEEDS_ROWS,
      { PRESS_UP, PRESS_DOWN, PRESS_PAGE_UP, PRESS_PAGE_DOWN, PRESS_HOME, PRESS_END, 'j', 'k', 'g',
        'G', PRESS_WHEEL_UP, PRESS_WHEEL_DOWN } },
    { "Left Right",
      "fold a tree; scroll a name",
      moves_sideways,
      NEEDS_ROWS,
      { PRESS_LEFT, PRESS_RIGHT, 'h', 'l' } },
    { NULL, NULL, moves_fold, NEEDS_ROWS, { ' ', '+', '-' } },
    { "Enter", "go deeper; or click again", moves_enter, NEEDS_ROWS, { PRESS_ENTER } },
    { "Backspace",
      "go back; or Esc, right click",
      moves_back,
      NEEDS_NOTHING,
      { PRESS_BACKSPACE, PRESS_ESCAPE, PRESS_RIGHT_CLICK } },
    { "/ n N", "search; next, previous", start_typing, NEEDS_ROWS, { '/' } },
    { NULL, NULL, moves_search_again, NEEDS_ROWS, { 'n', 'N' } },
    { ".", "the next costliest line", moves_next_by_cost, NEEDS_ROWS, { '.' } },
    { "u", "only what runs under this", moves_narrow, NEEDS_ROWS, { 'u' } },
    { "x", "hide this function", moves_narrow, NEEDS_ROWS, { 'x' } },
    { "!", "the notes on these figures", show_notes, NEEDS_ROWS, { '!' } },
    { ":", "any command; Up has this one", start_typing, NEEDS_NOTHING, { ':' } },
    { "?", "these keys", show_keys, NEEDS_NOTHING, { '?' } },
    { "q", "leave", leave, NEEDS_NOTHING, { 'q' } },
    { "What is shown" },
    { "m", "metric", filters_open_menu, NEEDS_ROWS, { 'm' } },
    { "r", "range: last second, marks...", filters_open_menu, NEEDS_ANSWERS, { 'r' } },
    { "t", "thread", filters_open_menu, NEEDS_ROWS, { 't' } },
    { "e", "event", filters_open_menu, NEEDS_ROWS, { 'e' } },
    { "w", "its worst occurrence, or all", filters_toggle_slowest, NEEDS_ROWS, { 'w' } },
    { "P", "process", filters_open_menu, NEEDS_ROWS, { 'P' } },
    { "i", "inlined functions, or not", filters_toggle, NEEDS_NOTHING, { 'i' } },
    { "o", "only my own code, or all", filters_toggle, NEEDS_NOTHING, { 'o' } },
    { "s", "sort; or click a heading", filters_next_sort, NEEDS_ANSWERS, { 's' } },
    { "a", "machine code, in Source", filters_toggle_instructions, NEEDS_NOTHING, { 'a' } },
    { "A running program" },
    { "M", "set a mark", orders_control, NEEDS_ANSWERS, { 'M' } },
    { "c", "collection off or on", orders_control, NEEDS_ANSWERS, { 'c' } },
    { "p", "pause it, or let it go on", orders_control, NEEDS_ANSWERS, { 'p' } },
    { "d", "debug it in gdb", orders_control, NEEDS_ANSWERS, { 'd' } },
    { "f", "freeze the screen, or thaw", toggle_freeze, NEEDS_NOTHING, { 'f' } },
    { "O", "the pane with its output", toggle_pane, NEEDS_NOTHING, { 'O' } },
};

/* In two columns if they fit, the second from the second heading on. */
static void show_keys(struct screen *screen, gunichar key)
{
    if (g_strcmp0(screen_page(screen)->title, KEYS_TITLE) == 0) {
        moves_back(screen, key);
        return;
    }
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    guint n_left = 0;
    for (const struct binding *each = bindings; each < bindings + G_N_ELEMENTS(bindings); each++) {
        n_left = !each->act && !n_left ? lines->len : n_left;
        if (each->label)
            g_ptr_array_add(lines, each->act ? g_strdup_printf(" %-*s %s", LABEL_WIDTH, each->label,
                                                               each->meaning)
                                             : g_strconcat(each->label, ":", NULL));
    }
    n_left = paint_size().width >= 2 * HELP_COLUMN_WIDTH ? n_left : lines->len;
    g_autoptr(GString) text = g_string_new("");
    for (guint row = 0; row < MAX(n_left, lines->len - n_left); row++) {
        const char *right = n_left + row < lines->len ? lines->pdata[n_left + row] : "";
        g_string_append_printf(text, "%-*s%s\n", *right ? HELP_COLUMN_WIDTH + 1 : 0,
                               row < n_left ? (char *)lines->pdata[row] : "", right);
    }
    if (screen->standing.is_ours && !screen->has_prompt)
        g_string_append(text, "\nLeaving ends the program, and ':detach' lets it run on.\n");
    screen_show_text(screen, KEYS_TITLE, text->str);
}

static const struct binding *find_binding(gunichar key)
{
    for (const struct binding *each = bindings; each < bindings + G_N_ELEMENTS(bindings); each++)
        for (int i = 0; i < MAX_KEYS; i++)
            if (each->keys[i] == key)
                return each;
    return NULL;
}

static void search_as_typed(struct screen *screen)
{
    struct viewport *viewport = &screen_page(screen)->viewport;
    guint origin = screen->search.origin;
    g_string_assign(screen->search.pattern, screen->editor.prompt ? screen->editor.text->str : "");
    if (!viewport_search(viewport, screen->search.pattern->str, (int)origin, 1) &&
        origin < viewport->sheet->lines->len &&
        (sheet_line(viewport->sheet, origin)->is_selectable || !viewport_line(viewport)))
        viewport_select(viewport, origin);
}

static void finish_typing(struct screen *screen)
{
    struct editor *editor = &screen->editor;
    const struct viewport *viewport = &screen_page(screen)->viewport;
    char prompt = editor->prompt;
    editor_close(editor, true);
    if (prompt == ':')
        orders_run_line(screen, editor->text->str);
    else if (editor->text->len && !viewport_is_on(viewport, editor->text->str))
        moves_search_again(screen, 'n');
}

static void press_in_editor(struct screen *screen, gunichar key)
{
    struct editor *editor = &screen->editor;
    bool is_search = editor->prompt == '/';
    if (key == PRESS_ENTER) {
        finish_typing(screen);
        return;
    }
    if (key == PRESS_ESCAPE || key == PRESS_CONTROL('C') || key == PRESS_CONTROL('G') ||
        (key == PRESS_BACKSPACE && !editor->text->len)) {
        editor_close(editor, false);
    } else if (key == PRESS_TAB && !is_search) {
        screen->n_orders++;
        tray_put(
            &screen->desk->to_clerk,
            ERRAND_NEW(ERRAND_COMPLETION, .line = g_strndup(editor->text->str, editor->cursor)));
        screen->editor.is_completing = true;
    } else {
        editor_press(editor, key);
    }
    if (is_search)
        search_as_typed(screen);
}

static bool must_wait(const struct screen *screen, gunichar key)
{
    const struct supply *supply = &screen->supply;
    const struct page *page = screen_page(screen);
    const struct sheet *sheet = page->viewport.sheet;
    if (screen->editor.prompt)
        return screen->editor.is_completing;
    const struct binding *binding = find_binding(key);
    if (!binding || binding->need == NEEDS_NOTHING)
        return false;
    /* It has asked for more rows. */
    bool is_short = supply->awaited_us && sheet && sheet->command && page->limit &&
                    sheet->limit != page->limit && (key == 'n' || key == 'G' || key == PRESS_END);
    bool is_busy = screen->n_orders || supply->awaited_us ||
                   (page->words->len && (supply->is_stale || supply->is_asking_anew));
    return !sheet || is_short || (binding->need == NEEDS_ANSWERS && is_busy);
}

static void act(struct screen *screen, gunichar key)
{
    g_clear_pointer(&screen->message, g_free);
    supply_resume(&screen->supply);
    const struct binding *binding = find_binding(key);
    if (screen->editor.prompt)
        press_in_editor(screen, key);
    else if (screen->menu.key && filters_press_in_menu(screen, key))
        return;
    else if (binding)
        binding->act(screen, key);
    else
        screen_say(screen, LOOK_FAINT, "That key does nothing here; ? lists the keys.");
}

void keys_catch_up(struct screen *screen)
{
    for (supply_page(screen); screen->deferred.length && !screen->is_lent && !screen->is_over;
         supply_page(screen)) {
        gunichar key = GPOINTER_TO_UINT(g_queue_peek_head(&screen->deferred));
        if (must_wait(screen, key))
            break;
        g_queue_pop_head(&screen->deferred);
        act(screen, key);
    }
}

static const struct hotspot *find_spot(const GArray *spots, struct press press)
{
    for (guint i = spots->len; i-- > 0;) {
        const struct hotspot *spot = &g_array_index(spots, struct hotspot, i);
        if (spot->row == press.row && spot->start <= press.column && press.column < spot->end)
            return spot;
    }
    return NULL;
}

/* Returns the key that it stands for, if any. */
static gunichar click(struct screen *screen, struct press press)
{
    const struct hotspot *spot = screen->editor.prompt ? NULL : find_spot(screen->spots, press);
    struct viewport *viewport = &screen_page(screen)->viewport;
    if (spot && spot->kind == HOTSPOT_KEY)
        return spot->value;
    if (spot && spot->kind == HOTSPOT_CHOICE)
        filters_choose(screen, spot->value);
    if (screen->menu.key || !spot) {
        filters_close_menu(screen);
        return PRESS_NONE;
    }
    g_clear_pointer(&screen->message, g_free);
    if (spot->kind == HOTSPOT_SORT) {
        filters_sort(screen, spot->value);
        return PRESS_NONE;
    }
    bool was_selected = viewport->at == spot->value && viewport->is_pinned;
    viewport_select(viewport, spot->value);
    return spot->kind == HOTSPOT_FOLD ? ' ' : was_selected ? PRESS_ENTER : PRESS_NONE;
}

/* It overtakes the keys that wait. */
static void interrupt(struct screen *screen)
{
    gint64 awaited_us = screen->supply.awaited_us;
    bool is_slow =
        screen->n_orders || (awaited_us && g_get_monotonic_time() - awaited_us >= PATIENCE_US);
    g_queue_clear(&screen->deferred);
    if (screen->editor.prompt || screen->menu.key)
        act(screen, PRESS_CONTROL('C'));
    else if (is_slow && !screen->supply.has_cancelled)
        supply_cancel(screen);
    else
        screen->is_over = true;
}

void keys_press(struct screen *screen, struct press press)
{
    screen->pressed_us = g_get_monotonic_time();
    gunichar key = press.key == PRESS_CLICK ? click(screen, press) : press.key;
    if (key == PRESS_HANGUP)
        screen->is_over = true;
    else if (key == PRESS_CONTROL('C'))
        interrupt(screen);
    else if (key != PRESS_NONE && key != PRESS_RESIZE)
        g_queue_push_tail(&screen->deferred, GUINT_TO_POINTER(key));
    keys_catch_up(screen);
}
