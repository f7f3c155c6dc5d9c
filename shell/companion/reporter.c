/* Two processes serve one member. The worker has the asker's rights, keeps the profile and the
 * debug information from one report to the next, and sees nothing but its pipe and the file. Its
 * supervisor passes its output on, tells of its death, and starts another. */
#include "shell/companion/reporter.h"

#include "gdbstub/protocol.h"
#include "shell/command/execute.h"
#include "shell/companion/rights.h"
#include "shell/profile/binaries.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* One full packet of Valgrind's gdbserver. */
    CHUNK_BYTES = 8000,
    /* Larger arrays grow in place, with no copy left behind. */
    MAX_REUSED_BYTES = 16 << 20,
    PROFILE_FD = 3,
    /* Where each of the two gets its commands. */
    COMMANDS_FD,
    MEMBER_FD,
    N_FDS,
};

struct reporter {
    const char *profile_path;
    struct ucred asker;
    bool is_for_summary;
    struct received received;
    /* The supervisor's. */
    int worker_pid;
    int worker_fd;
    /* The worker's. */
    struct binaries *binaries;
    struct profile *profile;
};

static bool run_line(struct reporter *reporter, char *line, GError **error)
{
    struct words words;
    char **command = execute_words((char *[]){ line, NULL }, &words, error);
    if (!command || (!g_str_equal(command[0], "help") &&
                     !profile_update(&reporter->profile, PROFILE_FD, reporter->profile_path,
                                     reporter->binaries, error)))
        return false;
    return execute_on_profile(reporter->profile, command,
                              &(struct destination){ stdout, false, stdout }, error);
}

static void direct_output(int fd)
{
    fflush(stdout);
    dup2(fd, STDOUT_FILENO);
    dup2(fd, STDERR_FILENO);
}

/* The summary's process is about to end, so pages that it gave back would only be cleared again. */
static void keep_freed_memory(void)
{
    struct rlimit space = { 0 };
    struct rlimit data = { 0 };
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    if (MIN(space.rlim_cur, data.rlim_cur) != RLIM_INFINITY)
        return;
    mallopt(M_MMAP_THRESHOLD, MAX_REUSED_BYTES);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
}

static _Noreturn void work(struct reporter *reporter, int commands_fd)
{
    dup2(commands_fd, COMMANDS_FD);
    closefrom(MEMBER_FD);
    bool has_rights = rights_limit_to(&reporter->asker, reporter->is_for_summary);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    reporter->binaries = binaries_new();
    if (reporter->is_for_summary) {
        binaries_hurry(reporter->binaries);
        keep_freed_memory();
    }
    while (message_await(COMMANDS_FD, &reporter->received)) {
        direct_output(reporter->received.fds[0]);
        text_assume_terminal_width((guint)MAX(reporter->received.message.number, 0));
        message_clear(&reporter->received);
        g_autoptr(GError) error = NULL;
        bool succeeded = has_rights
                             ? run_line(reporter, reporter->received.message.text, &error)
                             : fail(&error, "cannot take on the rights of the program's user");
        if (error)
            complain("%s", error->message);
        /* The companion's input is /dev/null. This closes the pipe. */
        direct_output(STDIN_FILENO);
        message_send(COMMANDS_FD, MESSAGE_RESULT, succeeded ? STATUS_OK : STATUS_FAILED, "", -1, 0);
    }
    _exit(EXIT_SUCCESS);
}

/* Returns the child's pid, or -1. `fd` gets each side's end of a connection between the two. */
static int fork_connected(int *fd)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return -1;
    int pid = fork();
    close(ends[pid != 0]);
    *fd = ends[pid == 0];
    if (pid < 0)
        close(*fd);
    return pid;
}

/* Returns its wait status. */
static int end_worker(struct reporter *reporter)
{
    int status = 0;
    if (reporter->worker_pid > 0) {
        close(reporter->worker_fd);
        waitpid(reporter->worker_pid, &status, 0);
    }
    reporter->worker_pid = 0;
    return status;
}

