#include "shell/command/commands.h"

#include "core/base/analyses.h"
#include "shell/command/habits.h"

#include <string.h>

enum {
    ANY_NUMBER = 64
};

#define ANALYSIS_CHOICE(name, module, summary) "|" name
#define ANALYSIS_LINE(name, module, summary) "\n  " name " " summary

#define COMMAND(...)        \
    &(const struct command) \
    {                       \
        __VA_ARGS__         \
    }
#define REPORT_ROW(name) &(name),

const struct command *const commands[] = {
    COMMAND("help", COMMAND_HELP, "[COMMAND|TOPIC]", "list the commands, or explain one",
            .completions = { "COMMAND|metrics|frames|sites" }),
    &status_command,
    COMMAND("collect", COMMAND_CONTROL, "on|off", "count instructions and calls, or stop counting",
            "The call stack and all heap figures stay right while collection is off.",
            .completions = { "on|off" }),
    COMMAND("mark", COMMAND_CONTROL, "NAME", "name this moment, for use in ranges",
            "Nothing is reset. start and now always exist. A name that is taken gets #2, #3...",
            "mark ready\ntop ready..now"),
    COMMAND("event", COMMAND_CONTROL, "begin|end|on|off NAME", "account some work apart",
            "begin and end bracket the work of all threads. on makes each call of a function an "
            "event.\n"
            "FUNCTION:text=N or :number=N labels each by argument N, and :text=VARIABLE by a "
            "global string.",
            "event on handle_*\nevent on run_query:text=1\nevent begin import\ntop event=import",
            .completions = { "begin|end|on|off", "EVENT|SYMBOL" }),
    COMMAND(
        "stop-when", COMMAND_CONTROL, "CONDITION", "stop the program, once, when something happens",
        "With nobody attached it leaves a mark instead. 'stop-when never' clears all conditions.",
        "stop-when heap > 50M\nstop-when instructions > 2G\nstop-when event handle_request",
        .completions = { "heap|instructions|event|never", "EVENT" }),
    COMMAND("enable", COMMAND_CONTROL, "ANALYSIS", "start an analysis, as --with does",
            "The analyses are:" ANALYSES(ANALYSIS_LINE),
            .completions = { ANALYSES(ANALYSIS_CHOICE) }),
    COMMAND("disable", COMMAND_CONTROL, "ANALYSIS", "stop an analysis",
            .completions = { ANALYSES(ANALYSIS_CHOICE) }),
    COMMAND(
        "allocator", COMMAND_CONTROL, "add SPEC",
        "watch an allocator or a pool, as --allocator does",
        "A SPEC is nginx, postgresql, obstack, pmr, or one of these, with N an argument from 1 to "
        "6:\n"
        "  FUNCTION:size=N[,count=N][,block=N][,pool=N]   returns a block\n"
        "  FUNCTION:free=N                                frees one\n"
        "  FUNCTION:make=N, :reset=N, :destroy=N          begins a pool, frees its blocks, ends it",
        "allocator add postgresql\nallocator add pool_alloc:size=2,pool=1\nheap by=pool",
        .completions = { "add", "nginx|postgresql|obstack|pmr|SYMBOL" }),
    /* clang-format off */

    REPORTS(REPORT_ROW)

    /* clang-format on */
    COMMAND("continue", COMMAND_PROMPT, "", "let the program run while you type"),
    COMMAND("pause", COMMAND_PROMPT, "", "stop the program; so does Ctrl-C"),
    COMMAND("until", COMMAND_PROMPT, "FUNCTION", "run to the next call of a function",
            "The function need not be loaded yet, and a glob is allowed.", "until main",
            .syntax = { 0, 1, 1 }, .completions = { "SYMBOL" }),
    COMMAND("finish", COMMAND_PROMPT, "", "run until the current call returns, and say its cost"),
    COMMAND("wait", COMMAND_PROMPT, "", "wait until the program stops or ends"),
    COMMAND("backtrace", COMMAND_PROMPT, "[N]", "the calls under way, with their cost so far",
            "It shows the innermost N, of the thread that ran last. For variables, there is 'gdb'.",
            .syntax = { TAKES_FORMAT | TAKES_LIMIT | OPTION_BIT(OPTION_INLINED) |
                            OPTION_BIT(OPTION_NAMES),
                        0, ANY_NUMBER }),
    COMMAND(
        "set", COMMAND_PROMPT, "[KEY=VALUE...]", "keep options for later commands, or list them",
        "A command's own option wins, but hide=, keep= and source-map= add up. 'unset' undoes it.\n"
        "In gdb, this is 'livegrind set'.",
        "set keep=mine\nset names=full limit=10\nset", .syntax = { TAKES_SETTINGS, 0, ANY_NUMBER }),
    COMMAND("unset", COMMAND_PROMPT, "KEY...|all", "forget what 'set' keeps",
            .examples = "unset keep\nunset hide=malloc\nunset all", .syntax = { 0, 1, ANY_NUMBER },
            .completions = { "SETTING|all", "SETTING" }),
    COMMAND("watch", COMMAND_PROMPT, "COMMAND...",
            "repeat a report in place until a key is pressed",
            .examples = "watch top\nwatch heap ready..", .syntax = { 0, 1, ANY_NUMBER }),
    COMMAND("view", COMMAND_PROMPT, "[REPORT...]",
            "the full-screen view; ? lists its keys, and q leaves",
            "Without the prompt, it is 'livegrind view FILE', 'view PID' or 'view -- PROGRAM'.",
            "view\nview heap ready..", .syntax = { 0, 0, ANY_NUMBER }),
    COMMAND("gdb", COMMAND_PROMPT, "[ARGUMENT...]",
            "hand the program to gdb, and take it back when gdb quits",
            .examples = "gdb -batch -ex backtrace", .syntax = { 0, 0, ANY_NUMBER }),
    COMMAND("detach", COMMAND_PROMPT, "", "leave, and let the program run on"),
    COMMAND("kill", COMMAND_PROMPT, "", "complete the profile, and end the program"),
    COMMAND("quit", COMMAND_PROMPT, "", "leave; kills a program that the shell started"),
    NULL,
};

