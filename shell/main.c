/* The livegrind program: picks the subcommand, prints its error, and exits. */
#include "core/base/analyses.h"
#include "shell/base/own_stack.h"
#include "shell/base/text.h"
#include "shell/command/commands.h"
#include "shell/command/help.h"
#include "shell/companion/companion.h"
#include "shell/profile/binaries.h"
#include "shell/subcommands/subcommands.h"

#include <errno.h>
#include <string.h>

#define ANY G_MAXUINT

enum {
    TAKES_SYSROOT = 1,
    /* A program is found whatever its --vgdb-prefix. */
    SKIPS_PREFIX = 2,
};

static int subcommand_help(char **arguments, GError **error);
static int subcommand_version(char **arguments, GError **error);

static const struct subcommand {
    const char *name;
    const char *usage;
    /* NULL for one that the usage does not list. */
    const char *summary;
    guint min_arguments;
    guint max_arguments;
    int (*run)(char **arguments, GError **error);
    /* Of TAKES_SYSROOT and SKIPS_PREFIX. */
    unsigned options;
} subcommands[] = {
    { "run", "[OPTIONS] [--] PROGRAM [ARG...]", "profile a program to its end", 1, ANY,
      subcommand_run },
    { "shell", "[OPTIONS] [--] PROGRAM [ARG...]", "start it at the prompt, stopped", 1, ANY,
      subcommand_shell },
    { "gdb", "[OPTIONS] [--] PROGRAM [ARG...]", "start it with gdb attached; or -p PID", 1, ANY,
      subcommand_gdb },
    { "view", "FILE | PID | [OPTIONS] -- PROGRAM", "the full-screen view, live or saved", 0, ANY,
      subcommand_view, TAKES_SYSROOT },
    { "attach", "[--tree] [PID|HOST:PORT]", "the prompt, on a program under livegrind", 0, 2,
      subcommand_attach, TAKES_SYSROOT | SKIPS_PREFIX },
    { "open", "FILE", "the prompt, on a saved profile", 1, 1, subcommand_open, TAKES_SYSROOT },
    { "ctl", "[--tree] PID|HOST:PORT COMMAND...", "one command on a running program", 2, ANY,
      subcommand_ctl, TAKES_SYSROOT | SKIPS_PREFIX },
    { "list", "", "the programs that can be attached", 0, 0, subcommand_list, SKIPS_PREFIX },
    { "report", "FILE [COMMAND...]", "one command on a saved profile", 1, ANY, subcommand_report,
      TAKES_SYSROOT },
    { "diff", "OLD NEW [--fail-above=LIMIT...]", "compare two saved profiles", 2, ANY,
      subcommand_diff, TAKES_SYSROOT },
    { "merge", "-o FILE FILE...", "add up processes, ranks or runs", 2, ANY, subcommand_merge },
    { "libdir", "", "VALGRIND_LIB for valgrind --tool=livegrind", 0, 0, subcommand_libdir },
    { "help", "[COMMAND|TOPIC]", "this, or the options and examples of a command", 0, 1,
      subcommand_help },
    { "--help", "", NULL, 0, ANY, subcommand_help },
    { "-h", "", NULL, 0, ANY, subcommand_help },
    { "--version", "", NULL, 0, 0, subcommand_version },
    { "commands", "", NULL, 0, 0, subcommand_commands },
    { "complete", "PROFILE LINE", NULL, 2, 2, subcommand_complete },
    { "settle", "PROFILE LINE SETTING...", NULL, 2, ANY, subcommand_settle },
    { "companion", "", NULL, 0, 0, companion_main },
};

