#include "shell/screen/state.h"

#include "shell/base/text.h"

void screen_say(struct screen *screen, enum look look, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_free(screen->message);
    screen->message = text_printable(g_strchomp(text));
    screen->message_look = look;
}

void screen_show_text(struct screen *screen, const char *title, const char *text)
{
    struct page *page = page_new(PAGE_TEXT, screen_page(screen), NULL);
    page->title = text_printable(title);
    page->came_by_tab = true;
    g_autoptr(owned_sheet) sheet = sheet_of_text(text, LINE_TEXT, paint_size().width);
    viewport_set_sheet(&page->viewport, sheet);
    g_ptr_array_add(screen->pages, page);
}