const struct command *commands_find(const char *name, GError **error)
{
    const char *meant = habits_resolve(name);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; commands[i]; i++) {
        if (strcmp(commands[i]->name, meant) == 0)
            return commands[i];
        g_ptr_array_add(names, (void *)commands[i]->name);
    }
    const char *advice = habits_advice(name);
    fail(error, "unknown command '%s'; %s", name,
         advice ? advice : text_advice(name, names, "'help' lists the commands"));
    return NULL;
}

bool commands_refuse_prompt_only(const struct command *command, GError **error)
{
    if (g_str_has_suffix(command->name, "set"))
        return fail(error,
                    "%s works only at the prompt, and in gdb as 'livegrind %s'; here, give the "
                    "option to each command",
                    command->name, command->name);
    return fail(error, "%s works only at the prompt of livegrind shell or attach", command->name);
}

static bool takes_number_as_limit(const struct command *command)
{
    return (command->syntax.options & TAKES_LIMIT) && !strstr(command->usage, "SITE") &&
           !strstr(command->usage, "FILE") && !strstr(command->usage, "ADDRESS");
}

/* NULL if it stays as it is. */
static char *respell(const struct command *command, const char *word)
{
    if (*word && !word[strspn(word, G_CSET_DIGITS)] && takes_number_as_limit(command))
        return g_strconcat("limit=", word, NULL);
    if (g_str_has_prefix(word, "~/"))
        return g_strconcat(g_get_home_dir(), word + 1, NULL);
    if (!commands_option_bit(word) || !strstr(word, "=~/"))
        return NULL;
    g_auto(GStrv) parts = g_strsplit(word, "=~/", -1);
    g_autofree char *home = g_strconcat("=", g_get_home_dir(), "/", NULL);
    return g_strjoinv(home, parts);
}

void commands_respell(const struct command *command, char **words)
{
    for (char **word = words; *word; word++) {
        char *better = respell(command, *word);
        if (better) {
            g_free(*word);
            *word = better;
        }
    }
}

unsigned commands_option_bit(const char *word)
{
    word += g_str_has_prefix(word, "--") ? 2 : 0;
    g_autofree char *key = g_strndup(word, strcspn(word, "="));
    for (enum option option = 0; option < N_OPTIONS; option++)
        if (g_str_equal(key, request_options[option].name))
            return OPTION_BIT(option);
    return 0;
}
