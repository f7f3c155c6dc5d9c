#include "shell/screen/desk.h"

#include "shell/session/signals.h"

#include <sys/eventfd.h>
#include <unistd.h>

#define LOCK_TO_THE_END(desk) \
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&(desk)->lock)

enum {
    MAX_OUTPUT_BYTES = 1 << 19
};

struct errand *errand_new(struct errand wanted)
{
    struct errand *errand = g_new(struct errand, 1);
    *errand = wanted;
    return errand;
}

void errand_free(struct errand *errand)
{
    g_strfreev(errand->words);
    g_free(errand->line);
    g_clear_pointer(&errand->sheet, sheet_unref);
    g_free(errand->text);
    g_list_free_full(errand->completion.candidates, g_free);
    g_free(errand->problem);
    g_free(errand);
}

static struct tray tray_new(void)
{
    return (struct tray){ g_async_queue_new_full((GDestroyNotify)errand_free),
                          eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
}

static void tray_clear(struct tray *tray)
{
    g_async_queue_unref(tray->errands);
    close(tray->fd);
}

void tray_put(struct tray *tray, struct errand *errand)
{
    g_async_queue_push(tray->errands, errand);
    eventfd_write(tray->fd, 1);
}

struct errand *tray_take(struct tray *tray)
{
    eventfd_read(tray->fd, &(eventfd_t){ 0 });
    return g_async_queue_try_pop(tray->errands);
}

static struct news news_new(void)
{
    return (struct news){ g_string_new(""), 0, g_ptr_array_new_with_free_func(g_free) };
}

void news_clear(struct news *news)
{
    g_string_free(news->output, TRUE);
    g_ptr_array_unref(news->notices);
}

void desk_init(struct desk *desk)
{
    *desk = (struct desk){ tray_new(), tray_new(), .news = news_new() };
    g_mutex_init(&desk->lock);
}

void desk_clear(struct desk *desk)
{
    tray_clear(&desk->to_clerk);
    tray_clear(&desk->from_clerk);
    news_clear(&desk->news);
    g_mutex_clear(&desk->lock);
}

void desk_set_standing(struct desk *desk, struct standing standing)
{
    LOCK_TO_THE_END(desk);
    const struct standing *old = &desk->standing;
    /* The rest changes only with these, or with an errand. */
    if (old->state != standing.state || old->collection != standing.collection ||
        old->subject != standing.subject)
        eventfd_write(desk->from_clerk.fd, 1);
    desk->standing = standing;
}

void desk_add_output(const char *bytes, size_t size_bytes, void *context)
{
    struct desk *desk = context;
    LOCK_TO_THE_END(desk);
    GString *output = desk->news.output;
    if (!output->len)
        eventfd_write(desk->from_clerk.fd, 1);
    if (output->len > MAX_OUTPUT_BYTES) {
        desk->news.n_dropped_bytes += MAX_OUTPUT_BYTES / 2;
        g_string_erase(output, 0, MAX_OUTPUT_BYTES / 2);
    }
    g_string_append_len(output, bytes, (gssize)size_bytes);
}

void desk_add_notice(const char *text, void *context)
{
    struct desk *desk = context;
    LOCK_TO_THE_END(desk);
    g_ptr_array_add(desk->news.notices, g_strdup(text));
    eventfd_write(desk->from_clerk.fd, 1);
}

/* A cancellation that came too late must not hit the next errand. */
bool desk_set_cancellable(struct desk *desk, const struct errand *errand)
{
    LOCK_TO_THE_END(desk);
    desk->cancellable = errand;
    signals_take(SIGNAL_INTERRUPT);
    return !desk->is_closed || !errand || errand->kind != ERRAND_SHEET;
}

void desk_cancel(struct desk *desk)
{
    LOCK_TO_THE_END(desk);
    if (desk->cancellable)
        signals_interrupt();
}

void desk_close(struct desk *desk)
{
    LOCK_TO_THE_END(desk);
    desk->is_closed = true;
    if (desk->cancellable && desk->cancellable->kind == ERRAND_SHEET)
        signals_interrupt();
    tray_put(&desk->to_clerk, ERRAND_NEW(ERRAND_LEAVE));
}

struct standing desk_standing(struct desk *desk)
{
    LOCK_TO_THE_END(desk);
    return desk->standing;
}

bool desk_has_news(struct desk *desk)
{
    LOCK_TO_THE_END(desk);
    return desk->news.output->len || desk->news.notices->len;
}

struct news desk_take_news(struct desk *desk)
{
    LOCK_TO_THE_END(desk);
    struct news news = desk->news;
    desk->news = news_new();
    return news;
}
