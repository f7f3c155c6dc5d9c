/* libdw asks the servers, in a child. There it can be given its settings, which are variables of
 * the environment that a profiled program would inherit, and it can be ended without the client's
 * cache taking that for an answer. */
#include "shell/profile/debuginfod.h"

#include "shell/base/descriptor.h"
#include "shell/base/file_access.h"

#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEFAULT_TIMEOUT_S "3"

enum {
    /* After a failure. Else each library would take as long. */
    PAUSE_S = 60,
    PROGRESS_STEP_US = 100000,
};

/* What the child tells through its pipe. */
struct outcome {
    int error;
    char path[PATH_MAX];
};

static struct {
    const char *reason;
    gint64 at_us;
} failure;

/* In the child. */
static struct {
    const char *name;
    int outcome_fd;
    gint64 patience_us;
    gint64 heard_at_us;
    gint64 shown_at_us;
    long n_bytes;
} download;

static bool may_announce;

void debuginfod_allow_announcing(bool is_allowed)
{
    may_announce = is_allowed;
}

bool debuginfod_is_wanted(void)
{
    const char *urls = g_getenv("DEBUGINFOD_URLS");
    return urls && urls[strspn(urls, " ")] && !file_access_denial();
}

const char *debuginfod_failure(void)
{
    return failure.reason;
}

bool debuginfod_end_pause(void)
{
    bool is_over =
        failure.reason && g_get_monotonic_time() - failure.at_us > (gint64)PAUSE_S * G_USEC_PER_SEC;
    if (is_over)
        failure.reason = NULL;
    return is_over;
}

static _Noreturn void conclude(const struct outcome *outcome)
{
    if (download.shown_at_us && isatty(STDERR_FILENO))
        dprintf(STDERR_FILENO, "\r\033[K");
    _exit(write(download.outcome_fd, outcome, sizeof *outcome) != sizeof *outcome);
}

/* The client calls this at least once a second. Until a server answers, it counts its calls in
 * place of bytes, and has no total. */
static int on_progress(void *client, long n_bytes, long total_bytes)
{
    (void)client;
    gint64 now_us = g_get_monotonic_time();
    if (total_bytes > 0 ? n_bytes != download.n_bytes : n_bytes > download.n_bytes + 1)
        download.heard_at_us = now_us;
    download.n_bytes = n_bytes;
    if (download.patience_us > 0 && now_us - download.heard_at_us > download.patience_us)
        conclude(&(struct outcome){ ETIME });
    if (total_bytes <= 0 || now_us - download.shown_at_us < PROGRESS_STEP_US)
        return 0;
    g_autofree char *total = g_format_size((guint64)total_bytes);
    if (isatty(STDERR_FILENO))
        dprintf(STDERR_FILENO, "\r\033[Kdownloading debug information for %.24s: %d%% of %s",
                download.name, (int)(100.0 * (double)n_bytes / (double)total_bytes), total);
    else if (may_announce && g_getenv("DEBUGINFOD_PROGRESS") && !download.shown_at_us)
        dprintf(STDERR_FILENO, "livegrind: downloading debug information for %s (%s)\n",
                download.name, total);
    download.shown_at_us = now_us;
    return 0;
}

/* libdw loads the client's library itself, and gives out its handle since 0.188. */
static void watch_progress(Dwfl *session)
{
    void *(*get_client)(Dwfl *) = dlsym(RTLD_DEFAULT, "dwfl_get_debuginfod_client");
    void *client = get_client ? get_client(session) : NULL;
    void *library = dlopen("libdebuginfod.so.1", RTLD_LAZY);
    void (*set_watcher)(void *, int (*)(void *, long, long)) =
        library ? dlsym(library, "debuginfod_set_progressfn") : NULL;
    if (!library)
        conclude(&(struct outcome){ ELIBACC });
    if (client && set_watcher)
        set_watcher(client, on_progress);
}

static _Noreturn void ask_servers(const char *build_id)
{
    Dwfl_Callbacks callbacks = { .debuginfo_path = &(char *){ "/nonexistent" } };
    g_setenv("DEBUGINFOD_TIMEOUT", DEFAULT_TIMEOUT_S, FALSE);
    g_setenv("DEBUGINFOD_RETRY_LIMIT", "0", FALSE);
    download.patience_us =
        g_ascii_strtoll(g_getenv("DEBUGINFOD_TIMEOUT"), NULL, 10) * G_USEC_PER_SEC;
    download.heard_at_us = g_get_monotonic_time();
    g_autoptr(GByteArray) id = g_byte_array_new();
    for (const char *at = build_id; at[0] && at[1]; at += 2)
        g_byte_array_append(
            id,
            &(guint8){ (guint8)(g_ascii_xdigit_value(at[0]) * 16 + g_ascii_xdigit_value(at[1])) },
            1);
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = dwfl_report_module(session, build_id, 0, 1);
    dwfl_module_report_build_id(module, id->data, id->len, 0);
    watch_progress(session);
    errno = 0;
    int fd = dwfl_standard_find_debuginfo(module, NULL, NULL, 0, NULL, NULL, 0, &(char *){ NULL });
    struct outcome outcome = { fd < -1 ? -fd : 0 };
    g_autofree char *link = descriptor_path(fd);
    if (fd >= 0 && !realpath(link, outcome.path))
        outcome.error = errno;
    conclude(&outcome);
}

char *debuginfod_fetch(const char *build_id, const char *name)
{
    int ends[2];
    if (!*build_id || !debuginfod_is_wanted() || debuginfod_failure() || pipe2(ends, O_CLOEXEC))
        return NULL;
    int pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        download.name = name;
        download.outcome_fd = ends[1];
        ask_servers(build_id);
    }
    close(ends[1]);
    struct outcome outcome = { 0 };
    FILE *in = fdopen(ends[0], "r");
    if (!in || fread(&outcome, sizeof outcome, 1, in) != 1)
        outcome = (struct outcome){ EINTR };
    if (in)
        fclose(in);
    if (pid > 0)
        waitpid(pid, NULL, 0);
    if (outcome.error && outcome.error != ENOENT) {
        failure.at_us = g_get_monotonic_time();
        failure.reason = outcome.error == ETIME
                             ? "no answer in time; DEBUGINFOD_TIMEOUT=SECONDS waits longer"
                         : outcome.error == ELIBACC ? "libdebuginfod is not installed"
                                                    : g_strerror(outcome.error);
    }
    return *outcome.path && !outcome.error ? g_strdup(outcome.path) : NULL;
}
