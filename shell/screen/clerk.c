#include "shell/screen/clerk.h"

#include "shell/screen/choices.h"
#include "shell/screen/typesetting.h"
#include "shell/session/actions.h"
#include "shell/session/answers.h"
#include "shell/session/console.h"
#include "shell/session/dispatch.h"
#include "shell/session/process_tree.h"

#define COLLECTION_LABEL "\ncollection "

struct clerk {
    struct session *session;
    struct desk *desk;
    struct console_listener listener;
    /* Of a tree, as of the last fresh errand; or NULL. */
    struct profile *sum;
    /* A sum has only the slices that the range which it was made for needs. */
    char *range_of_sum;
    const char *subject;
    const char *collection;
    /* `until` or `finish` is under way. */
    bool has_goal;
};

/* A cancelled report goes on using it. */
struct order {
    char **words;
    struct size room;
    const struct profile *profile;
    bool is_live;
    struct sheet *sheet;
};

static void clear_order(void *item)
{
    struct order *order = item;
    g_strfreev(order->words);
    g_clear_pointer(&order->sheet, sheet_unref);
}

static void release_order(void *order)
{
    g_atomic_rc_box_release_full(order, clear_order);
}

static void take_report(struct report *report, const GPtrArray *warnings, void *context)
{
    struct order *order = context;
    order->sheet = typesetting_make_sheet(report, warnings, order->words, order->room);
    choices_list(order->sheet, order->profile, order->is_live);
}

static guint count_others(const struct session *session)
{
    return session->tree ? process_tree_count_others(session) : 0;
}

static void learn_subject(struct clerk *clerk)
{
    const struct session *session = clerk->session;
    const struct profile *profile =
        clerk->sum && clerk->sum->first ? clerk->sum->first : session->profile;
    g_auto(GStrv) words = profile ? g_strdupv(profile->command) : g_new0(char *, 1);
    if (*words)
        memmove(*words, names_file_part(*words), strlen(names_file_part(*words)) + 1);
    g_autofree char *command = text_join_quoted(words);
    g_autofree char *whole =
        session->pid ? g_strdup(command)
                     : g_strconcat(names_file_part(session->profile_path), ": ", command, NULL);
    g_autofree char *printable = text_printable(whole);
    if (*printable || !clerk->subject)
        clerk->subject = g_intern_string(printable);
}

static void publish(const struct clerk *clerk)
{
    const struct session *session = clerk->session;
    desk_set_standing(
        clerk->desk,
        (struct standing){ g_intern_static_string(session_state(session)), clerk->subject,
                           session->is_connected ? clerk->collection : NULL, session->pid,
                           count_others(session),
                           .is_live = session_is_running(session) || count_others(session),
                           .is_connected = session->is_connected,
                           .is_ours = session->program.pid && session->is_connected,
                           .is_over = session->is_over });
}

/* The program and other clients can switch it too. */
static void learn_collection(struct clerk *clerk)
{
    g_autoptr(GString) status = g_string_new("");
    if (!clerk->session->is_connected || !session_command(clerk->session, "status", status, NULL))
        return;
    const char *line = strstr(status->str, COLLECTION_LABEL);
    line = line ? line + strlen(COLLECTION_LABEL) : "on";
    g_autofree char *value = g_strstrip(g_strndup(line, strcspn(line, "\n")));
    g_autofree char *printable = text_printable(value);
    clerk->collection = g_str_equal(value, "on") ? NULL : g_intern_string(printable);
}

static char *join_ranges(char **words)
{
    GString *ranges = g_string_new("");
    for (; *words; words++)
        if (strchr(*words, '%') || g_str_has_prefix(*words, "last="))
            g_string_append(ranges, *words);
    return g_string_free(ranges, FALSE);
}

static bool can_answer(const struct clerk *clerk, char **words)
{
    g_autofree char *range = join_ranges(words);
    if (commands_find(*words, NULL)->reads_memory)
        return false;
    if (clerk->sum)
        return !*range || g_str_equal(range, clerk->range_of_sum);
    return clerk->session->profile && !process_tree_has_several(clerk->session);
}

static bool look_anew(struct clerk *clerk, char **words, GError **error)
{
    struct profile *sum = NULL;
    if (!answers_prepare(clerk->session, commands_find(*words, NULL), words, &sum, error))
        return false;
    profile_free(clerk->sum);
    clerk->sum = sum;
    g_free(clerk->range_of_sum);
    clerk->range_of_sum = join_ranges(words);
    learn_subject(clerk);
    learn_collection(clerk);
    return true;
}

