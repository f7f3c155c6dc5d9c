#include "shell/screen/supply.h"

#include "shell/command/commands.h"
#include "shell/screen/flame.h"
#include "shell/screen/forecast.h"

enum {
    PERIOD_US = 1000000,
    /* A key that comes while a report is under way may have to wait for it. */
    IDLE_US = 60000,
    MAX_SHEETS = 64,
};

struct answer {
    struct sheet *sheet;
    char request[];
};

static void free_answer(void *item)
{
    sheet_unref(((struct answer *)item)->sheet);
    g_free(item);
}

void supply_clear(struct supply *supply)
{
    g_queue_clear_full(&supply->answers, free_answer);
    g_clear_pointer(&supply->offers, sheet_unref);
}

static void remember(struct supply *supply, const struct errand *errand)
{
    struct answer *answer = g_malloc(sizeof *answer + strlen(errand->line) + 1);
    answer->sheet = sheet_ref(errand->sheet);
    memcpy(answer->request, errand->line, strlen(errand->line) + 1);
    g_queue_push_head(&supply->answers, answer);
    if (supply->answers.length > MAX_SHEETS)
        free_answer(g_queue_pop_tail(&supply->answers));
}

static struct sheet *recall(struct supply *supply, const struct errand *errand)
{
    for (GList *each = supply->answers.head; each; each = each->next) {
        const struct answer *answer = each->data;
        if (!g_str_equal(answer->request, errand->line))
            continue;
        g_queue_unlink(&supply->answers, each);
        g_queue_push_head_link(&supply->answers, each);
        return answer->sheet;
    }
    return NULL;
}

/* Its line is the same for all that get the same sheet. NULL for a page with no report. */
static struct errand *errand_for(const struct page *page)
{
    char **words = page_command(page);
    g_autofree char *command = words ? text_join_quoted(words) : NULL;
    struct size room = paint_size();
    return words ? ERRAND_NEW(ERRAND_SHEET, words,
                              g_strdup_printf("%dx%d %u %s", room.width, room.height, page->limit,
                                              command),
                              page->limit, .room = room)
                 : NULL;
}

static void ask(struct screen *screen, struct errand *errand, bool is_fresh)
{
    errand->is_fresh = is_fresh;
    screen->supply.asked_us = g_get_monotonic_time();
    screen->supply.is_asking_anew = is_fresh && screen->supply.is_stale;
    screen->supply.is_stale &= !is_fresh;
    tray_put(&screen->desk->to_clerk, errand);
}

/* A search of the program's memory is not for every second. */
static bool is_watched(const struct screen *screen)
{
    const struct page *page = screen_page(screen);
    return screen->standing.is_live && !screen->supply.is_frozen && page->words->len &&
           !commands_find(page->words->pdata[0], NULL)->reads_memory;
}

static void deliver(struct page *page, struct sheet *sheet)
{
    if (sheet == page->viewport.sheet)
        return;
    viewport_set_sheet(&page->viewport, sheet);
    if (page->kind == PAGE_FLAME ? flame_lacks_boxes(sheet, paint_size().width)
                                 : !sheet->is_tree && page->viewport.has_lost_pin)
        page_grow(page, false);
}

void supply_page(struct screen *screen)
{
    struct supply *supply = &screen->supply;
    struct page *page = screen_page(screen);
    if (page->kind == PAGE_OUTPUT &&
        (!page->viewport.sheet || page->n_changes != screen->transcript.n_changes)) {
        g_autoptr(owned_sheet) sheet = transcript_sheet(&screen->transcript);
        viewport_set_sheet(&page->viewport, sheet);
        page->n_changes = screen->transcript.n_changes;
    }
    g_autoptr(owned_errand) errand = NULL;
    struct sheet *sheet = NULL;
    /* Each sheet may show that a longer one is needed. */
    for (guint limit = page->limit + 1; limit != page->limit;) {
        limit = page->limit;
        g_clear_pointer(&errand, errand_free);
        errand = errand_for(page);
        if ((sheet = errand ? recall(supply, errand) : NULL))
            deliver(page, sheet);
    }
    if (!errand || sheet)
        supply->awaited_us = 0;
    else if (!supply->awaited_us)
        supply->awaited_us = g_get_monotonic_time();
    if (errand && !supply->asked_us && (!sheet || supply->is_stale))
        ask(screen, g_steal_pointer(&errand), supply->is_stale);
}

/* Only for tabs, since another report may search the program's memory. */
static void ask_for_neighbour(struct screen *screen)
{
    struct page *page = NULL;
    for (guint rank = 0; !screen->supply.asked_us && (page = forecast_page(screen, rank)); rank++) {
        g_autoptr(owned_errand) errand = page->kind < N_TABS ? errand_for(page) : NULL;
        page_free(page);
        if (errand && !recall(&screen->supply, errand))
            ask(screen, g_steal_pointer(&errand), false);
    }
}

gint64 supply_look_ahead(struct screen *screen)
{
    struct supply *supply = &screen->supply;
    bool is_idle = !screen->standing.is_live && !supply->is_stale && !supply->has_cancelled &&
                   screen_page(screen)->viewport.sheet;
    if (supply->asked_us || !(is_idle || is_watched(screen)))
        return 0;
    gint64 due_us = is_idle ? screen->pressed_us + IDLE_US : supply->due_us;
    if (g_get_monotonic_time() < due_us)
        return due_us;
    if (is_idle)
        ask_for_neighbour(screen);
    else
        ask(screen, errand_for(screen_page(screen)), true);
    return 0;
}

void supply_take_answer(struct screen *screen, const struct errand *errand)
{
    struct supply *supply = &screen->supply;
    if (errand->is_fresh)
        g_queue_clear_full(&supply->answers, free_answer);
    /* After a slow one, it rests as long again, or for a period. */
    gint64 now_us = g_get_monotonic_time();
    if (errand->is_fresh)
        supply->due_us =
            MAX(supply->asked_us + PERIOD_US, now_us + MIN(now_us - supply->asked_us, PERIOD_US));
    supply->asked_us = 0;
    supply->is_asking_anew = false;
    remember(supply, errand);
    if (errand->sheet->command) {
        g_clear_pointer(&supply->offers, sheet_unref);
        supply->offers = sheet_ref(errand->sheet);
    }
    if (errand->problem && errand->sheet->command)
        screen_say(screen, LOOK_PROBLEM, "These figures are old: %s", errand->problem);
}

void supply_cancel(struct screen *screen)
{
    desk_cancel(screen->desk);
    screen->supply.has_cancelled = true;
}

void supply_resume(struct supply *supply)
{
    if (supply->has_cancelled)
        g_queue_clear_full(&supply->answers, free_answer);
    supply->has_cancelled = false;
}
