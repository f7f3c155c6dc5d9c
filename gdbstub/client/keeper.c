#include "gdbstub/client/keeper.h"

#include "gdbstub/client/packet.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FAREWELL_MS = 1000,
    REMINDER_MS = 20,
    MAX_REMINDERS = 10,
    /* The keeper's descriptors, after vgdb's three. */
    INPUT_FD = 3,
    OUTPUT_FD,
    LIFELINE_FD,
    N_FDS,
};

/* Makes `fds` descriptors 0, 1, 2... and closes all others. */
static void arrange_descriptors(const int fds[N_FDS])
{
    int copies[N_FDS];
    for (int i = 0; i < N_FDS; i++)
        copies[i] = fcntl(fds[i], F_DUPFD, N_FDS);
    for (int i = 0; i < N_FDS; i++)
        dup2(copies[i], i);
    closefrom(N_FDS);
}

/* Only a stopped gdbserver sees its connection close. One that is stopped already says nothing. */
static void interrupt(void)
{
    char bytes[4096];
    for (int i = 0; i < MAX_REMINDERS; i++) {
        packet_write_raw(INPUT_FD, &(char){ PACKET_INTERRUPT_BYTE }, 1);
        while (poll(&(struct pollfd){ OUTPUT_FD, POLLIN }, 1, REMINDER_MS) > 0)
            if (read(OUTPUT_FD, bytes, sizeof bytes) <= 0)
                return;
    }
}

static _Noreturn void keep(const int fds[N_FDS], char **arguments, char **environment)
{
    setsid();
    arrange_descriptors(fds);
    if (fork() == 0) {
        closefrom(INPUT_FD);
        execve(arguments[0], arguments, environment);
        _exit(127);
    }
    for (int fd = 0; fd < INPUT_FD; fd++)
        close(fd);
    /* With SIGCHLD ignored, vgdb leaves no zombie. */
    const int ignored[] = { SIGCHLD, SIGINT, SIGPIPE, SIGTERM, SIGWINCH };
    for (size_t i = 0; i < G_N_ELEMENTS(ignored); i++)
        signal(ignored[i], SIG_IGN);
    bool was_dismissed = read(LIFELINE_FD, &(char){ 0 }, 1) == 1;
    if (!was_dismissed)
        interrupt();
    close(INPUT_FD);
    wait(NULL);
    _exit(0);
}

bool keeper_start(struct keeper *keeper, char **arguments, char **environment, GError **error)
{
    int input[2] = { -1, -1 };
    int output[2] = { -1, -1 };
    int lifeline[2] = { -1, -1 };
    int log_fd = memfd_create("vgdb", MFD_CLOEXEC);
    bool is_ready = access(arguments[0], X_OK) == 0 && log_fd >= 0 &&
                    pipe2(input, O_CLOEXEC) == 0 && pipe2(output, O_CLOEXEC) == 0 &&
                    pipe2(lifeline, O_CLOEXEC) == 0;
    int pid = is_ready ? fork() : -1;
    if (pid == 0)
        keep((int[]){ input[0], output[1], log_fd, input[1], output[0], lifeline[0] }, arguments,
             environment);
    const char *cause = g_strerror(errno);
    close(input[0]);
    close(output[1]);
    close(lifeline[0]);
    *keeper = (struct keeper){ MAX(pid, 0), output[0], input[1], log_fd, lifeline[1] };
    if (pid < 0)
        keeper_stop(keeper);
    return pid > 0 ||
           CLIENT_FAIL(error, CLIENT_ERROR_REFUSED, "cannot start %s: %s", arguments[0], cause);
}

/* False if vgdb keeps its end open. */
static bool drain(int fd)
{
    char bytes[4096];
    while (poll(&(struct pollfd){ fd, POLLIN }, 1, FAREWELL_MS) != 0)
        if (read(fd, bytes, sizeof bytes) <= 0)
            return true;
    return false;
}

void keeper_stop(struct keeper *keeper)
{
    close(keeper->write_fd);
    packet_write_raw(keeper->lifeline_fd, "", 1);
    close(keeper->lifeline_fd);
    if (keeper->pid) {
        if (!drain(keeper->read_fd))
            kill(-keeper->pid, SIGTERM);
        /* One that is stuck in ptrace must be left to finish, and never be killed. */
        waitpid(keeper->pid, NULL, drain(keeper->read_fd) ? 0 : WNOHANG);
    }
    close(keeper->read_fd);
    close(keeper->log_fd);
    *keeper = (struct keeper){ 0, -1, -1, -1, -1 };
}
