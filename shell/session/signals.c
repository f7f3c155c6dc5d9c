#include "shell/session/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <unistd.h>

static const int handled[] = { SIGINT, SIGCHLD, SIGWINCH, SIGPIPE, SIGXFSZ };

static struct {
    int interrupt_pipe[2];
    int wakeup_pipe[2];
    struct sigaction original[G_N_ELEMENTS(handled)];
} signals = { { -1, -1 }, { -1, -1 } };

/* SIGPIPE and SIGXFSZ only need to be survived: the write that caused one fails. */
static void on_signal(int number)
{
    int saved_errno = errno;
    int fd = number == SIGINT ? signals.interrupt_pipe[1] : signals.wakeup_pipe[1];
    while (write(fd, "", 1) < 0 && errno == EINTR)
        continue;
    errno = saved_errno;
}

void signals_start(void)
{
    if (pipe2(signals.interrupt_pipe, O_CLOEXEC | O_NONBLOCK) != 0 ||
        pipe2(signals.wakeup_pipe, O_CLOEXEC | O_NONBLOCK) != 0)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(handled); i++)
        sigaction(handled[i],
                  &(struct sigaction){ .sa_handler = on_signal, .sa_flags = SA_RESTART },
                  &signals.original[i]);
}

void signals_restore(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(handled); i++)
        sigaction(handled[i], &signals.original[i], NULL);
}

static bool take(int fd)
{
    char bytes[256];
    return read(fd, bytes, sizeof bytes) > 0;
}

int signals_interrupt_fd(void)
{
    return signals.interrupt_pipe[0];
}

bool signals_take_interrupt(void)
{
    return take(signals.interrupt_pipe[0]);
}

int signals_wakeup_fd(void)
{
    return signals.wakeup_pipe[0];
}

bool signals_take_wakeup(void)
{
    return take(signals.wakeup_pipe[0]);
}
