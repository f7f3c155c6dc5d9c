#include "shell/session/process_tree.h"

#include "gdbstub/client/broadcast.h"
#include "gdbstub/client/message.h"
#include "gdbstub/client/proc.h"
#include "gdbstub/words.h"
#include "shell/base/arrays.h"
#include "shell/base/descriptor.h"
#include "shell/base/text.h"
#include "shell/merge/tree_sum.h"
#include "shell/session/session.h"
#include "shell/session/signals.h"

#include <errno.h>
#include <poll.h>
#include <string.h>

enum {
    ROSTER_TIMEOUT_MS = 4000,
    /* For the companion to hear of a new process. */
    NEWBORN_TIMEOUT_US = 500000,
    RETRY_US = 5000,
    /* Many busy processes take turns on few CPUs, and a scan of a large heap takes its time. */
    CONTROL_TIMEOUT_MS = 5000,
    SCAN_TIMEOUT_MS = 120000,
    /* Each is for those that were forked during the one before. */
    MAX_ROUNDS = 3,
    MAX_NAMED = 8,
};

struct image {
    int pid;
    bool is_running;
    /* Empty if its profile has no name. */
    const char *path;
};

struct process_tree {
    int root;
    /* To the companion; -1 once the whole run has ended. */
    int fd;
    /* The latest roster, and its images in the order in which they began. */
    GBytes *roster;
    GArray *images;
};

void process_tree_free(struct process_tree *tree)
{
    if (!tree)
        return;
    descriptor_close(&tree->fd);
    g_clear_pointer(&tree->roster, g_bytes_unref);
    g_array_unref(tree->images);
    g_free(tree);
}

/* A wrapper's program takes its file over, so of two images with one path the later counts. */
static void read_roster(struct process_tree *tree, GBytes *roster)
{
    g_clear_pointer(&tree->roster, g_bytes_unref);
    tree->roster = roster;
    g_array_set_size(tree->images, 0);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    gsize size_bytes = 0;
    const char *text = g_bytes_get_data(roster, &size_bytes);
    for (gsize at = 0; at < size_bytes && !text[size_bytes - 1]; at += strlen(text + at) + 1) {
        char *rest = NULL;
        struct image image = { (int)g_ascii_strtoll(text + at, &rest, 10) };
        image.is_running = g_ascii_strtoll(rest, &rest, 10);
        image.path = rest + (*rest == ' ');
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, image.path));
        if (place && *image.path) {
            g_array_index(tree->images, struct image, place - 1) = image;
            continue;
        }
        g_array_append_val(tree->images, image);
        g_hash_table_insert(places, (void *)image.path, GUINT_TO_POINTER(tree->images->len));
    }
}

/* A companion that ends sends the last roster unasked, and an answer may come late. So this reads
 * all that there is. */
static void refresh(struct process_tree *tree)
{
    g_autofree struct received *answer = g_new(struct received, 1);
    if (tree->fd >= 0)
        message_send(tree->fd, MESSAGE_ROSTER, 0, "", -1, 0);
    /* If it left our question unread, the kernel reports that once, ahead of what it sent. */
    for (int timeout_ms = ROSTER_TIMEOUT_MS, n_failures = 0;
         tree->fd >= 0 &&
         TEMP_FAILURE_RETRY(poll(&(struct pollfd){ tree->fd, POLLIN }, 1, timeout_ms)) > 0;
         timeout_ms = 0) {
        if (!message_receive(tree->fd, answer)) {
            if (n_failures++)
                descriptor_close(&tree->fd);
            continue;
        }
        g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(answer->fds[0], FALSE, NULL);
        if (file)
            read_roster(tree, g_mapped_file_get_bytes(file));
        message_clear(answer);
    }
}

bool process_tree_follow(struct session *session, GError **error)
{
    struct hotline hotline;
    for (gint64 started_us = g_get_monotonic_time();; g_usleep(RETRY_US)) {
        g_autoptr(GError) cause = NULL;
        if (hotline_open(&hotline, session->pid, &cause))
            break;
        if (cause->code != CLIENT_ERROR_ABSENT ||
            g_get_monotonic_time() - started_us > NEWBORN_TIMEOUT_US)
            return fail_with(error, &cause);
    }
    process_tree_free(session->tree);
    session->tree = g_new(struct process_tree, 1);
    *session->tree = (struct process_tree){ session->pid, hotline.fd, NULL,
                                            g_array_new(FALSE, FALSE, sizeof(struct image)) };
    refresh(session->tree);
    return true;
}

bool process_tree_has_several(struct session *session)
{
    /* gdb may have started the program again. */
    if (session->tree && session->tree->root != session->pid && !process_tree_follow(session, NULL))
        g_clear_pointer(&session->tree, process_tree_free);
    if (!session->tree)
        return false;
    refresh(session->tree);
    FOR_EACH_ITEM (const struct image, image, session->tree->images)
        if (image->pid != session->pid)
            return true;
    return false;
}

