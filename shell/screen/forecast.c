#include "shell/screen/forecast.h"

#include "shell/screen/filters.h"
#include "shell/screen/moves.h"
#include "shell/screen/terminal.h"

static const struct {
    void (*act)(struct screen *screen, gunichar key);
    gunichar key;
} likely[] = {
    { moves_enter, PRESS_ENTER },
    { moves_switch_tab, '1' + PAGE_TOP },
    { moves_switch_tab, '1' + PAGE_TREE },
    { moves_switch_tab, '1' + PAGE_SOURCE },
    { moves_switch_tab, '1' + PAGE_CALLERS },
    { filters_toggle, 'o' },
    { filters_next_sort, 's' },
    { filters_open_menu, 'm' },
    { filters_toggle, 'i' },
    { moves_switch_tab, '1' + PAGE_HEAP },
    { moves_switch_tab, '1' + PAGE_EVENTS },
    { moves_switch_tab, '1' + PAGE_THREADS },
};

/* The key is pressed on a copy, so that no rule of it is written twice. */
struct page *forecast_page(const struct screen *screen, guint rank)
{
    if (rank >= G_N_ELEMENTS(likely))
        return NULL;
    g_autoptr(GPtrArray) pages = g_ptr_array_new_with_free_func((GDestroyNotify)page_free);
    g_ptr_array_add(pages, page_copy(screen_page(screen)));
    struct screen copy = { .pages = pages, .supply.offers = screen->supply.offers };
    likely[rank].act(&copy, likely[rank].key);
    filters_close_menu(&copy);
    g_free(copy.message);
    return g_ptr_array_steal_index(pages, pages->len - 1);
}