static void make_sheet(struct clerk *clerk, struct errand *errand, GError **error)
{
    struct session *session = clerk->session;
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_autofree char *limit = g_strdup_printf("limit=%u", errand->limit);
    for (char **word = errand->words; *word; word++)
        g_ptr_array_add(words, *word);
    g_ptr_array_add(words, errand->limit ? limit : NULL);
    g_ptr_array_add(words, NULL);
    if (errand->is_fresh || !can_answer(clerk, errand->words))
        look_anew(clerk, errand->words, error);
    /* An exec may have come between. */
    if (!clerk->sum && !session->profile && (*error || !session_profile(session, error))) {
        errand->sheet = sheet_of_text((*error)->message, LINE_PROBLEM, errand->room.width);
        return;
    }
    struct order *order = g_atomic_rc_box_new0(struct order);
    *order = (struct order){ g_strdupv(errand->words), errand->room,
                             clerk->sum ? clerk->sum : session->profile,
                             session->is_connected || count_others(session) };
    struct destination destination = { .take = take_report,
                                       .context = g_atomic_rc_box_acquire(order) };
    g_autoptr(GError) cause = NULL;
    bool succeeded = answers_hand_over(session, &clerk->sum, (char **)words->pdata, &destination,
                                       release_order, &cause);
    errand->sheet = succeeded ? sheet_ref(order->sheet)
                              : sheet_of_text(cause->message, LINE_PROBLEM, errand->room.width);
    release_order(order);
}

static char *run_action(struct clerk *clerk, const struct command *command, char **words,
                        GError **error)
{
    struct session *session = clerk->session;
    char *text = NULL;
    session->out = open_memstream(&text, &(size_t){ 0 });
    bool succeeded = actions_run(session, command, words + 1, error);
    fclose(session->out);
    session->out = stdout;
    clerk->has_goal |=
        succeeded && (g_str_equal(command->name, "until") || g_str_equal(command->name, "finish"));
    return text;
}

static char *run_command(struct clerk *clerk, char **words, GError **error)
{
    const struct command *command = commands_find(*words, NULL);
    if (command->kind == COMMAND_PROMPT)
        return run_action(clerk, command, words, error);
    GString *text = answers_render(clerk->session, command, words, error);
    learn_collection(clerk);
    return text ? g_string_free(text, FALSE) : NULL;
}

static void run_in_foreground(struct clerk *clerk, const char *line, GError **error)
{
    console_divert(NULL);
    dispatch_line(clerk->session, line, error);
    console_divert(&clerk->listener);
}

static const struct profile *load_profile(void *context)
{
    const struct clerk *clerk = context;
    return clerk->sum ? clerk->sum : clerk->session->profile;
}

static void run_errand(struct clerk *clerk, struct errand *errand)
{
    g_autoptr(GError) error = NULL;
    bool is_report = errand->words && commands_find(*errand->words, NULL)->kind == COMMAND_REPORT;
    if (!desk_set_cancellable(clerk->desk, is_report ? errand : NULL))
        return;
    /* These may leave the session with other binaries than the sum's. */
    if (errand->kind == ERRAND_FOREGROUND || (is_report && errand->kind != ERRAND_SHEET))
        g_clear_pointer(&clerk->sum, profile_free);
    if (errand->kind == ERRAND_SHEET) {
        make_sheet(clerk, errand, &error);
    } else if (errand->kind == ERRAND_COMMAND || errand->kind == ERRAND_SETTING) {
        errand->text = run_command(clerk, errand->words, &error);
    } else if (errand->kind == ERRAND_FOREGROUND) {
        run_in_foreground(clerk, errand->line, &error);
    } else {
        errand->completion = complete_line(errand->line, load_profile, clerk);
        complete_add_files(&errand->completion, errand->line);
    }
    desk_set_cancellable(clerk->desk, NULL);
    errand->problem = error ? g_strdup(error->message) : NULL;
}

/* Something else may have stopped the program first. */
static void drop_goal(struct clerk *clerk)
{
    if (clerk->has_goal && clerk->session->is_connected)
        session_command(clerk->session, "_cancel", NULL, NULL);
    clerk->has_goal = false;
}

void clerk_prepare(struct session *session, struct desk *desk)
{
    struct clerk clerk = { session, desk };
    learn_subject(&clerk);
    publish(&clerk);
}

bool clerk_serve(struct session *session, struct desk *desk, GError **error)
{
    struct clerk clerk = { session, desk, { desk_add_output, desk_add_notice, desk } };
    learn_subject(&clerk);
    console_divert(&clerk.listener);
    session->is_in_view = true;
    for (;;) {
        struct errand *errand = tray_take(&desk->to_clerk);
        if (errand && errand->kind == ERRAND_LEAVE) {
            errand_free(errand);
            break;
        }
        if (errand)
            run_errand(&clerk, errand);
        else
            session_serve(session, desk->to_clerk.fd, -1);
        if (!session_is_running(session))
            drop_goal(&clerk);
        publish(&clerk);
        if (errand && errand->kind == ERRAND_SETTING)
            errand_free(errand);
        else if (errand)
            tray_put(&desk->from_clerk, errand);
    }
    drop_goal(&clerk);
    /* Here, so that the program's last output stays text too. */
    bool succeeded = session->show_view || session->is_over || action_quit(session, error);
    session->is_in_view = false;
    console_divert(NULL);
    profile_free(clerk.sum);
    g_free(clerk.range_of_sum);
    return succeeded;
}