static const char options_help[] =
    "Options (Valgrind's own, such as --trace-children=yes, pass through):\n"
    "  -o FILE, --out=FILE             the profile; %p and %q{VAR} expand [livegrind.out.%p]\n"
    "  --collect=on|off                whether collection is on at the start [on]\n"
    "  --with=LIST                     more analyses, with commas between them:\n"
    "                                 " ANALYSIS_NAMES "\n"
    "  --I1=, --D1=, --LL=GEOMETRY     a cache to simulate, as SIZE,WAYS,LINE [this CPU's]\n"
    "  --alloc-fn=FUNCTION             fold this wrapper out of allocation stacks\n"
    "  --allocator=FUNCTION:size=N     watch a custom allocator or pool; see 'help allocator'\n"
    "  --offsets=SIZE                  count accesses by offset in this much of a block [4096]\n"
    "  --element-size=[FUNCTION:]SIZE  fold the later offsets of its blocks by this size\n"
    "  --pages-as-heap=yes             count mapped pages instead of heap blocks\n"
    "  --suppressions=FILE             leaks to accept, in Memcheck's or LeakSanitizer's format\n"
    "  --error-exitcode=N              scan at exit, and exit with N if blocks are lost\n"
    "  --errors-for-leak-kinds=LIST    the kinds that count for that [definite,possible]\n"
    "  --leak-check=no|summary|full    as --with=leaks; only with full are leaks errors\n"
    "  --deps-ignore=FUNCTION          its accesses give no dependences; repeatable, glob allowed\n"
    "  --deps-in=FUNCTION              as --with=deps, but only within its calls\n"
    "  --deps-memory=SIZE              deps stops when it needs more [4G; 1G on 32 bits]\n"
    "  --sharing-memory=SIZE           sharing stops when it needs more [4G; 1G on 32 bits]\n"
    "  --lock=FUNCTION                 it takes the lock that is its first argument; repeatable\n"
    "  --unlock=FUNCTION               it releases such a lock; repeatable\n"
    "  --event=FUNCTION                every call of it is an event; repeatable, glob allowed\n"
    "  --event=FUNCTION:text=N         the same, labelled by argument N; see 'help event'\n"
    "  --only=FUNCTION                 collect only while it runs, and in threads that it starts\n"
    "  --checkpoint=DURATION|off       how often a running program is saved [10s]\n"
    "  --summary=on|off                print a summary on stderr at the end [on]\n"
    "  --slices=on|off                 keep slices of time, for ranges such as 25%..50% [on]\n"
    "  --max-contexts=N                calling contexts to tell apart [8M]\n"
    "  --engine=auto|portable|copy     what runs the program; no count depends on it [auto]\n"
    "  --stdin=FILE, --tty=TERMINAL    for shell, view and gdb: the program's input, or all "
    "streams\n"
    "  -ex COMMAND, -x FILE, -batch    for gdb: passed on to it, as is -i=mi for an editor\n"
    "Callgrind's, as they are (switching.md has the rest, and Massif's and DHAT's):\n"
    "  --cache-sim=yes --branch-sim=yes --collect-jumps=yes --collect-systime=yes\n"
    "  --toggle-collect=FUNCTION --collect-atstart=no --instr-atstart=no\n"
    "  --dump-before=FUNCTION --dump-after=FUNCTION --zero-before=FUNCTION\n"
    "  --callgrind-out-file=FILE --massif-out-file=FILE --dhat-out-file=FILE\n"
    "Options of report, open, view, diff, attach and ctl:\n"
    "  --sysroot=DIR                   where the files of the profiled machine are\n"
    "Options of attach, view and ctl:\n"
    "  --tree                          that process and all that descend from it, as one\n"
    "Options of diff (those of the command diff work too):\n"
    "  --fail-above=METRIC=GROWTH      exit with 3 if it grew by more: instructions=5%, "
    "peak-heap=10M\n"
    "  --fail-above=function:NAME:...  the same for a function's inclusive cost; or "
    "event:NAME:...\n"
    "  --format=FORMAT                 text, json, markdown for a pull request, or junit for CI\n"
    "  --html=FILE                     also write a page with a differential flame graph\n";

