#include "shell/screen/moves.h"

#include "shell/screen/flame.h"
#include "shell/screen/terminal.h"

enum {
    WHEEL_LINES = 3,
    SHIFT_COLUMNS = 16,
    FAR = G_MAXINT / 2,
};

static int distance_of(gunichar key, int height)
{
    static const struct {
        gunichar up;
        gunichar down;
        int n_lines;
    } steps[] = { { PRESS_UP, PRESS_DOWN, 1 },
                  { 'k', 'j', 1 },
                  { PRESS_WHEEL_UP, PRESS_WHEEL_DOWN, WHEEL_LINES },
                  { PRESS_HOME, PRESS_END, FAR },
                  { 'g', 'G', FAR } };
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        if (key == steps[i].up || key == steps[i].down)
            return key == steps[i].up ? -steps[i].n_lines : steps[i].n_lines;
    return MAX(height - 2, 1) * (key == PRESS_PAGE_UP ? -1 : 1);
}

/* The key is pressed again when the rows have come. */
static bool fetch_more(struct screen *screen, gunichar key, bool wants_all)
{
    if (!page_grow(screen_page(screen), wants_all))
        return false;
    g_queue_push_head(&screen->deferred, GUINT_TO_POINTER(key));
    return true;
}

static bool shows_boxes(const struct page *page)
{
    return page->kind == PAGE_FLAME && viewport_line(&page->viewport);
}

void moves_step(struct screen *screen, gunichar key)
{
    struct page *page = screen_page(screen);
    struct viewport *viewport = &page->viewport;
    int n_lines = distance_of(key, screen->body_height);
    bool is_list = !viewport->sheet->is_tree;
    if (shows_boxes(page))
        flame_move(viewport, n_lines, 0, paint_size().width);
    else if (!is_list || n_lines != FAR || !fetch_more(screen, key, true))
        viewport_move(viewport, n_lines, screen->body_height);
    if (is_list && n_lines > 0 && viewport_lines_below(viewport) < 2 * screen->body_height)
        page_grow(page, false);
    /* At the end, it follows what comes. */
    if (page->kind == PAGE_OUTPUT && viewport->at == viewport->sheet->first)
        viewport->is_pinned = false;
}

static void set_fold(struct page *page, bool is_open)
{
    const struct line *line = viewport_line(&page->viewport);
    viewport_fold(&page->viewport, is_open);
    if (is_open && !line->n_children && line->has_cost_below)
        page_grow(page, false);
}

void moves_sideways(struct screen *screen, gunichar key)
{
    struct page *page = screen_page(screen);
    struct viewport *viewport = &page->viewport;
    const struct line *line = viewport_line(viewport);
    int step = key == PRESS_RIGHT || key == 'l' ? 1 : -1;
    if (shows_boxes(page))
        flame_move(viewport, 0, step, paint_size().width);
    else if (!viewport->sheet->is_tree || !line)
        viewport->shift = MAX(viewport->shift + step * SHIFT_COLUMNS, 0);
    else if (viewport->is_open[viewport->at] != (step > 0))
        set_fold(page, step > 0);
    else if (step > 0 || line->depth)
        viewport_select(viewport, step > 0 ? viewport->at + 1 : line->parent);
}

void moves_fold(struct screen *screen, gunichar key)
{
    struct page *page = screen_page(screen);
    if (page->viewport.sheet->is_tree && viewport_line(&page->viewport) && page->kind != PAGE_FLAME)
        set_fold(page, key == ' ' ? !page->viewport.is_open[page->viewport.at] : key == '+');
    else if (key == ' ')
        moves_step(screen, PRESS_PAGE_DOWN);
}

void moves_next_by_cost(struct screen *screen, gunichar key)
{
    (void)key;
    if (viewport_line(&screen_page(screen)->viewport))
        viewport_next_by_cost(&screen_page(screen)->viewport);
}

/* A line of source is about its own function, and only the rows below it about those it calls. */
const char *moves_selected_function(const struct page *page)
{
    const struct line *line = viewport_line(&page->viewport);
    bool is_own = page->kind == PAGE_SOURCE && line && !line->is_remark;
    return line && line->referent.function && !is_own ? line->referent.function : page->subject;
}

static enum page_kind tab_after(const struct screen *screen, gunichar key)
{
    const struct page *page = screen_page(screen);
    if (key != PRESS_TAB && key != PRESS_BACK_TAB)
        return (enum page_kind)(key - '1');
    guint tab = page->kind < N_TABS ? page->kind : key == PRESS_TAB ? N_TABS - 1 : 0;
    do
        tab = (tab + (key == PRESS_TAB ? 1 : N_TABS - 1)) % N_TABS;
    while (page_needs_subject(tab) && !moves_selected_function(page));
    return tab;
}

static bool asks_the_same(const struct page *a, const struct page *b)
{
    g_auto(GStrv) first = page_command(a);
    g_auto(GStrv) second = page_command(b);
    return a->kind == b->kind &&
           (!first || g_strv_equal((const char *const *)first, (const char *const *)second));
}

