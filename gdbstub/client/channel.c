#include "gdbstub/client/channel.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FAREWELL_MS = 1000,
    CONNECT_TIMEOUT_S = 5,
    MAX_LOG_BYTES = 4096,
};

/* SIGHUP or SIGKILL to a vgdb that holds a blocked program leaves that program stopped for good.
 * In a session of its own, vgdb sees only the end of its input when we die, which is safe. */
static void leave_terminal(void *log_fd)
{
    setsid();
    dup2(*(int *)log_fd, STDERR_FILENO);
}

static bool start_vgdb(struct channel *channel, GError **error)
{
    const struct target *target = channel->target;
    g_autofree char *pid = g_strdup_printf("--pid=%d", target->pid);
    g_autofree char *prefix = g_strconcat("--vgdb-prefix=", target->prefix, NULL);
    g_autofree char *user = g_strconcat("LOGNAME=", target->user, NULL);
    g_autofree char *host = g_strconcat("HOST=", target->host, NULL);
    char *arguments[] = { VGDB_PROGRAM, pid, prefix, "--max-invoke-ms=5", NULL };
    channel->vgdb_log_fd = memfd_create("vgdb", MFD_CLOEXEC);
    return g_spawn_async_with_pipes(NULL, arguments, (char *[]){ user, host, NULL },
                                    G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES,
                                    leave_terminal, &channel->vgdb_log_fd, &channel->vgdb_pid,
                                    &channel->write_fd, &channel->read_fd, NULL, error);
}

static bool check_reachable(const struct target *target, GError **error)
{
    int client = target_client(target);
    if (client)
        return CLIENT_FAIL(error, CLIENT_ERROR_REFUSED,
                           "process %d has another client, through the vgdb with process id %d; "
                           "Valgrind takes one at a time",
                           target->pid, client);
    g_autofree char *obstacle = target_is_stopped(target) ? target_obstacle(target) : NULL;
    return !obstacle || CLIENT_FAIL(error, CLIENT_ERROR_REFUSED, "%s", obstacle);
}

bool channel_open_local(struct channel *channel, int pid, GError **error)
{
    *channel = (struct channel){ -1, -1, target_find(pid, error), 0, -1 };
    if (channel->target && check_reachable(channel->target, error) && start_vgdb(channel, error))
        return true;
    channel_close(channel);
    return false;
}

static int connect_to(const struct addrinfo *address)
{
    int fd = socket(address->ai_family, address->ai_socktype | SOCK_CLOEXEC, 0);
    struct timeval timeout = { .tv_sec = CONNECT_TIMEOUT_S };
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    if (connect(fd, address->ai_addr, address->ai_addrlen) == 0)
        return fd;
    int cause = errno == EINPROGRESS ? ETIMEDOUT : errno;
    close(fd);
    errno = cause;
    return -1;
}

bool channel_open_remote(struct channel *channel, const char *address, GError **error)
{
    const char *colon = strrchr(address, ':');
    g_autofree char *host = g_strndup(address, (size_t)(colon - address));
    struct addrinfo *found = NULL;
    int problem = getaddrinfo(*host ? host : NULL, colon + 1,
                              &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &found);
    if (problem)
        return CLIENT_FAIL(error, CLIENT_ERROR_REFUSED, "cannot find %s: %s", address,
                           gai_strerror(problem));
    int fd = -1;
    for (const struct addrinfo *next = found; next && fd < 0; next = next->ai_next)
        fd = connect_to(next);
    const char *cause = g_strerror(errno);
    freeaddrinfo(found);
    *channel = (struct channel){ fd, fd, NULL, 0, -1 };
    return fd >= 0 ||
           CLIENT_FAIL(error, CLIENT_ERROR_REFUSED,
                       "cannot connect to %s: %s; is 'vgdb --port' running there?", address, cause);
}

/* False if the other side keeps its end open. */
static bool drain(int fd)
{
    char bytes[4096];
    while (poll(&(struct pollfd){ fd, POLLIN }, 1, FAREWELL_MS) != 0)
        if (read(fd, bytes, sizeof bytes) <= 0)
            return true;
    return false;
}

void channel_close(struct channel *channel)
{
    if (channel->vgdb_pid) {
        close(channel->write_fd);
        if (!drain(channel->read_fd))
            kill(channel->vgdb_pid, SIGTERM);
        /* One that is stuck in ptrace must be left to finish, and never be killed. */
        waitpid(channel->vgdb_pid, NULL, drain(channel->read_fd) ? 0 : WNOHANG);
    }
    if (channel->read_fd >= 0)
        close(channel->read_fd);
    if (channel->vgdb_log_fd >= 0)
        close(channel->vgdb_log_fd);
    if (channel->target)
        target_tidy_up(channel->target);
    target_free(channel->target);
    *channel = (struct channel){ -1, -1, NULL, 0, -1 };
}

char *channel_explain_silence(const struct channel *channel)
{
    if (!channel->target)
        return g_strdup("the remote vgdb does not answer; the program may be stopped, or blocked "
                        "where ptrace is denied");
    char *obstacle = target_obstacle(channel->target);
    if (obstacle)
        return obstacle;
    char log[MAX_LOG_BYTES] = "";
    if (pread(channel->vgdb_log_fd, log, sizeof log - 1, 0) > 0 &&
        (strstr(log, "ptrace") || strstr(log, "PTRACE") || strstr(log, "not permitted")))
        return g_strdup_printf(
            "process %d is blocked in a system call, and ptrace, which would wake "
            "it, is denied; it answers once it runs",
            channel->target->pid);
    return g_strdup_printf("process %d does not answer", channel->target->pid);
}