static bool give_to_worker(struct reporter *reporter, int output_fd)
{
    const char *line = reporter->received.message.text;
    int width = reporter->received.message.number;
    if (reporter->worker_pid > 0 &&
        message_send(reporter->worker_fd, MESSAGE_REPORT, width, line, output_fd, 0))
        return true;
    end_worker(reporter);
    reporter->worker_pid = fork_connected(&reporter->worker_fd);
    if (reporter->worker_pid == 0)
        work(reporter, reporter->worker_fd);
    return reporter->worker_pid > 0 &&
           message_send(reporter->worker_fd, MESSAGE_REPORT, width, line, output_fd, 0);
}

static int relay(struct reporter *reporter, int input_fd)
{
    char chunk[CHUNK_BYTES + 1];
    for (ssize_t n_read = 0; (n_read = read(input_fd, chunk, CHUNK_BYTES)) > 0;) {
        chunk[n_read] = '\0';
        if (!message_send(MEMBER_FD, MESSAGE_OUTPUT, 0, chunk, -1, 0))
            _exit(EXIT_FAILURE);
    }
    if (message_await(reporter->worker_fd, &reporter->received)) {
        message_clear(&reporter->received);
        return reporter->received.message.number == STATUS_OK ? STATUS_OK : STATUS_FAILED;
    }
    int status = end_worker(reporter);
    if (WIFEXITED(status))
        return STATUS_FAILED;
    g_snprintf(chunk, sizeof chunk, ERROR_PREFIX "the report was ended by signal %d\n",
               WTERMSIG(status));
    message_send(MEMBER_FD, MESSAGE_OUTPUT, 0, chunk, -1, 0);
    return STATUS_FAILED;
}

/* Returns the exit status, or -1 if there was nobody to make it. */
static int make_report(struct reporter *reporter)
{
    int output[2];
    if (pipe(output) != 0)
        return -1;
    bool is_given = give_to_worker(reporter, output[1]);
    close(output[1]);
    int status = is_given ? relay(reporter, output[0]) : -1;
    close(output[0]);
    return status;
}

/* It keeps nothing of the other members'. */
static _Noreturn void supervise(const struct member *member, struct reporter *reporter)
{
    int fds[] = { member->profile_fd >= 0 ? member->profile_fd : STDIN_FILENO, member->reporter_fd,
                  member->fd };
    for (int i = 0; i < N_FDS - PROFILE_FD; i++)
        fds[i] = fcntl(fds[i], F_DUPFD, N_FDS);
    for (int i = 0; i < N_FDS - PROFILE_FD; i++)
        dup2(fds[i], PROFILE_FD + i);
    closefrom(N_FDS);
    while (message_await(COMMANDS_FD, &reporter->received))
        message_send(MEMBER_FD, MESSAGE_RESULT, make_report(reporter), "", -1, 0);
    _exit(EXIT_SUCCESS);
}

static bool pass_on(const struct member *member, const struct message *request)
{
    return member->reporter_pid && message_send(member->reporter_fd, MESSAGE_REPORT,
                                                request->number, request->text, -1, MSG_DONTWAIT);
}

void reporter_ask(struct member *member, const struct received *request)
{
    const char *line = request->message.text;
    bool is_summary = g_str_equal(line, "summary");
    g_autofree char *rights = rights_describe(&request->sender, is_summary);
    if (g_strcmp0(rights, member->reporter_rights) == 0 && pass_on(member, &request->message))
        return;
    reporter_stop(member);
    int pid = fork_connected(&member->reporter_fd);
    if (pid == 0)
        supervise(member,
                  &(struct reporter){ member->profile_path ? member->profile_path : "the profile",
                                      request->sender, is_summary });
    member->reporter_pid = MAX(pid, 0);
    member->reporter_rights = g_steal_pointer(&rights);
    if (!pass_on(member, &request->message))
        member_send_result(member, -1, "", -1);
}

void reporter_stop(struct member *member)
{
    g_clear_pointer(&member->reporter_rights, g_free);
    if (!member->reporter_pid)
        return;
    kill(member->reporter_pid, SIGKILL);
    waitpid(member->reporter_pid, NULL, 0);
    close(member->reporter_fd);
    member->reporter_pid = 0;
}