guint process_tree_count_others(const struct session *session)
{
    guint n_others = 0;
    FOR_EACH_ITEM (const struct image, image, session->tree->images)
        n_others += image->is_running && image->pid != session->pid;
    return n_others;
}

/* The session has more ways to its own process, which may be stopped for it. */
static struct reply ask_own(struct session *session, const char *line)
{
    g_autoptr(GString) text = g_string_new("");
    g_autoptr(GError) cause = NULL;
    struct reply reply = { session->pid, REPLY_DONE, .hotline = HOTLINE_CLOSED };
    if (!session_command(session, line, text, &cause))
        reply.kind = session->is_connected ? REPLY_REFUSED : REPLY_ENDED;
    reply.text = g_strchomp(g_strdup(cause ? cause->message : text->str));
    return reply;
}

/* The replies of those that run and are not in `asked`, which gets them. NULL if cancelled. */
static GArray *ask_all(struct session *session, const char *line, bool is_lasting, int timeout_ms,
                       GHashTable *asked, GError **error)
{
    bool asks_own = session->is_connected && g_hash_table_add(asked, GINT_TO_POINTER(session->pid));
    g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(int));
    FOR_EACH_ITEM (const struct image, image, session->tree->images)
        if (image->is_running && g_hash_table_add(asked, GINT_TO_POINTER(image->pid)))
            g_array_append_val(pids, image->pid);
    g_autoptr(GArray) replies = broadcast_send(pids, line, is_lasting);
    if (asks_own) {
        struct reply own = ask_own(session, line);
        g_array_prepend_val(replies, own);
    }
    if (broadcast_await(replies, timeout_ms, signals_fd(SIGNAL_INTERRUPT)))
        return g_steal_pointer(&replies);
    fail(error, "cancelled");
    return NULL;
}

/* Those of one kind that said the same. */
struct chorus {
    enum reply_kind kind;
    char *text;
    GString *pids;
    guint n_pids;
};

static void clear_chorus(void *item)
{
    struct chorus *chorus = item;
    g_free(chorus->text);
    g_string_free(chorus->pids, TRUE);
}

static GArray *choruses_new(void)
{
    GArray *choruses = g_array_new(FALSE, FALSE, sizeof(struct chorus));
    g_array_set_clear_func(choruses, clear_chorus);
    return choruses;
}

/* All that are done count as one, with the first's words. */
static void gather(GArray *choruses, const GArray *replies)
{
    FOR_EACH_ITEM (const struct reply, reply, replies) {
        if (reply->kind == REPLY_ENDED)
            continue;
        guint place = 0;
        for (const struct chorus *each = (void *)choruses->data; place < choruses->len; place++)
            if (each[place].kind == reply->kind &&
                (reply->kind == REPLY_DONE || g_str_equal(each[place].text, reply->text)))
                break;
        struct chorus *chorus = ARRAY_ITEM(choruses, struct chorus, place, reply->kind,
                                           g_strdup(reply->text), g_string_new(""));
        if (chorus->n_pids++ < MAX_NAMED)
            g_string_append_printf(chorus->pids, "%s%d", chorus->pids->len ? ", " : "", reply->pid);
    }
}

/* `Process 12 did not answer (stopped by a signal)`, for the caller to free. */
static char *describe_failure(const struct chorus *chorus)
{
    g_autofree char *more = chorus->n_pids > MAX_NAMED
                                ? g_strdup_printf(" and %u more", chorus->n_pids - MAX_NAMED)
                                : g_strdup("");
    g_autofree char *cause = text_printable(chorus->text);
    return g_strdup_printf("Process%s %s%s %s (%s)", chorus->n_pids > 1 ? "es" : "",
                           chorus->pids->str, more,
                           chorus->kind == REPLY_SILENT ? "did not answer" : "failed", cause);
}

static void append_done(GString *text, const struct chorus *chorus, bool is_alone)
{
    g_string_append(text, chorus->text);
    if (chorus->n_pids > 1 || !is_alone)
        g_string_append_printf(text, " (process %ld)",
                               (long)g_ascii_strtoll(chorus->pids->str, NULL, 10));
    if (chorus->n_pids > 1)
        g_string_append_printf(text, ", and likewise in %s more",
                               text_count(chorus->n_pids - 1).text);
}

