#include "shell/command/complete.h"

#include "gdbstub/words.h"
#include "shell/command/candidates.h"
#include "shell/command/commands.h"
#include "shell/report/export.h"

#include <string.h>

struct completer {
    struct completion result;
    struct candidates candidates;
    const struct profile *(*load)(void *context);
    void *context;
    const struct profile *profile;
};

static void offer(struct completer *completer, const char *name, const char *after)
{
    candidates_offer(&completer->candidates, "", name, after);
}

static void offer_from_profile(struct completer *completer, const char *kind)
{
    if (!completer->profile)
        completer->profile = completer->load(completer->context);
    if (completer->profile)
        candidates_offer_kind(&completer->candidates, kind, completer->profile);
}

/* `choices` is as in a usage line: words for themselves, and capitals for a kind of name. */
static void offer_choices(struct completer *completer, const char *choices,
                          const struct command *command)
{
    g_auto(GStrv) list = g_strsplit(choices ? choices : "", "|", -1);
    for (char **each = list; *each; each++) {
        const char *choice = *each;
        if (candidates_has_kind(choice))
            offer_from_profile(completer, choice);
        else if (g_ascii_islower(*choice))
            offer(completer, choice, "");
        completer->result.wants_file |=
            g_str_equal(choice, "FILE") || g_str_equal(choice, "OLD=NEW");
        for (enum option option = 0; g_str_equal(choice, "SETTING") && option < N_OPTIONS; option++)
            if (TAKES_SETTINGS & OPTION_BIT(option))
                offer(completer, request_options[option].name, "");
        for (size_t i = 0; g_str_equal(choice, "COMMAND") && commands[i]; i++)
            offer(completer, commands[i]->name, "");
        for (size_t i = 0; g_str_equal(choice, "FORMAT") && exporters[i].format; i++)
            offer(completer, exporters[i].format, "");
        bool is_column = g_str_equal(choice, "COLUMN");
        bool is_metric = g_str_equal(choice, "METRIC") ||
                         (is_column && (command->syntax.options & OPTION_BIT(OPTION_METRIC)));
        FOR_EACH_METRIC (metric)
            if (is_metric)
                offer(completer, metric->name, "");
        g_auto(GStrv) columns = columns_sort_names(is_column ? command->syntax.columns : NULL);
        for (char **column = columns; *column; column++)
            offer(completer, *column, "");
    }
}

static void complete_argument(struct completer *completer, const struct command *command,
                              char *const *earlier)
{
    const char *equals = strchr(completer->candidates.typed, '=');
    const char *word = completer->candidates.typed;
    for (enum option option = 0; option < N_OPTIONS; option++) {
        const char *name = request_options[option].name;
        if (!(command->syntax.options & OPTION_BIT(option)))
            continue;
        if (!equals) {
            offer(completer, name, "=");
        } else if (g_str_has_prefix(word, name) && word + strlen(name) == equals) {
            completer->result.start += strlen(name) + 1;
            completer->candidates.typed = equals + 1;
            /* The directory that is sought is the second. */
            const char *second = option == OPTION_SOURCE_MAP ? strchr(equals + 1, '=') : NULL;
            completer->result.start += second ? (size_t)(second - equals) : 0;
            offer_choices(completer, syntax_values(&command->syntax, option), command);
        }
    }
    if (equals)
        return;
    size_t position = 0;
    for (; *earlier; earlier++)
        position += !strchr(*earlier, '=') && !request_is_range(*earlier);
    if (!position && strstr(command->usage, "SITE"))
        offer_from_profile(completer, "SITE");
    if (command->syntax.max_ranges)
        offer_from_profile(completer, "RANGE");
    /* Some function starts as nearly any option or mark does, and those are wanted more often. */
    bool is_settled =
        strstr(command->usage, "[PATTERN]") && g_hash_table_size(completer->candidates.found);
    if (position < MAX_ARGUMENTS && !is_settled)
        offer_choices(completer, command->completions[position], command);
}

static size_t last_word_start(const char *line)
{
    size_t start = *line == '!';
    char quote = '\0';
    for (size_t at = start; line[at]; at++) {
        if (line[at] == '\\' && quote != '\'' && line[at + 1])
            at++;
        else if (line[at] == quote)
            quote = '\0';
        else if (!quote && strchr("'\"", line[at]))
            quote = line[at];
        else if (!quote && line[at] == ' ')
            start = at + 1;
    }
    return start;
}

struct completion complete_line(const char *line, const struct profile *(*load)(void *context),
                                void *context)
{
    size_t start = last_word_start(line);
    g_autoptr(GHashTable) found = g_hash_table_new(g_str_hash, g_str_equal);
    struct completer completer = {
        { NULL, start, line[0] == '!' }, { line + start, found }, load, context
    };
    g_autofree char *before = g_strndup(line, start);
    struct words words;
    if (line[0] == '!' || words_split(before, &words))
        return completer.result;
    char **rest = words.items + (words.n_items && (g_str_equal(words.items[0], "watch") ||
                                                   g_str_equal(words.items[0], "view")));
    const struct command *command = *rest ? commands_find(*rest, NULL) : NULL;
    if (command)
        complete_argument(&completer, command, rest + 1);
    else if (!*rest)
        offer_choices(&completer, "COMMAND", commands[0]);
    completer.result.candidates = g_list_sort(g_hash_table_get_keys(found), (GCompareFunc)strcmp);
    return completer.result;
}

void complete_add_files(struct completion *completion, const char *line)
{
    if (!completion->wants_file)
        return;
    g_autoptr(GHashTable) found = g_hash_table_new(g_str_hash, g_str_equal);
    candidates_offer_files(&(struct candidates){ line + completion->start, found, *line == '!' });
    completion->candidates = g_list_concat(completion->candidates, g_hash_table_get_keys(found));
}
