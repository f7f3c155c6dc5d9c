#include "shell/session/session.h"

#include "gdbstub/client/proc.h"
#include "shell/base/descriptor.h"
#include "shell/profile/binaries.h"
#include "shell/session/console.h"
#include "shell/session/reach.h"
#include "shell/session/signals.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

enum {
    PARTIAL_LINE_MS = 100,
    EXIT_TIMEOUT_MS = 2000,
    EXEC_TIMEOUT_US = 10000000,
    EXEC_POLL_US = 5000,
};

struct session session_new(bool may_prompt)
{
    bool is_interactive = may_prompt && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    signals_start();
    console_start(is_interactive);
    return (struct session){ .is_interactive = is_interactive,
                             .settings = g_ptr_array_new_with_free_func(g_free),
                             .out = stdout,
                             .program.output_fd = -1,
                             .hotline = HOTLINE_CLOSED,
                             .profile_fd = -1,
                             .binaries = binaries_new() };
}

static void forget_profile(struct session *session)
{
    g_clear_pointer(&session->profile, profile_free);
    g_clear_pointer(&session->profile_path, g_free);
    descriptor_close(&session->profile_fd);
}

void session_clear(struct session *session)
{
    reach_close(session);
    console_flush();
    program_release(&session->program);
    forget_profile(session);
    binaries_free(session->binaries);
    g_ptr_array_unref(session->settings);
}

bool session_open_profile(struct session *session, const char *path, GError **error)
{
    session->profile_path = g_strdup(path);
    session->profile = profile_open(path, session->binaries, error);
    return session->profile != NULL;
}

const char *session_state(const struct session *session)
{
    if (!session->is_connected)
        return session->pid ? "ended" : "saved";
    return session_is_running(session) ? "running" : "stopped";
}

bool session_is_running(const struct session *session)
{
    return session->is_connected && (!session->has_link || session->link.state == LINK_RUNNING);
}

bool session_require_program(const struct session *session, GError **error)
{
    return session->is_connected ||
           fail(error, session->pid ? "the program has ended; its profile still answers reports"
                                    : "this is a saved profile, with no program behind it");
}

/* The descriptor is the tool's own, whatever has become of the file's name. */
static int open_profile(const struct session *session, const char *tools_fd)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/fd/%s", session->pid, tools_fd);
    if (session->hotline.profile_fd >= 0)
        return fcntl(session->hotline.profile_fd, F_DUPFD_CLOEXEC, 0);
    return session->has_link && session->channel.target ? open(link, O_RDONLY | O_CLOEXEC) : -1;
}

static bool greet(struct session *session, GError **error)
{
    g_autoptr(GString) reply = g_string_new("");
    bool is_answered = reach_ask(session, "_hello", reply, error);
    g_auto(GStrv) fields = g_strsplit(g_strchomp(reply->str), " ", 4);
    if (!is_answered || g_strv_length(fields) != 4) {
        reach_close(session);
        return is_answered && fail(error, "the other side is not this version of livegrind");
    }
    forget_profile(session);
    if (!session->pid)
        session->pid = (int)g_ascii_strtoll(fields[0], NULL, 10);
    session->profile_path = g_strdup(fields[3]);
    session->profile_fd = open_profile(session, fields[2]);
    session->is_profile_stale = true;
    return true;
}

/* An exec ends one way to the process some time before the new image opens the next. */
static bool attach_local(struct session *session, int pid, bool is_in_exec, GError **error)
{
    gint64 deadline_us = g_get_monotonic_time() + EXEC_TIMEOUT_US;
    for (;; g_usleep(EXEC_POLL_US)) {
        g_autoptr(GError) cause = NULL;
        if (reach_open_local(session, pid, &cause) && greet(session, &cause))
            return true;
        is_in_exec |= g_error_matches(cause, CLIENT_ERROR, CLIENT_ERROR_ENDED);
        if (!is_in_exec || proc_is_gone(pid) || g_get_monotonic_time() > deadline_us)
            return fail_with(error, &cause);
    }
}

bool session_attach(struct session *session, const char *address, GError **error)
{
    if (strchr(address, ':'))
        return reach_open_remote(session, address, error) && greet(session, error);
    return attach_local(session, (int)g_ascii_strtoll(address, NULL, 10), false, error);
}

void session_attend(struct session *session)
{
    session->is_attended = true;
    g_autoptr(GString) conditions = g_string_new("");
    if (!session->has_link && reach_ask(session, "_conditions", conditions, NULL) &&
        conditions->len)
        reach_open_link(session, NULL);
}

/* If the program has ended, the next wait or command takes notice. */
static bool ask(struct session *session, const char *line, GString *output, GError **error)
{
    bool needs_link = session->is_attended && g_str_has_prefix(line, "stop-when ");
    return session_require_program(session, error) &&
           (!needs_link || reach_open_link(session, error)) &&
           reach_ask(session, line, output, error);
}

static bool fetch_profile(struct session *session, GError **error)
{
    g_autoptr(GString) digits = g_string_new("");
    if (!ask(session, "_fetch", digits, error))
        return false;
    GString *bytes = g_string_sized_new(digits->len / 2);
    packet_append_unhexed(bytes, g_strchomp(digits->str));
    g_autoptr(GBytes) file = g_string_free_to_bytes(bytes);
    struct profile *profile = profile_parse(file, session->profile_path, session->binaries, error);
    if (profile) {
        profile_free(session->profile);
        session->profile = profile;
    }
    return profile != NULL;
}

