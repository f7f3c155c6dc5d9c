/* The subcommands that open a session: shell, view, attach, open and ctl. */
#include "gdbstub/client/proc.h"
#include "shell/base/output.h"
#include "shell/command/execute.h"
#include "shell/screen/screen.h"
#include "shell/session/actions.h"
#include "shell/session/console.h"
#include "shell/session/dispatch.h"
#include "shell/session/process_tree.h"
#include "shell/session/prompt.h"
#include "shell/session/rerun.h"
#include "shell/subcommands/subcommands.h"

#include <string.h>
#include <unistd.h>

enum front_end {
    AT_PROMPT,
    IN_VIEW,
};

static int converse(struct session *session, enum front_end front_end, GError **error)
{
    bool succeeded = true;
    session->show_view = front_end == AT_PROMPT ? screen_show : NULL;
    if (session->is_connected)
        session_attend(session);
    if (front_end == IN_VIEW)
        succeeded = screen_show(session, (char *[]){ NULL }, error);
    else if (session->is_interactive)
        prompt_run(session);
    else
        succeeded = script_run(session, error);
    if (!session->is_over)
        succeeded &= action_quit(session, succeeded ? error : NULL);
    if (session->launch && !session->is_connected && process_tree_has_several(session) &&
        process_tree_count_others(session))
        console_notice("%u of the processes that it started run on; 'livegrind list' shows them.",
                       process_tree_count_others(session));
    g_clear_pointer(&session->tree, process_tree_free);
    return succeeded ? STATUS_OK : STATUS_FAILED;
}

static int start_program(char **arguments, enum front_end front_end, GError **error)
{
    g_auto(owned_session) session = session_new(true);
    g_auto(owned_launch) launch = { 0 };
    session.launch = &launch;
    int status = launch_init(&launch, arguments, LAUNCH_SHELL, error)
                     ? rerun_launch(&session, &launch, error)
                     : STATUS_USAGE;
    if (status != STATUS_OK)
        return status;
    /* Without a companion, there is only the one process to drive. */
    process_tree_follow(&session, NULL);
    if (front_end == IN_VIEW)
        session_resume(&session);
    else if (session.is_interactive)
        console_notice("Process %d waits before its first instruction. Try 'continue', 'until "
                       "main' or 'help'.",
                       session.pid);
    return converse(&session, front_end, error);
}

int subcommand_shell(char **arguments, GError **error)
{
    return start_program(arguments, AT_PROMPT, error);
}

bool subcommand_check_address(const char *address, GError **error)
{
    return strchr(address, ':') ||
           g_ascii_string_to_unsigned(address, 10, 1, G_MAXINT, NULL, NULL) ||
           fail(error, "expected a process id or HOST:PORT, not '%s'", address);
}

static bool is_among(long pid, const GArray *pids)
{
    for (guint i = 0; i < pids->len; i++)
        if (g_array_index(pids, int, i) == pid)
            return true;
    return false;
}

/* A program's children do not make it several. */
static char *only_target(GError **error)
{
    g_autoptr(GArray) pids = target_list();
    int chosen = 0;
    guint n_programs = 0;
    for (guint i = 0; i < pids->len; i++) {
        if (!is_among(proc_status_number(g_array_index(pids, int, i), "PPid"), pids)) {
            chosen = g_array_index(pids, int, i);
            n_programs++;
        }
    }
    if (n_programs == 1)
        return g_strdup_printf("%d", chosen);
    fail(error,
         n_programs
             ? "several programs run under livegrind; 'livegrind list' shows their process ids"
             : "no program runs under livegrind");
    return NULL;
}

/* Removes `--tree` from the arguments, and says whether it was there. */
static bool take_tree(char **arguments)
{
    char **kept = arguments;
    char **word = arguments;
    for (; *word; word++)
        if (!g_str_equal(*word, "--tree"))
            *kept++ = *word;
    *kept = NULL;
    return kept < word;
}

static bool check_tree(const char *address, GError **error)
{
    return !address || !strchr(address, ':') ||
           fail(error, "--tree needs a process id on this machine, not '%s'", address);
}