void moves_switch_tab(struct screen *screen, gunichar key)
{
    const struct page *from = screen_page(screen);
    enum page_kind kind = tab_after(screen, key);
    const char *function = moves_selected_function(from);
    if (page_needs_subject(kind) && !function) {
        screen_say(screen, LOOK_PROBLEM, "%s is about one function; select one in Top first",
                   page_tab_name(kind));
        return;
    }
    struct page *page = page_new(kind, from, function);
    const struct line *line = viewport_line(&from->viewport);
    page->came_by_tab = true;
    if (kind == PAGE_SOURCE && line)
        page->viewport.wanted_number = line->referent.line;
    else if (kind <= PAGE_FLAME && kind != PAGE_CALLERS &&
             (from->viewport.is_pinned || page_needs_subject(from->kind)) &&
             from->kind != PAGE_OUTPUT)
        page->viewport.wanted_function = g_strdup(function);
    if (from->came_by_tab && !asks_the_same(page, from))
        g_ptr_array_remove_index(screen->pages, screen->pages->len - 1);
    if (asks_the_same(page, screen_page(screen)))
        page_free(page);
    else
        g_ptr_array_add(screen->pages, page);
}

static struct page *go_on(struct screen *screen, enum page_kind kind, const char *subject)
{
    struct page *page = page_new(kind, screen_page(screen), subject);
    g_ptr_array_add(screen->pages, page);
    return page;
}

static void add_filter(struct page *page, const char *word)
{
    g_autofree char *key = g_strndup(word, strcspn(word, "="));
    page_set_option(page->settings, key, word);
}

static void go_under(struct screen *screen, enum page_kind kind, const char *function)
{
    struct page *page = go_on(screen, kind, function);
    g_autofree char *under = g_strconcat("under=", function, NULL);
    add_filter(page, under);
    if (kind == PAGE_TREE || kind == PAGE_FLAME)
        page->viewport.wanted_function = g_strdup(function);
}

static void enter_function(struct screen *screen, const struct line *line)
{
    const struct page *from = screen_page(screen);
    const char *function = line->referent.function;
    g_autofree char *under = g_strconcat("under=", function, NULL);
    bool is_top_down = from->kind == PAGE_TREE || from->kind == PAGE_FLAME;
    if (is_top_down && g_strcmp0(page_find_option(from->settings, "under"), under) != 0)
        go_under(screen, from->kind, function);
    else if (from->kind == PAGE_CALLERS && g_strcmp0(from->subject, function) != 0)
        go_on(screen, PAGE_CALLERS, function);
    else
        go_on(screen, PAGE_SOURCE, function)->viewport.wanted_number = line->referent.line;
}

void moves_enter(struct screen *screen, gunichar key)
{
    (void)key;
    struct page *from = screen_page(screen);
    const struct line *line = viewport_line(&from->viewport);
    if (!line)
        return;
    /* So that it is still selected on the way back. */
    viewport_select(&from->viewport, from->viewport.at);
    if (line->referent.filter) {
        add_filter(go_on(screen, PAGE_TOP, NULL), line->referent.filter);
    } else if (line->referent.site && from->kind == PAGE_HEAP) {
        struct page *page = go_on(screen, PAGE_HEAP, line->referent.function);
        g_ptr_array_add(page->words, g_strdup(line->referent.site));
        g_ptr_array_add(page->words, g_strdup("depth=all"));
    } else if (line->referent.function) {
        enter_function(screen, line);
    } else {
        screen_say(screen, LOOK_FAINT, "Nothing lies below this line; Backspace goes back.");
    }
}

void moves_back(struct screen *screen, gunichar key)
{
    if (key == PRESS_ESCAPE && screen->search.pattern->len)
        g_string_truncate(screen->search.pattern, 0);
    else if (screen->pages->len > 1)
        g_ptr_array_remove_index(screen->pages, screen->pages->len - 1);
    else
        screen_say(screen, LOOK_FAINT, "This is where you began; q leaves.");
}

void moves_narrow(struct screen *screen, gunichar key)
{
    const struct page *from = screen_page(screen);
    g_autofree char *function = g_strdup(moves_selected_function(from));
    if (!function) {
        screen_say(screen, LOOK_PROBLEM, "Select a function first.");
        return;
    }
    bool stays = from->kind == PAGE_TREE || from->kind == PAGE_FLAME || from->kind == PAGE_HEAP;
    enum page_kind kind = stays ? from->kind : PAGE_TOP;
    if (key == 'u')
        go_under(screen, kind, function);
    else
        g_ptr_array_add(go_on(screen, kind, NULL)->settings, g_strconcat("hide=", function, NULL));
}

void moves_search_again(struct screen *screen, gunichar key)
{
    struct viewport *viewport = &screen_page(screen)->viewport;
    const char *pattern = screen->search.pattern->str;
    int step = key == 'N' ? -1 : 1;
    if (!*pattern) {
        screen_say(screen, LOOK_FAINT, "/ starts a search.");
        return;
    }
    if (viewport_search(viewport, pattern, (int)viewport->at + step, step) ||
        (step > 0 && fetch_more(screen, key, false)))
        return;
    if (viewport_search(viewport, pattern, step > 0 ? 0 : (int)viewport->sheet->lines->len - 1,
                        step))
        screen_say(screen, LOOK_FAINT, "The search went on from the %s.",
                   step > 0 ? "top" : "bottom");
    else
        screen_say(screen, LOOK_PROBLEM, "No line here has '%s'.", pattern);
}
