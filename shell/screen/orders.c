#include "shell/screen/orders.h"

#include "gdbstub/words.h"
#include "shell/command/commands.h"
#include "shell/command/help.h"
#include "shell/command/settings.h"
#include "shell/screen/terminal.h"

#include <unistd.h>

static void send_command(struct screen *screen, char **words)
{
    screen->n_orders++;
    tray_put(&screen->desk->to_clerk, ERRAND_NEW(ERRAND_COMMAND, g_strdupv(words)));
}

static void lend_terminal(struct screen *screen, const char *line)
{
    terminal_give_back();
    text_line(stdout, "(livegrind) %s", line);
    fflush(stdout);
    screen->is_lent = true;
    screen->n_orders++;
    tray_put(&screen->desk->to_clerk, ERRAND_NEW(ERRAND_FOREGROUND, .line = g_strdup(line)));
}

/* What gdb has printed has been read, unless it ran by itself. */
static void reclaim_terminal(struct screen *screen, const struct errand *errand)
{
    if (!g_str_equal(errand->line, "gdb") || errand->problem) {
        fputs("Press Enter to go back to the view.", stdout);
        fflush(stdout);
        for (char byte = 0; byte != '\n' && read(STDIN_FILENO, &byte, 1) == 1;)
            continue;
    }
    terminal_take();
    screen->is_lent = false;
}

static void show_result(struct screen *screen, const char *title, const char *text,
                        const char *problem)
{
    const char *newline = text ? strchr(text, '\n') : NULL;
    if (problem)
        screen_say(screen, LOOK_PROBLEM, "%s", problem);
    else if (newline && newline[1])
        screen_show_text(screen, title, text);
    else if (text && *text)
        screen_say(screen, LOOK_BOLD, "%s", text);
}

void orders_take_answer(struct screen *screen, const struct errand *errand)
{
    screen->n_orders--;
    if (errand->kind == ERRAND_COMPLETION) {
        g_autoptr(GString) list = g_string_new("");
        const GList *first = errand->completion.candidates;
        for (const GList *each = first;
             each && first->next && list->len < (size_t)paint_size().width * 2; each = each->next)
            g_string_append_printf(list, "%s  ", (const char *)each->data);
        editor_complete(&screen->editor, errand->line, &errand->completion);
        if (list->len)
            screen_say(screen, LOOK_FAINT, "%s", list->str);
        return;
    }
    if (errand->kind == ERRAND_FOREGROUND)
        reclaim_terminal(screen, errand);
    /* An export may have gone to the terminal. */
    else if (commands_find(*errand->words, NULL)->kind == COMMAND_REPORT)
        terminal_distrust();
    g_autofree char *title = errand->words ? text_join_quoted(errand->words) : NULL;
    show_result(screen, title, errand->text, errand->problem);
    screen->supply.is_stale |= screen->standing.pid != 0;
}

static bool change_settings(struct screen *screen, const struct command *command, char **words,
                            FILE *out, GError **error)
{
    for (guint i = screen->pages->len; i-- > 0 && (words[1] || i + 1 == screen->pages->len);) {
        GPtrArray *settings = ((struct page *)screen->pages->pdata[i])->settings;
        GError **its_error = i + 1 == screen->pages->len ? error : NULL;
        bool succeeded = g_str_equal(command->name, "set")
                             ? settings_set(settings, words + 1, NULL, out, its_error)
                             : settings_unset(settings, words + 1, its_error);
        if (!succeeded && its_error)
            return false;
    }
    /* They last beyond the view. The session lacks what keys have set, and so may object. */
    if (words[1])
        tray_put(&screen->desk->to_clerk, ERRAND_NEW(ERRAND_SETTING, g_strdupv(words)));
    return true;
}