static bool update_profile(struct session *session, GError **error)
{
    if (session->profile_fd < 0)
        return fetch_profile(session, error);
    g_autoptr(GError) cause = NULL;
    /* If it has just ended, its file is complete. */
    if (session->is_connected && !ask(session, "_save", NULL, &cause) && !reach_is_lost(session))
        return fail_with(error, &cause);
    return profile_update(&session->profile, session->profile_fd, session->profile_path,
                          session->binaries, error);
}

const struct profile *session_profile(struct session *session, GError **error)
{
    if (session->is_profile_stale && !update_profile(session, error))
        return NULL;
    session->is_profile_stale &= session->is_connected;
    return session->profile;
}

/* Returns whether there was any. */
static bool show_output(struct session *session)
{
    char bytes[4096];
    int *fd = &session->program.output_fd;
    if (poll(&(struct pollfd){ *fd, POLLIN }, 1, 0) <= 0)
        return false;
    ssize_t n_read = read(*fd, bytes, sizeof bytes);
    if (n_read > 0)
        console_program_output(bytes, (size_t)n_read);
    else
        descriptor_close(fd);
    return n_read > 0;
}

static bool follow_exec(struct session *session)
{
    if (!attach_local(session, session->pid, true, NULL))
        return false;
    session_resume(session);
    console_notice("The program has exec'd, and its new profile is %s", session->profile_path);
    return true;
}

static char *describe_end(struct session *session, const struct profile *profile)
{
    enum process_end end = profile ? profile->end : END_NONE;
    if (end == END_EXEC || end == END_UNTRACED_EXEC)
        return g_strdup_printf("went on as %s%s", profile->exec_path,
                               end == END_EXEC ? ""
                                               : ", which only --trace-children=yes would follow");
    bool is_known = session->program.pid && program_reap(&session->program, EXIT_TIMEOUT_MS);
    int status = session->program.wait_status;
    if (is_known && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
        return g_strdup("was killed");
    if (is_known && WIFSIGNALED(status))
        return g_strdup_printf("was ended by a signal (%s)", g_strsignal(WTERMSIG(status)));
    if (end == END_EXIT)
        return g_strdup_printf("exited with status %d", profile->exit_status);
    return g_strdup(end == END_SIGNAL ? "was ended by a signal" : "is gone, or its connection is");
}

static void notice_end(struct session *session)
{
    if (!session->is_connected || !reach_is_lost(session))
        return;
    bool is_remote = session->profile_fd < 0;
    bool had_link = session->has_link;
    reach_close(session);
    if (is_remote) {
        session->is_profile_stale = !session->profile;
        console_notice(
            "The program has ended. Reports show what was last fetched; the whole profile "
            "is %s on its machine.",
            session->profile_path);
        return;
    }
    const struct profile *profile = session_profile(session, NULL);
    if (profile && profile->end == END_EXEC && follow_exec(session))
        return;
    /* It may be only the companion that has gone. */
    if (profile && profile->end == END_NONE && !had_link &&
        attach_local(session, session->pid, false, NULL))
        return;
    g_autofree char *end = describe_end(session, profile);
    for (int i = 0; i < 1000 && show_output(session); i++)
        continue;
    console_notice("The program %s. Its profile is %s", end, session->profile_path);
}

bool session_command(struct session *session, const char *line, GString *output, GError **error)
{
    g_autoptr(GError) cause = NULL;
    bool succeeded = ask(session, line, output, &cause);
    notice_end(session);
    /* To ask again could make a second mark. */
    if (session->is_connected && g_error_matches(cause, CLIENT_ERROR, CLIENT_ERROR_ENDED))
        return fail(error, "the connection broke, and is made again; the command may not have run");
    return cause ? fail_with(error, &cause) : succeeded;
}

bool session_pause(struct session *session, GError **error)
{
    if (!session_require_program(session, error))
        return false;
    for (;;) {
        g_autoptr(GError) cause = NULL;
        bool succeeded = reach_pause(session, &cause);
        bool was_lost = reach_is_lost(session);
        notice_end(session);
        /* Else it has exec'd meanwhile, and the new image runs. */
        if (!was_lost || !session->is_connected)
            return cause ? fail_with(error, &cause) : succeeded;
    }
}

void session_resume(struct session *session)
{
    if (session->has_link)
        link_resume(&session->link);
}

bool session_kill(struct session *session, GError **error)
{
    if (!session_pause(session, error) || !session_command(session, "_end", NULL, error) ||
        (session->profile_fd < 0 && !session_profile(session, error)))
        return false;
    session_command(session, "_die", NULL, NULL);
    return !session->is_connected || fail(error, "process %d did not die", session->pid);
}

enum wakeup session_serve(struct session *session, int fd, int timeout_ms)
{
    struct pollfd fds[] = {
        { fd, POLLIN },
        { reach_fd(session), POLLIN },
        { session->program.output_fd, POLLIN },
        { signals_fd(SIGNAL_INTERRUPT), POLLIN },
        { signals_fd(SIGNAL_WAKEUP), POLLIN },
    };
    bool awaits_line =
        console_has_partial_line() && (timeout_ms < 0 || timeout_ms > PARTIAL_LINE_MS);
    if (poll(fds, G_N_ELEMENTS(fds), awaits_line ? PARTIAL_LINE_MS : timeout_ms) == 0)
        console_flush();
    show_output(session);
    if (fds[1].revents)
        reach_receive(session);
    notice_end(session);
    signals_take(SIGNAL_WAKEUP);
    return signals_take(SIGNAL_INTERRUPT) ? WAKEUP_INTERRUPT
           : fds[0].revents               ? WAKEUP_READABLE
                                          : WAKEUP_OTHER;
}