static const struct subcommand *find_subcommand(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(subcommands); i++)
        if (strcmp(subcommands[i].name, name) == 0)
            return &subcommands[i];
    return NULL;
}

static void print_usage(FILE *out)
{
    fputs("Usage:\n", out);
    for (size_t i = 0; i < G_N_ELEMENTS(subcommands); i++) {
        g_autofree char *usage = g_strconcat(subcommands[i].name, " ", subcommands[i].usage, NULL);
        if (subcommands[i].summary)
            fprintf(out, "  livegrind %-39s%s\n", usage, subcommands[i].summary);
    }
    fprintf(out, "%s", options_help);
}

static int subcommand_help(char **arguments, GError **error)
{
    const char *topic = arguments[0];
    bool is_subcommand = !topic || find_subcommand(topic);
    if (is_subcommand)
        print_usage(stdout);
    /* `diff`, `view` and `gdb` are commands too. */
    if (topic && is_subcommand && !commands_find(topic, NULL))
        topic = NULL;
    return help_print(topic, stdout, error) ? STATUS_OK : STATUS_FAILED;
}

static int subcommand_version(char **arguments, GError **error)
{
    (void)arguments, (void)error;
    printf("livegrind %s, for Valgrind %s\n", PACKAGE_VERSION, VALGRIND_VERSION);
    return STATUS_OK;
}

static int refuse_unknown(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(subcommands); i++)
        if (subcommands[i].summary)
            g_ptr_array_add(names, (void *)subcommands[i].name);
    return FAIL_USAGE(error, "unknown subcommand '%s'; %s", name,
                      text_advice(name, names, "'livegrind --help' lists them"));
}

/* Removes those options from the arguments. */
static bool take_options(char **arguments, unsigned options, GError **error)
{
    char **kept = arguments;
    char *directory = NULL;
    for (char **word = arguments; *word; word++) {
        /* What follows is a program's. */
        options = g_str_equal(*word, "--") ? 0 : options;
        if (!((options & TAKES_SYSROOT) && subcommand_take_value(&word, "--sysroot", &directory)) &&
            !((options & SKIPS_PREFIX) && g_str_has_prefix(*word, "--vgdb-prefix=")))
            *kept++ = *word;
    }
    *kept = NULL;
    return !directory || binaries_set_sysroot(directory, error);
}

static int dispatch(char **words, GError **error)
{
    /* An editor that is told to run us as its gdb puts this first. */
    if (g_str_has_prefix(words[0], "--interpreter") || g_str_has_prefix(words[0], "-i="))
        return subcommand_gdb(words, error);
    const struct subcommand *subcommand = find_subcommand(words[0]);
    if (!subcommand)
        return refuse_unknown(words[0], error);
    if (!take_options(words + 1, subcommand->options, error))
        return STATUS_USAGE;
    guint n_arguments = g_strv_length(words + 1);
    if (n_arguments && (strcmp(words[1], "--help") == 0 || strcmp(words[1], "-h") == 0))
        return subcommand_help((char *[]){ NULL }, error);
    if (n_arguments < subcommand->min_arguments || n_arguments > subcommand->max_arguments)
        return FAIL_USAGE(error, "usage: livegrind %s %s", subcommand->name, subcommand->usage);
    return subcommand->run(words + 1, error);
}

static char **command_line;

static void run_and_exit(void)
{
    GError *error = NULL;
    int status = dispatch(command_line + 1, &error);
    if (!error && (fflush(stdout) != 0 || ferror(stdout))) {
        fail(&error, "cannot write the output: %s", g_strerror(errno));
        status = STATUS_FAILED;
    }
    if (error)
        complain("%s", error->message);
    g_clear_error(&error);
    exit(status);
}

int main(int argc, char **argv)
{
    command_line = argv;
    if (argc > 1)
        own_stack_call(run_and_exit);
    print_usage(stderr);
    return STATUS_USAGE;
}
