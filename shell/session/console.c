#include "shell/session/console.h"

#include "shell/base/text.h"

#include <readline/readline.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

enum {
    MAX_HELD_BYTES = 16 << 20,
    MAX_PARTIAL_BYTES = 1 << 16,
    DEFAULT_ROWS = 24,
    QUIET_US = 400000,
};

static struct {
    bool is_interactive;
    bool is_held;
    bool shows_progress;
    const struct console_listener *listener;
    /* Whole lines. */
    GString *pending;
    GString *partial;
    uint64_t n_dropped_bytes;
} console;

void console_start(bool is_interactive)
{
    console.is_interactive = is_interactive;
    console.pending = g_string_new("");
    console.partial = g_string_new("");
}

static void show_pending(void)
{
    if (console.is_held || !console.pending->len)
        return;
    console_end_progress();
    if (RL_ISSTATE(RL_STATE_CALLBACK))
        rl_clear_visible_line();
    fwrite(console.pending->str, 1, console.pending->len, stdout);
    g_string_truncate(console.pending, 0);
    if (console.n_dropped_bytes)
        printf("(%s bytes of output did not fit)\n", text_count(console.n_dropped_bytes).text);
    console.n_dropped_bytes = 0;
    if (RL_ISSTATE(RL_STATE_CALLBACK))
        rl_forced_update_display();
    fflush(stdout);
}

void console_notice(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (console.listener) {
        console.listener->take_notice(text, console.listener->context);
        return;
    }
    if (!console.is_interactive) {
        fflush(stdout);
        text_line(stderr, "%s", text);
        return;
    }
    g_autofree char *line = text_printable(text);
    bool use_colour = text_wants_colour(STDOUT_FILENO);
    console_flush();
    g_string_append_printf(console.pending, "%s%s%s\n", use_colour ? "\033[36m" : "", line,
                           use_colour ? "\033[0m" : "");
    show_pending();
}

static void move_from_partial(size_t size_bytes)
{
    if (console.pending->len < MAX_HELD_BYTES)
        g_string_append_len(console.pending, console.partial->str, (gssize)size_bytes);
    else
        console.n_dropped_bytes += size_bytes;
    g_string_erase(console.partial, 0, (gssize)size_bytes);
    show_pending();
}

void console_program_output(const char *bytes, size_t size_bytes)
{
    if (console.listener) {
        console.listener->take_output(bytes, size_bytes, console.listener->context);
        return;
    }
    g_string_append_len(console.partial, bytes, (gssize)size_bytes);
    const char *newline = memrchr(console.partial->str, '\n', console.partial->len);
    if (newline)
        move_from_partial((size_t)(newline + 1 - console.partial->str));
    if (console.partial->len > MAX_PARTIAL_BYTES)
        console_flush();
}

bool console_has_partial_line(void)
{
    return console.partial->len != 0;
}

void console_flush(void)
{
    if (console.partial->len)
        move_from_partial(g_string_append_c(console.partial, '\n')->len);
}

void console_hold(bool is_held)
{
    console.is_held = is_held;
    show_pending();
}

void console_divert(const struct console_listener *listener)
{
    console_flush();
    console.listener = listener;
}

void console_progress(const char *activity, gint64 started_us)
{
    gint64 elapsed_us = g_get_monotonic_time() - started_us;
    if (!console.is_interactive || console.is_held || console.listener || elapsed_us < QUIET_US)
        return;
    printf(CLEAR_LINE "%s, %.1f s (Ctrl-C stops)", activity, (double)elapsed_us / 1e6);
    fflush(stdout);
    console.shows_progress = true;
}

void console_end_progress(void)
{
    if (console.shows_progress)
        fputs(CLEAR_LINE, stdout);
    fflush(stdout);
    console.shows_progress = false;
}

int console_rows(void)
{
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row ? size.ws_row : DEFAULT_ROWS;
}
