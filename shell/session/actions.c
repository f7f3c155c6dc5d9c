#include "shell/session/actions.h"

#include "shell/base/text.h"
#include "shell/command/settings.h"
#include "shell/query/name_notes.h"
#include "shell/session/console.h"
#include "shell/session/handover.h"

enum {
    TICK_MS = 200
};

static bool action_continue(struct session *session, GError **error)
{
    if (!session_require_program(session, error))
        return false;
    session_resume(session);
    return true;
}

/* Ctrl-C pauses the program, and fails. */
static bool await_stop(struct session *session, const char *activity, GError **error)
{
    gint64 started_us = g_get_monotonic_time();
    enum wakeup wakeup = WAKEUP_OTHER;
    while (session_is_running(session) && wakeup != WAKEUP_INTERRUPT) {
        console_progress(activity, started_us);
        wakeup = session_serve(session, -1, TICK_MS);
    }
    console_end_progress();
    if (wakeup != WAKEUP_INTERRUPT || !session->is_connected)
        return true;
    return session_pause(session, error) && fail(error, "interrupted; the program is paused");
}

static bool action_wait(struct session *session, GError **error)
{
    return (session->pid || session_require_program(session, error)) &&
           (session->is_in_view || await_stop(session, "running", error));
}

/* `goal` completes "the program ended before ...". */
static bool run_to(struct session *session, const char *goal, GError **error)
{
    session_resume(session);
    if (session->is_in_view)
        return true;
    g_autofree char *printable = text_printable(goal);
    g_autofree char *activity = g_strconcat("running until ", printable, NULL);
    bool has_stopped = await_stop(session, activity, error);
    if (!session->is_connected)
        return has_stopped && fail(error, "the program ended before %s", goal);
    /* Something else may have stopped it first. */
    session_command(session, "_cancel", NULL, NULL);
    return has_stopped;
}

static void tell_not_loaded(struct session *session, const char *name)
{
    const struct profile *profile = session_profile(session, NULL);
    g_autofree char *question = profile ? name_notes_question(profile, name) : NULL;
    console_notice("No function '%s' is loaded%s%s Waiting, in case a library brings it.", name,
                   question ? "; " : ", or it is always inlined.", question ? question : "");
}

static bool action_until(struct session *session, char **arguments, GError **error)
{
    g_autofree char *command = text_join_quoted((char *[]){ "_until", arguments[0], NULL });
    g_autofree char *goal = g_strconcat("a call of ", arguments[0], NULL);
    g_autoptr(GString) complaint = g_string_new("");
    if (!session_pause(session, error) || !session_command(session, command, complaint, error))
        return false;
    if (complaint->len)
        tell_not_loaded(session, arguments[0]);
    return session_require_program(session, error) && run_to(session, goal, error);
}

static bool action_finish(struct session *session, GError **error)
{
    return session_pause(session, error) && session_command(session, "_finish", NULL, error) &&
           run_to(session, "the call's return", error);
}

static bool action_set(struct session *session, char **arguments, GError **error)
{
    const struct profile *profile = *arguments ? session_profile(session, NULL) : NULL;
    return settings_set(session->settings, arguments, profile, session->out, error);
}

static bool action_unset(struct session *session, char **arguments, GError **error)
{
    return settings_unset(session->settings, arguments, error);
}

static bool action_gdb(struct session *session, char **arguments, GError **error)
{
    bool was_running = session_is_running(session);
    bool succeeded = handover_to_gdb(session, arguments, true, error);
    if (was_running && session->is_connected)
        session_resume(session);
    return succeeded;
}

static bool action_view(struct session *session, char **arguments, GError **error)
{
    return session->show_view(session, arguments, error);
}

static bool action_detach(struct session *session, GError **error)
{
    if (!session_require_program(session, error))
        return false;
    console_notice("Process %d runs on; 'livegrind attach %d' comes back to it.", session->pid,
                   session->pid);
    session->is_over = true;
    return true;
}

bool action_quit(struct session *session, GError **error)
{
    session->is_over = true;
    /* It may end by itself at this very moment. */
    g_autoptr(GError) cause = NULL;
    if (session->program.pid && session->is_connected && !session_kill(session, &cause) &&
        session->is_connected)
        return fail(error, "process %d runs on: %s", session->pid, cause->message);
    return true;
}

static const struct action {
    const char *name;
    bool (*act)(struct session *session, GError **error);
    /* Or this, which gets the words after its name, in the number that its syntax allows. */
    bool (*act_on)(struct session *session, char **arguments, GError **error);
} actions[] = {
    { "continue", action_continue }, { "pause", session_pause },
    { "until", NULL, action_until }, { "finish", action_finish },
    { "wait", action_wait },         { "watch", NULL, action_watch },
    { "view", NULL, action_view },   { "gdb", NULL, action_gdb },
    { "detach", action_detach },     { "kill", session_kill },
    { "quit", action_quit },         { "backtrace", NULL, action_backtrace },
    { "set", NULL, action_set },     { "unset", NULL, action_unset },
};

bool actions_run(struct session *session, const struct command *command, char **arguments,
                 GError **error)
{
    guint n_arguments = g_strv_length(arguments);
    if (n_arguments < command->syntax.min_arguments || n_arguments > command->syntax.max_arguments)
        return fail(error, "usage: %s %s", command->name, command->usage);
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        if (g_str_equal(actions[i].name, command->name))
            return actions[i].act ? actions[i].act(session, error)
                                  : actions[i].act_on(session, arguments, error);
    g_assert_not_reached();
}
