#include "shell/session/answers.h"

#include "shell/profile/binaries.h"
#include "shell/session/console.h"
#include "shell/session/process_tree.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    TICK_MS = 200
};

/* Shared by the prompt and the thread; the last to let go frees it. */
struct job {
    const struct profile *profile;
    /* The same, if it is a tree's. */
    struct profile *sum;
    char **words;
    struct destination destination;
    /* For the destination's context; or NULL. */
    GDestroyNotify release;
    int done_fd;
    char *text;
    size_t size_bytes;
    GError *error;
    /* Set when it is cancelled: the thread still uses them, so the session takes new ones. */
    struct profile *abandoned_profile;
    struct binaries *abandoned_binaries;
};

static void job_clear(void *item)
{
    struct job *job = item;
    if (job->release)
        job->release(job->destination.context);
    g_strfreev(job->words);
    close(job->done_fd);
    free(job->text);
    g_clear_error(&job->error);
    profile_free(job->sum);
    profile_free(job->abandoned_profile);
    if (job->abandoned_binaries)
        binaries_free(job->abandoned_binaries);
}

static void *run_job(void *item)
{
    struct job *job = item;
    FILE *out = open_memstream(&job->text, &job->size_bytes);
    job->destination.out = job->destination.warnings = out;
    execute_on_profile(job->profile, job->words, &job->destination, &job->error);
    fclose(out);
    eventfd_write(job->done_fd, 1);
    g_atomic_rc_box_release_full(job, job_clear);
    return NULL;
}

/* The session may bring its profile up to date meanwhile, when the program ends. So the job
 * borrows it, and the session then reads another. */
static bool await_job(struct session *session, struct job *job)
{
    struct profile *borrowed = g_steal_pointer(&session->profile);
    g_thread_unref(g_thread_new("report", run_job, g_atomic_rc_box_acquire(job)));
    gint64 started_us = g_get_monotonic_time();
    enum wakeup wakeup = WAKEUP_OTHER;
    while ((wakeup = session_serve(session, job->done_fd, TICK_MS)) == WAKEUP_OTHER)
        console_progress("working", started_us);
    console_end_progress();

    if (wakeup == WAKEUP_READABLE && !session->profile) {
        session->profile = borrowed;
        return true;
    }
    job->abandoned_profile = borrowed;
    if (wakeup == WAKEUP_READABLE)
        return true;
    job->abandoned_binaries = session->binaries;
    session->binaries = binaries_new();
    const struct profile *latest = session->profile ? session->profile : borrowed;
    struct profile *copy = latest ? profile_copy(latest, session->binaries) : NULL;
    profile_free(session->profile);
    session->profile = copy;
    return false;
}

/* Unless it is cancelled, `sum` gets back what the job has there. */
static GString *run_report(struct session *session, struct job wanted, struct profile **sum,
                           GError **error)
{
    struct job *job = g_atomic_rc_box_dup(sizeof wanted, &wanted);
    job->sum = g_steal_pointer(sum);
    job->done_fd = eventfd(0, EFD_CLOEXEC);
    GString *text = NULL;
    bool is_done = await_job(session, job);
    if (is_done)
        *sum = g_steal_pointer(&job->sum);
    if (!is_done)
        fail(error, "cancelled");
    else if (job->error)
        fail_with(error, &job->error);
    else
        text = g_string_new_len(job->text, (gssize)job->size_bytes);
    g_atomic_rc_box_release_full(job, job_clear);
    return text;
}

/* `status` is the tool's to answer while there is one, unless it has options. */
static bool is_for_the_tool(const struct session *session, const struct command *command,
                            char **words)
{
    return command->kind == COMMAND_CONTROL &&
           (!command->report || (session->is_connected && !words[1]));
}

const struct profile *answers_prepare(struct session *session, const struct command *command,
                                      char **words, struct profile **sum, GError **error)
{
    g_autofree char *line = text_join_quoted(words);
    g_autofree char *request = command->reads_memory ? g_strconcat("_prepare ", line, NULL) : NULL;
    if (process_tree_has_several(session) ||
        (session->tree && g_str_equal(command->name, "processes")))
        return *sum = process_tree_sum(session, words, request, error);
    bool is_ready =
        !request || !session->is_connected || session_command(session, request, NULL, error);
    return is_ready ? session_profile(session, error) : NULL;
}

static GString *ask_tool(struct session *session, const struct command *command, char **words,
                         GError **error)
{
    g_autofree char *line = text_join_quoted(words);
    g_autoptr(GString) output = g_string_new("");
    bool has_several = process_tree_has_several(session);
    if (command->report)
        g_string_printf(output, "state         %s\n", session_state(session));
    bool succeeded = session->tree && !command->report
                         ? process_tree_control(session, line, output, error)
                         : session_command(session, line, output, error);
    if (command->report && has_several)
        g_string_append_printf(output, "descendants   %s running; 'processes' lists them\n",
                               text_count(process_tree_count_others(session)).text);
    return succeeded ? g_steal_pointer(&output) : NULL;
}

GString *answers_render(struct session *session, const struct command *command, char **words,
                        GError **error)
{
    if (is_for_the_tool(session, command, words))
        return ask_tool(session, command, words, error);
    g_autoptr(owned_profile) sum = NULL;
    const struct profile *profile = answers_prepare(session, command, words, &sum, error);
    if (!profile)
        return NULL;
    struct destination destination = { .use_colour = !session->is_in_view &&
                                                     text_wants_colour(STDOUT_FILENO) };
    return run_report(session, (struct job){ profile, NULL, g_strdupv(words), destination }, &sum,
                      error);
}

bool answers_hand_over(struct session *session, struct profile **sum, char **words,
                       const struct destination *destination, GDestroyNotify release,
                       GError **error)
{
    struct job job = { *sum ? *sum : session->profile, NULL, g_strdupv(words), *destination,
                       release };
    g_autoptr(GString) text = run_report(session, job, sum, error);
    return text != NULL;
}

bool answers_print(struct session *session, const struct command *command, char **words,
                   GError **error)
{
    if (is_for_the_tool(session, command, words)) {
        g_autoptr(GString) text = ask_tool(session, command, words, error);
        fputs(text ? text->str : "", stdout);
        return text != NULL;
    }
    g_autoptr(owned_profile) sum = NULL;
    const struct profile *profile = answers_prepare(session, command, words, &sum, error);
    struct destination destination = { stdout, text_wants_colour(STDOUT_FILENO), stderr };
    return profile && execute_on_profile(profile, words, &destination, error);
}