static int join_program(char **arguments, bool is_tree, enum front_end front_end, GError **error)
{
    if (is_tree && !check_tree(*arguments, error))
        return STATUS_USAGE;
    if (*arguments && !subcommand_check_address(*arguments, error))
        return STATUS_USAGE;
    g_autofree char *address = *arguments ? g_strdup(*arguments) : only_target(error);
    g_auto(owned_session) session = session_new(true);
    bool is_attached = address && session_attach(&session, address, error) &&
                       (!is_tree || process_tree_follow(&session, error));
    return is_attached ? converse(&session, front_end, error) : STATUS_FAILED;
}

int subcommand_attach(char **arguments, GError **error)
{
    bool is_tree = take_tree(arguments);
    if (*arguments && arguments[1])
        return FAIL_USAGE(error, "usage: livegrind attach [--tree] [PID|HOST:PORT]");
    return join_program(arguments, is_tree, AT_PROMPT, error);
}

static int open_profile(const char *path, enum front_end front_end, GError **error)
{
    g_auto(owned_session) session = session_new(true);
    return session_open_profile(&session, path, error) ? converse(&session, front_end, error)
                                                       : STATUS_FAILED;
}

int subcommand_open(char **arguments, GError **error)
{
    return open_profile(arguments[0], AT_PROMPT, error);
}

static bool is_program(const char *word)
{
    g_autofree char *found = g_find_program_in_path(word);
    return output_content(word) == CONTENT_PROGRAM ||
           (found && output_content(word) == CONTENT_NONE);
}

int subcommand_view(char **arguments, GError **error)
{
    if (!screen_check_terminal(error))
        return STATUS_USAGE;
    if (g_strv_contains((const char *const *)arguments, "--"))
        return start_program(arguments, IN_VIEW, error);
    bool is_tree = take_tree(arguments);
    const char *word = *arguments;
    if (word && is_program(word))
        return FAIL_USAGE(error, "%s is no profile; to run it: livegrind view -- %s", word, word);
    if (word && (arguments[1] || *word == '-'))
        return FAIL_USAGE(error, "usage: livegrind view FILE, view [--tree] [PID|HOST:PORT], or "
                                 "view [OPTIONS] -- PROGRAM [ARG...]");
    bool is_file = word && !is_tree &&
                   (g_file_test(word, G_FILE_TEST_IS_REGULAR) || strchr(word, '/') ||
                    !subcommand_check_address(word, NULL));
    return is_file ? open_profile(word, IN_VIEW, error)
                   : join_program(arguments, is_tree, IN_VIEW, error);
}

/* In a tree of several, the root is asked as the others are, so that it cannot hold them up. */
static bool reach_tree(struct session *session, const char *address, GError **error)
{
    session->pid = (int)g_ascii_strtoll(address, NULL, 10);
    if (process_tree_follow(session, NULL) && process_tree_has_several(session))
        return true;
    return session_attach(session, address, error) &&
           (session->tree || process_tree_follow(session, error));
}

int subcommand_ctl(char **arguments, GError **error)
{
    bool is_tree = take_tree(arguments);
    if (g_strv_length(arguments) < 2)
        return FAIL_USAGE(error, "usage: livegrind ctl [--tree] PID|HOST:PORT COMMAND...");
    if (is_tree && !check_tree(*arguments, error))
        return STATUS_USAGE;
    if (!subcommand_check_address(*arguments, error))
        return STATUS_USAGE;
    struct words split;
    char **words = execute_words(arguments + 1, &split, error);
    /* A mistake should not disturb the program at all. */
    const struct command *command = words ? commands_find(words[0], error) : NULL;
    if (!command ||
        (command->kind == COMMAND_PROMPT && !commands_refuse_prompt_only(command, error)))
        return STATUS_FAILED;
    g_auto(owned_session) session = session_new(false);
    bool succeeded = (is_tree ? reach_tree : session_attach)(&session, *arguments, error) &&
                     dispatch_words(&session, words, error);
    g_clear_pointer(&session.tree, process_tree_free);
    return succeeded ? STATUS_OK : STATUS_FAILED;
}
