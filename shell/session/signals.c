#include "shell/session/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <unistd.h>

static const int handled[] = { SIGINT, SIGCHLD, SIGWINCH, SIGPIPE, SIGXFSZ, SIGCONT };

static struct {
    int pipes[2][2];
    struct sigaction original[G_N_ELEMENTS(handled)];
    volatile sig_atomic_t is_to_suspend;
    volatile sig_atomic_t was_continued;
} signals = { { { -1, -1 }, { -1, -1 } } };

/* SIGPIPE and SIGXFSZ only need to be survived: the write that caused one fails. */
static void on_signal(int number)
{
    int saved_errno = errno;
    if (number == SIGTSTP)
        signals.is_to_suspend = true;
    if (number == SIGCONT)
        signals.was_continued = true;
    int fd = signals.pipes[number == SIGINT ? SIGNAL_INTERRUPT : SIGNAL_WAKEUP][1];
    while (write(fd, "", 1) < 0 && errno == EINTR)
        continue;
    errno = saved_errno;
}

void signals_start(void)
{
    if (pipe2(signals.pipes[SIGNAL_INTERRUPT], O_CLOEXEC | O_NONBLOCK) != 0 ||
        pipe2(signals.pipes[SIGNAL_WAKEUP], O_CLOEXEC | O_NONBLOCK) != 0)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(handled); i++)
        sigaction(handled[i],
                  &(struct sigaction){ .sa_handler = on_signal, .sa_flags = SA_RESTART },
                  &signals.original[i]);
}

void signals_restore(void *unused)
{
    (void)unused;
    for (size_t i = 0; i < G_N_ELEMENTS(handled); i++)
        sigaction(handled[i], &signals.original[i], NULL);
}

int signals_fd(enum signal_kind kind)
{
    return signals.pipes[kind][0];
}

bool signals_take(enum signal_kind kind)
{
    char bytes[256];
    return read(signals_fd(kind), bytes, sizeof bytes) > 0;
}

void signals_interrupt(void)
{
    on_signal(SIGINT);
}

void signals_defer_suspension(bool is_on)
{
    signals.was_continued = false;
    if (signal(SIGTSTP, is_on ? on_signal : SIG_DFL) == SIG_IGN)
        signal(SIGTSTP, SIG_IGN);
}

bool signals_terminal_is_due(void)
{
    return signals.is_to_suspend || signals.was_continued;
}

void signals_suspend(void)
{
    signals_defer_suspension(false);
    if (signals.is_to_suspend)
        raise(SIGTSTP);
    signals.is_to_suspend = false;
    signals_defer_suspension(true);
}
