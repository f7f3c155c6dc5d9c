#include "shell/screen/screen.h"

#include "shell/command/commands.h"
#include "shell/screen/clerk.h"
#include "shell/screen/filters.h"
#include "shell/screen/keys.h"
#include "shell/screen/orders.h"
#include "shell/screen/panes.h"
#include "shell/screen/supply.h"

#include <poll.h>

enum {
    /* A flood of output is taken in no more often. */
    NEWS_PERIOD_US = 100000,
    /* On leaving. To cancel a report costs the session its debug information. */
    GRACE_MS = 300,
    N_FAREWELL_LINES = 20,
};

static void take_news(struct screen *screen)
{
    struct news news = desk_take_news(screen->desk);
    transcript_add(&screen->transcript, &news);
    if (news.notices->len)
        screen_say(screen, LOOK_BOLD, "%s",
                   (const char *)news.notices->pdata[news.notices->len - 1]);
    news_clear(&news);
}

static void follow_standing(struct screen *screen)
{
    struct standing standing = desk_standing(screen->desk);
    screen->supply.is_stale |= standing.state != screen->standing.state;
    screen->standing = standing;
    screen->is_over |= standing.is_over;
}

static void take_answers(struct screen *screen)
{
    for (struct errand *errand = NULL; (errand = tray_take(&screen->desk->from_clerk));
         errand_free(errand))
        (errand->kind == ERRAND_SHEET ? supply_take_answer : orders_take_answer)(screen, errand);
    follow_standing(screen);
}

/* 0 stands for never. */
static gint64 earlier(gint64 a_us, gint64 b_us)
{
    return a_us && b_us ? MIN(a_us, b_us) : MAX(a_us, b_us);
}

static void await_clerk(const struct screen *screen, int timeout_ms)
{
    poll(&(struct pollfd){ screen->desk->from_clerk.fd, POLLIN }, 1, timeout_ms);
}

static void await_anything(struct screen *screen, gint64 due_us)
{
    gint64 now_us = g_get_monotonic_time();
    gint64 impatient_us = screen->supply.awaited_us ? screen->supply.awaited_us + PATIENCE_US : 0;
    due_us = earlier(due_us, impatient_us > now_us ? impatient_us : 0);
    terminal_wait(screen->desk->from_clerk.fd,
                  due_us ? (int)(MAX(due_us - now_us, 0) / 1000 + 1) : -1);
}

/* A click means what was last painted, so there is a paint between any two. */
static void interact(struct screen *screen)
{
    for (gint64 news_due_us = 0; !screen->is_over;) {
        if (screen->is_lent) {
            await_clerk(screen, -1);
            take_answers(screen);
            continue;
        }
        take_answers(screen);
        if (desk_has_news(screen->desk) && g_get_monotonic_time() >= news_due_us) {
            take_news(screen);
            news_due_us = g_get_monotonic_time() + NEWS_PERIOD_US;
        }
        keys_catch_up(screen);
        if (screen->is_lent || screen->is_over)
            continue;
        panes_paint(screen);
        struct press press = terminal_read();
        if (press.key)
            keys_press(screen, press);
        else
            await_anything(screen, earlier(supply_look_ahead(screen),
                                           desk_has_news(screen->desk) ? news_due_us : 0));
    }
}

static void *run_terminal(void *context)
{
    struct screen *screen = context;
    terminal_take();
    paint_start();
    interact(screen);
    if (!screen->is_lent)
        terminal_give_back();
    if (screen->supply.asked_us && screen->has_prompt)
        await_clerk(screen, GRACE_MS);
    desk_close(screen->desk);
    return NULL;
}

static struct page *first_page(const struct session *session, char **words)
{
    struct page *top = page_new(PAGE_TOP, NULL, NULL);
    for (guint i = 0; i < session->settings->len; i++)
        g_ptr_array_add(top->settings, g_strdup(session->settings->pdata[i]));
    if (!*words)
        return top;
    struct page *page = page_of_command(words, top);
    page_free(top);
    return page;
}

static void screen_init(struct screen *screen, struct desk *desk, struct page *first)
{
    *screen = (struct screen){ desk, desk_standing(desk),
                               g_ptr_array_new_with_free_func((GDestroyNotify)page_free),
                               .search.pattern = g_string_new(""),
                               .spots = g_array_new(FALSE, FALSE, sizeof(struct hotspot)) };
    g_ptr_array_add(screen->pages, first);
    screen->supply.is_stale = true;
    editor_init(&screen->editor);
    transcript_init(&screen->transcript);
}

static void screen_clear(struct screen *screen)
{
    g_ptr_array_unref(screen->pages);
    supply_clear(&screen->supply);
    editor_clear(&screen->editor);
    filters_close_menu(screen);
    g_string_free(screen->search.pattern, TRUE);
    transcript_clear(&screen->transcript);
    g_free(screen->message);
    g_queue_clear(&screen->deferred);
    g_array_unref(screen->spots);
}

bool screen_check_terminal(GError **error)
{
    return terminal_check(error);
}

/* The session stays with the first thread, since it starts processes. */
bool screen_show(struct session *session, char **words, GError **error)
{
    const struct command *command = *words ? commands_find(*words, error) : NULL;
    if (*words && !command)
        return false;
    if (command && !orders_is_page(command, words))
        return fail(error,
                    "view takes a report that it can show as it changes, such as top or heap");
    if (!terminal_check(error))
        return false;
    struct desk desk;
    desk_init(&desk);
    clerk_prepare(session, &desk);
    struct screen screen;
    screen_init(&screen, &desk, first_page(session, words));
    screen.has_prompt = session->show_view != NULL;
    GThread *thread = g_thread_new("terminal", run_terminal, &screen);
    bool succeeded = clerk_serve(session, &desk, error);
    g_thread_join(thread);
    take_news(&screen);
    transcript_print(&screen.transcript, N_FAREWELL_LINES, stdout);
    screen_clear(&screen);
    desk_clear(&desk);
    return succeeded;
}
