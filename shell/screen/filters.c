#include "shell/screen/filters.h"

#include "shell/base/text.h"
#include "shell/screen/moves.h"
#include "shell/screen/terminal.h"

static const struct filter_menu {
    gunichar key;
    const char *title;
    /* NULL for the range. */
    const char *option;
    /* If there is nothing to choose. */
    const char *advice;
} menus[N_CHOICE_KINDS] = {
    [CHOICE_METRIC] = { 'm', "Metric", "metric", "" },
    [CHOICE_RANGE] = { 'r', "Range", NULL, "This profile has no marks, and no slices of time." },
    [CHOICE_THREAD] = { 't', "Thread", "thread", "No thread has run yet." },
    [CHOICE_EVENT] = { 'e', "Event", "event",
                       "There are no events; --event=FUNCTION or ':event on FUNCTION' makes "
                       "some." },
    [CHOICE_PROCESS] = { 'P', "Process", "process", "This is one process." },
};

static const char *current_word(const struct page *page, enum choice_kind kind)
{
    return menus[kind].option ? page_find_option(page->settings, menus[kind].option)
                              : page_range(page);
}

static void set_everywhere(struct screen *screen, const char *option, const char *word)
{
    for (guint i = 0; i < screen->pages->len; i++) {
        struct page *page = screen->pages->pdata[i];
        if (option)
            page_set_option(page->settings, option, word);
        else
            page_set_range(page, word);
    }
}

static const GArray *choices_of(const struct menu *menu)
{
    return menu->sheet->choices[menu->kind];
}

static const struct choice *choice_at(const struct menu *menu, guint index)
{
    return &g_array_index(choices_of(menu), struct choice, index);
}

void filters_choose(struct screen *screen, guint index)
{
    struct menu *menu = &screen->menu;
    menu->selected = index < choices_of(menu)->len ? index : 0;
    set_everywhere(screen, menus[menu->kind].option, choice_at(menu, menu->selected)->word);
}

/* The key alone takes the next value; after one that was typed, the default. */
void filters_open_menu(struct screen *screen, gunichar key)
{
    enum choice_kind kind = 0;
    while (menus[kind].key != key)
        kind++;
    struct sheet *offers = screen->supply.offers;
    const char *word = current_word(screen_page(screen), kind);
    if (!offers || offers->choices[kind]->len < 2) {
        set_everywhere(screen, menus[kind].option, NULL);
        screen_say(screen, LOOK_FAINT, "%s", menus[kind].advice);
        return;
    }
    struct menu *menu = &screen->menu;
    *menu = (struct menu){ key, kind, sheet_ref(offers), .original = g_strdup(word) };
    guint next = choices_of(menu)->len;
    while (next && g_strcmp0(choice_at(menu, next - 1)->word, word) != 0)
        next--;
    filters_choose(screen, next);
}

void filters_close_menu(struct screen *screen)
{
    g_clear_pointer(&screen->menu.sheet, sheet_unref);
    g_free(screen->menu.original);
    screen->menu = (struct menu){ 0 };
}

bool filters_press_in_menu(struct screen *screen, gunichar key)
{
    struct menu *menu = &screen->menu;
    bool is_down = key == menu->key || key == PRESS_DOWN || key == 'j' || key == PRESS_WHEEL_DOWN;
    if (is_down || key == PRESS_UP || key == 'k' || key == PRESS_WHEEL_UP) {
        filters_choose(screen, is_down
                                   ? menu->selected + 1
                                   : (menu->selected ? menu->selected : choices_of(menu)->len) - 1);
        return true;
    }
    bool undoes = key == PRESS_ESCAPE || key == PRESS_BACKSPACE || key == PRESS_CONTROL('C');
    if (undoes)
        set_everywhere(screen, menus[menu->kind].option, menu->original);
    filters_close_menu(screen);
    return undoes || key == PRESS_ENTER;
}

