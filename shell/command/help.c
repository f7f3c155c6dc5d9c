#include "shell/command/help.h"

#include "shell/command/commands.h"
#include "shell/report/export.h"

static void print_kind(enum command_kind kind, const char *heading, FILE *out)
{
    fprintf(out, "%s\n", heading);
    for (size_t i = 0; commands[i]; i++) {
        const struct command *command = commands[i];
        g_autofree char *usage = g_strconcat(command->name, " ", command->usage, NULL);
        if (command->kind == kind)
            fprintf(out, "  %-31s %s\n", usage, command->summary);
    }
}

static void print_list(FILE *out)
{
    print_kind(COMMAND_CONTROL, "Control of a running program:", out);
    print_kind(COMMAND_REPORT, "Reports:", out);
    print_kind(COMMAND_PROMPT, "At the prompt only:", out);
    fprintf(out, "  %-31s %s\n", "!COMMAND", "run a shell command");
    fputs("A RANGE is a..b, a.. or ..b, between marks or shares of the run, as in 25%..50%;\n"
          "or last=2s; or last-call, after finish. Options are key=value.\n"
          "'help COMMAND' gives a command's options and examples. There are also 'help frames', "
          "'help metrics'\n"
          "and 'help sites'.\n",
          out);
}

static void print_options(const struct syntax *syntax, unsigned chosen, FILE *out)
{
    for (enum option option = 0; option < N_OPTIONS; option++) {
        g_autofree char *usage =
            g_strconcat(request_options[option].name, "=", syntax_values(syntax, option), NULL);
        if (chosen & OPTION_BIT(option))
            fprintf(out, "  %-27s  %s\n", usage, request_options[option].meaning);
    }
}

static void print_metrics(FILE *out)
{
    fputs("The metrics, for metric=, show=, sort= and --fail-above; and what records them:\n", out);
    FOR_EACH_METRIC (metric) {
        const char *analysis = metric_analysis(metric);
        if (analysis && (metric->source != SOURCE_METERS || *metric->analysis))
            fprintf(out, "  %-17s %-29s --with=%s\n", metric->name, metric->title, analysis);
        else
            fprintf(out, "  %-17s %s\n", metric->name, metric->title);
    }
    fputs("For example:\n  top metric=allocated\n  top sort=D1mr show=Dr,DLmr\n", out);
}

static void print_frames(FILE *out)
{
    fputs("These options, the programmer's view, say how functions and stacks are shown. They "
          "change no total.\n",
          out);
    print_options(&(struct syntax){ 0 }, TAKES_VIEW, out);
    fputs(
        "For people, inlined=on, regions=on, names=short and wrappers=hide are the defaults.\n"
        "JSON, exports and --fail-above change only when an option is given.\n"
        "hide=, keep= and source-map= can be repeated.\n"
        "A PATTERN is one of:\n"
        "  FUNCTION                     a name as a report prints it, a bare name, a signature or "
        "a glob\n"
        "  object:GLOB                  the code of a program or a library\n"
        "  file:GLOB                    the code of a source file\n"
        "  mine                         for keep=: all but the system's and the toolchain's code\n"
        "At the prompt, 'set' keeps an option for later commands. For example:\n"
        "  top keep=mine\n"
        "  tree hide='std::*' hide='object:libc*'\n"
        "  set inlined=off names=full\n",
        out);
}

static void print_sites(FILE *out)
{
    fputs("A site is a stack that allocates. Where a command takes a SITE, it is one of:\n"
          "  s17                          its id, which holds under any order, limit, range and "
          "filter\n"
          "  3                            the third of the list that the same options give\n"
          "  FUNCTION, FILE:LINE          all that have that in their stack\n"
          "For example:\n"
          "  heap s17 depth=all\n"
          "  accesses s17 type='struct node'\n",
          out);
}

static const struct topic {
    const char *name;
    void (*print)(FILE *out);
    /* It explains these too. */
    unsigned options;
} topics[] = {
    { "metrics", print_metrics, TAKES_METRICS },
    { "frames", print_frames, TAKES_VIEW },
    { "patterns", print_frames },
    { "sites", print_sites },
    { "site", print_sites },
};

/* False if it is neither a topic nor an option. */
static bool print_topic(const char *word, FILE *out)
{
    unsigned bit = commands_option_bit(word);
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++) {
        if (g_ascii_strcasecmp(topics[i].name, word) == 0 || (topics[i].options & bit)) {
            topics[i].print(out);
            return true;
        }
    }
    print_options(&(struct syntax){ 0 }, bit, out);
    return bit != 0;
}

static void print_command(const struct command *command, FILE *out)
{
    fprintf(out, "%s%s%s: %s\n", command->name, *command->usage ? " " : "", command->usage,
            command->summary);
    if (command->details)
        fprintf(out, "%s\n", command->details);
    if (command == &export_command) {
        fputs("The formats are:\n", out);
        for (const struct exporter *exporter = exporters; exporter->format; exporter++)
            fprintf(out, "  %-29sfor %s\n", exporter->format, exporter->viewers);
        fputs("The options are:\n", out);
    }
    bool has_view = (command->syntax.options & TAKES_VIEW) == TAKES_VIEW;
    print_options(&command->syntax, command->syntax.options & ~(has_view ? TAKES_VIEW : 0U), out);
    if (has_view)
        fputs("  inlined= regions= names= hide= keep= wrappers= source-map=   see 'help frames'\n",
              out);
    if (command->syntax.columns) {
        g_auto(GStrv) names = columns_sort_names(command->syntax.columns);
        g_autofree char *columns = g_strjoinv(", ", names);
        fprintf(out, "The columns are %s.\n", columns);
    }
    if (command->syntax.options & OPTION_BIT(OPTION_METRIC))
        fputs("'help metrics' lists the metrics.\n", out);
    if (command->examples) {
        g_auto(GStrv) examples = g_strsplit(command->examples, "\n", -1);
        fputs("For example:\n", out);
        for (char **example = examples; *example; example++)
            fprintf(out, "  %s\n", *example);
    }
}

bool help_print(const char *topic, FILE *out, GError **error)
{
    g_autoptr(GError) unknown = NULL;
    const struct command *command = topic ? commands_find(topic, &unknown) : NULL;
    if (command)
        print_command(command, out);
    else if (!topic)
        print_list(out);
    /* The word has that meaning too. */
    if (command && g_str_equal(command->name, "view")) {
        fputc('\n', out);
        print_frames(out);
    }
    return !unknown || print_topic(topic, out) || fail_with(error, &unknown);
}