/* Help and settings need no session. */
static void run_here(struct screen *screen, const struct command *command, char **words)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    FILE *out = open_memstream(&text, &(size_t){ 0 });
    if (command->kind == COMMAND_HELP)
        help_print(words[1], out, &error);
    else if (g_strv_length(words + 1) < command->syntax.min_arguments)
        fail(&error, "usage: %s %s", command->name, command->usage);
    else
        change_settings(screen, command, words, out, &error);
    fclose(out);
    g_autofree char *title = text_join_quoted(words);
    show_result(screen, title, text, error ? error->message : NULL);
}

bool orders_is_page(const struct command *command, char **words)
{
    bool has_format = false;
    for (; *words; words++)
        has_format |= strchr(*words, '=') && commands_option_bit(*words) == TAKES_FORMAT;
    return command->kind == COMMAND_REPORT && !has_format && command != &export_command &&
           !g_str_has_prefix(command->name, "dump-");
}

static bool is_one_of(const struct command *command, const char *first, const char *second)
{
    return g_str_equal(command->name, first) || g_str_equal(command->name, second);
}

static void run_words(struct screen *screen, char **words)
{
    g_autoptr(GError) error = NULL;
    const struct command *command = NULL;
    /* Every report is watched here. */
    while (*words && (command = commands_find(*words, &error)) &&
           is_one_of(command, "watch", "view"))
        words++;
    if (!*words)
        return;
    g_autofree char *line = text_join_quoted(words);
    g_auto(GStrv) whole = command ? page_apply(screen_page(screen), words) : NULL;
    if (!command)
        screen_say(screen, LOOK_PROBLEM, "%s", error->message);
    else if (g_str_equal(command->name, "quit"))
        screen->is_over = true;
    else if (command->kind == COMMAND_HELP || is_one_of(command, "set", "unset"))
        run_here(screen, command, words);
    else if (g_str_equal(command->name, "gdb") && screen->standing.is_connected)
        lend_terminal(screen, line);
    else if (orders_is_page(command, words))
        g_ptr_array_add(screen->pages, page_of_command(words, screen_page(screen)));
    else
        send_command(screen, command->kind == COMMAND_REPORT ? whole : words);
}

void orders_run_line(struct screen *screen, const char *line)
{
    g_autofree char *copy = g_strstrip(g_strdup(line));
    if (*copy == '!') {
        lend_terminal(screen, copy);
        return;
    }
    struct words words;
    const char *problem = words_split(copy, &words);
    if (problem)
        screen_say(screen, LOOK_PROBLEM, "%s", problem);
    else
        run_words(screen, words.items);
}

static bool has_mark(const struct sheet *offers, const char *name)
{
    g_autofree char *range = g_strconcat(name, "..", NULL);
    for (guint i = 0; offers && i < offers->choices[CHOICE_RANGE]->len; i++)
        if (g_strcmp0(g_array_index(offers->choices[CHOICE_RANGE], struct choice, i).word, range) ==
            0)
            return true;
    return false;
}

static void set_mark(struct screen *screen)
{
    char name[16];
    do
        g_snprintf(name, sizeof name, "m%u", ++screen->n_marks);
    while (has_mark(screen->supply.offers, name));
    send_command(screen, (char *[]){ "mark", name, NULL });
}

void orders_control(struct screen *screen, gunichar key)
{
    const struct standing *standing = &screen->standing;
    bool is_off = standing->collection && g_str_has_prefix(standing->collection, "off");
    if (!standing->is_connected && !standing->is_live)
        screen_say(screen, LOOK_PROBLEM, "That needs a running program, and %s.",
                   standing->pid ? "this one has ended" : "this is a saved profile");
    else if (key == 'M')
        set_mark(screen);
    else if (key == 'c')
        send_command(screen, (char *[]){ "collect", is_off ? "on" : "off", NULL });
    else if (key == 'p')
        send_command(
            screen,
            (char *[]){ g_str_equal(standing->state, "running") ? "pause" : "continue", NULL });
    else
        run_words(screen, (char *[]){ "gdb", NULL });
}
