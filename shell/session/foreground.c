#include "shell/session/foreground.h"

#include "shell/session/console.h"
#include "shell/session/signals.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void prepare_child(void *input_fd)
{
    signals_restore();
    if (*(int *)input_fd >= 0)
        dup2(*(int *)input_fd, STDIN_FILENO);
}

int foreground_start(char **arguments, int input_fd, GError **error)
{
    fflush(stdout);
    int pid = 0;
    g_spawn_async(NULL, arguments, NULL,
                  G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CHILD_INHERITS_STDIN,
                  prepare_child, &input_fd, &pid, error);
    return pid;
}

bool foreground_has_ended(int pid, int *wait_status)
{
    return waitpid(pid, wait_status, WNOHANG) != 0;
}

bool foreground_shell(struct session *session, const char *line, int input_fd, GError **error)
{
    int status = 0;
    int pid = foreground_start((char *[]){ "/bin/sh", "-c", (char *)line, NULL }, input_fd, error);
    /* Ctrl-C reaches the command by itself. */
    while (pid && !foreground_has_ended(pid, &status))
        session_serve(session, -1, -1);
    signals_take_interrupt();
    if (WIFSIGNALED(status))
        return fail(error, "the command was ended by a signal (%s)", g_strsignal(WTERMSIG(status)));
    return pid &&
           (!status || fail(error, "the command exited with status %d", WEXITSTATUS(status)));
}

/* NULL if there is none. */
static const char *choose_pager(void)
{
    const char *chosen = g_getenv("PAGER");
    g_autofree char *less = g_find_program_in_path("less");
    if (chosen)
        return *chosen ? chosen : NULL;
    return less ? "less -FRSX" : NULL;
}

void foreground_page(struct session *session, const char *text, size_t size_bytes)
{
    int n_lines = 0;
    for (size_t i = 0; i < size_bytes; i++)
        n_lines += text[i] == '\n';
    const char *pager = n_lines >= console_rows() ? choose_pager() : NULL;
    int fd = pager ? memfd_create("report", MFD_CLOEXEC) : -1;
    bool is_shown =
        fd >= 0 && packet_write_raw(fd, text, size_bytes) && lseek(fd, 0, SEEK_SET) == 0;
    if (is_shown) {
        console_hold(true);
        is_shown = foreground_shell(session, pager, fd, NULL);
        console_hold(false);
    }
    if (fd >= 0)
        close(fd);
    if (!is_shown)
        fwrite(text, 1, size_bytes, stdout);
}