/* It has failed unless all have done it, since a script goes on to rely on that. */
static bool tell_outcome(const GArray *choruses, GString *output, GError **error)
{
    if (!choruses->len)
        return fail(error, "the program has ended; its profile still answers reports");
    const struct chorus *done = NULL;
    bool is_all_refused = true;
    g_autoptr(GString) problems = g_string_new("");
    FOR_EACH_ITEM (const struct chorus, chorus, choruses) {
        is_all_refused &= chorus->kind == REPLY_REFUSED;
        if (chorus->kind == REPLY_DONE) {
            done = chorus;
            continue;
        }
        g_autofree char *failure = describe_failure(chorus);
        *failure = g_ascii_tolower(*failure);
        g_string_append_printf(problems, "%s%s%s", problems->len ? "; " : "", failure,
                               chorus->kind == REPLY_SILENT ? ", and will do it on running again"
                                                            : "");
    }
    if (is_all_refused)
        return fail(error, "%s", g_array_index(choruses, struct chorus, 0).text);
    if (done && !problems->len) {
        append_done(output, done, true);
        g_string_append_c(output, '\n');
        return true;
    }
    if (done)
        append_done(g_string_append(problems, "; the rest: "), done, false);
    return fail(error, "%s", problems->str);
}

bool process_tree_control(struct session *session, const char *line, GString *output,
                          GError **error)
{
    /* A condition is not inherited, and the session must know of one. */
    g_autofree char *numbered =
        g_str_has_prefix(line, "stop-when ")
            ? g_strdup(line)
            : g_strdup_printf("_tree %" G_GUINT32_FORMAT " %s", g_random_int() | 1, line);
    if (strlen(numbered) > MAX_LINE_BYTES)
        return fail(error, "a command has at most 8,000 bytes");
    g_autoptr(GHashTable) asked = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) choruses = choruses_new();
    for (int round = 0; round < MAX_ROUNDS; round++) {
        g_autoptr(GArray) replies =
            ask_all(session, numbered, true, CONTROL_TIMEOUT_MS, asked, error);
        if (!replies)
            return false;
        if (!replies->len)
            break;
        gather(choruses, replies);
        refresh(session->tree);
    }
    return tell_outcome(choruses, output, error);
}

/* Returns the replies by process id. */
static GHashTable *index_replies(const GArray *replies)
{
    GHashTable *by_pid = g_hash_table_new(NULL, NULL);
    FOR_EACH_ITEM (struct reply, reply, replies)
        g_hash_table_insert(by_pid, GINT_TO_POINTER(reply->pid), reply);
    return by_pid;
}

static struct profile *add_up(struct session *session, char *const *words, const GArray *replies,
                              GError **error)
{
    g_autoptr(GHashTable) by_pid = index_replies(replies);
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(struct tree_member));
    guint n_fileless = 0;
    FOR_EACH_ITEM (const struct image, image, session->tree->images) {
        const struct reply *reply =
            image->is_running ? g_hash_table_lookup(by_pid, GINT_TO_POINTER(image->pid)) : NULL;
        struct tree_member member = { image->path, reply ? reply->hotline.profile_fd : -1 };
        if (image->pid == session->pid && !*image->path && member.fd < 0)
            member.fd = session->profile_fd;
        if (reply && reply->kind != REPLY_ENDED &&
            !broadcast_read_description(reply, &(guint64){ 0 }, &member.title))
            member.title = "";
        if (*member.path || member.fd >= 0)
            g_array_append_val(members, member);
        else
            n_fileless += !image->is_running;
    }
    struct profile *sum =
        tree_sum((void *)members->data, members->len, words, session->binaries, error);
    if (sum && n_fileless)
        g_ptr_array_add(
            sum->remarks,
            g_strdup_printf(
                "The sum lacks %u that ended, as with -o /dev/null they left no profile.",
                n_fileless));
    return sum;
}

static void remark_on_failures(struct profile *sum, const GArray *replies, const char *outcome)
{
    g_autoptr(GArray) choruses = choruses_new();
    gather(choruses, replies);
    FOR_EACH_ITEM (const struct chorus, chorus, choruses) {
        g_autofree char *failure = chorus->kind == REPLY_DONE ? NULL : describe_failure(chorus);
        if (failure)
            g_ptr_array_add(sum->remarks, g_strdup_printf("%s, so %s.", failure, outcome));
    }
}

struct profile *process_tree_sum(struct session *session, char *const *words,
                                 const char *preparation, GError **error)
{
    g_autoptr(GHashTable) asked = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) scans =
        preparation ? ask_all(session, preparation, false, SCAN_TIMEOUT_MS, asked, error) : NULL;
    if (preparation && !scans)
        return NULL;
    g_hash_table_remove_all(asked);
    g_autoptr(GArray) saves =
        ask_all(session, "_describe save", false, CONTROL_TIMEOUT_MS, asked, error);
    if (!saves)
        return NULL;
    /* Some may have ended meanwhile, or removed their files to exec. */
    refresh(session->tree);
    struct profile *sum = add_up(session, words, saves, error);
    if (sum && scans)
        remark_on_failures(sum, scans, "that memory was not searched");
    if (sum)
        remark_on_failures(sum, saves, "those figures are as last saved");
    return sum;
}