/* In the lower right corner, where it hides least. */
void filters_paint_menu(const struct screen *screen, const struct area *area)
{
    const struct menu *menu = &screen->menu;
    int n_choices = (int)choices_of(menu)->len;
    int width = (int)strlen(menus[menu->kind].title);
    for (guint i = 0; i < choices_of(menu)->len; i++)
        width = MAX(width, (int)text_width(choice_at(menu, i)->label));
    int start = MAX(area->width - width - 4, area->width / 3);
    int n_shown = MIN(n_choices, area->height - 1);
    int first = CLAMP((int)menu->selected - n_shown / 2, 0, n_choices - n_shown);
    int top = area->top + area->height - n_shown - 1;
    paint_fill(top, start, area->width, " ", LOOK_BAR);
    paint_text(top, start + 2, area->width, menus[menu->kind].title, LOOK_BAR);
    for (int i = 0; i < n_shown; i++) {
        guint index = (guint)(first + i);
        enum look look = index == menu->selected ? LOOK_SELECTED : LOOK_PLAIN;
        paint_fill(top + 1 + i, start, area->width, " ", look);
        paint_text(top + 1 + i, start, area->width, "▏", look);
        paint_fitted(top + 1 + i, start + 2, area->width, choice_at(menu, index)->label, look);
        HOTSPOT_ADD(area->spots, top + 1 + i, start, area->width, HOTSPOT_CHOICE, index);
    }
}

static bool has_word(GPtrArray *words, const char *word, guint *place)
{
    return g_ptr_array_find_with_equal_func(words, word, g_str_equal, place);
}

void filters_toggle(struct screen *screen, gunichar key)
{
    const char *word = key == 'i' ? "inlined=off" : "keep=mine";
    bool was_set = has_word(screen_page(screen)->settings, word, NULL);
    if (key == 'i')
        set_everywhere(screen, "inlined", NULL);
    for (guint i = 0; i < screen->pages->len; i++) {
        GPtrArray *settings = ((struct page *)screen->pages->pdata[i])->settings;
        guint place = 0;
        if (has_word(settings, word, &place))
            g_ptr_array_remove_index(settings, place);
        if (!was_set)
            g_ptr_array_add(settings, g_strdup(word));
    }
}

/* From the list of events it goes on to Top, as Enter does. */
void filters_toggle_slowest(struct screen *screen, gunichar key)
{
    (void)key;
    struct page *page = screen_page(screen);
    const struct line *line = page->kind == PAGE_EVENTS ? viewport_line(&page->viewport) : NULL;
    bool has_event = page_find_option(page->settings, "event") != NULL;
    if (has_event && page_find_option(page->settings, "occurrence")) {
        set_everywhere(screen, "occurrence", NULL);
        return;
    }
    if (line && line->referent.filter)
        moves_enter(screen, PRESS_ENTER);
    else if (!has_event)
        screen_say(screen, LOOK_FAINT,
                   "w shows an event's slowest occurrence; choose the event with e, or in Events.");
    if (line || has_event)
        page_set_option(screen_page(screen)->settings, "occurrence", "occurrence=slowest");
}

/* The first rows of the new order are what one sorts for. */
void filters_sort(struct screen *screen, guint index)
{
    struct page *page = screen_page(screen);
    g_autofree char *word = g_strconcat(
        "sort=", g_array_index(page->viewport.sheet->sorts, struct sort_spot, index).name, NULL);
    page_set_option(page->words, "sort", word);
    page->viewport.is_pinned = false;
}

void filters_next_sort(struct screen *screen, gunichar key)
{
    (void)key;
    const GArray *sorts = screen_page(screen)->viewport.sheet->sorts;
    guint next = sorts->len;
    while (next && !g_array_index(sorts, struct sort_spot, next - 1).is_current)
        next--;
    if (sorts->len)
        filters_sort(screen, next % sorts->len);
    else
        screen_say(screen, LOOK_FAINT, "This has only one order.");
}

void filters_toggle_instructions(struct screen *screen, gunichar key)
{
    (void)key;
    struct page *page = screen_page(screen);
    if (page->kind != PAGE_SOURCE) {
        screen_say(screen, LOOK_FAINT, "a is for Source, where it shows machine code.");
        return;
    }
    page_set_option(page->words, "by",
                    page_find_option(page->words, "by") ? NULL : "by=instruction");
    page->viewport.is_pinned = false;
}
