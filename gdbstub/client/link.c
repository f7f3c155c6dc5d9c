#include "gdbstub/client/link.h"

#include "gdbstub/protocol.h"
#include "gdbstub/words.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum {
    DEFAULT_TIMEOUT_MS = 4000,
    ANSWER_TIMEOUTS = 10,
    /* gdb's own numbering of signals. */
    SIGNAL_INTERRUPT = 2,
    SIGNAL_TRAP = 5,
    LAST_SIGNAL = 0x8e,
    FIRST_REMINDER_MS = 2,
    /* vgdb wakes the program once for each write, in vain if that is just about to block. */
    WAKING_MS = 500,
};

struct reply {
    char token[16];
    GString *text;
    /* Whether the frame has begun, and where in `text` its first line ends. */
    size_t start;
    bool is_complete;
    bool is_corrupt;
};

void link_init(struct link *link, int read_fd, int write_fd)
{
    *link = (struct link){ .read_fd = read_fd,
                           .write_fd = write_fd,
                           .cancel_fd = -1,
                           .timeout_ms = DEFAULT_TIMEOUT_MS,
                           .last_sent = g_string_new(""),
                           .notice_line = g_string_new(""),
                           .uses_acks = true };
    packet_decoder_init(&link->decoder);
}

void link_clear(struct link *link)
{
    packet_decoder_clear(&link->decoder);
    g_string_free(link->last_sent, TRUE);
    g_string_free(link->notice_line, TRUE);
}

void link_send(struct link *link, const char *payload, size_t size_bytes)
{
    bool resumes =
        (size_bytes && strchr("cCsS", payload[0])) || g_str_has_prefix(payload, "vCont;");
    if (link->state == LINK_ENDED)
        return;
    g_string_append_len(g_string_truncate(link->last_sent, 0), payload, (gssize)size_bytes);
    /* If the peer has gone, the next read says so, after whatever it sent last. */
    packet_write(link->write_fd, payload, size_bytes);
    if (resumes) {
        link->state = LINK_RUNNING;
        link->was_stop_announced = false;
    }
}

static void send_text(struct link *link, const char *payload)
{
    link_send(link, payload, strlen(payload));
}

void link_resume(struct link *link)
{
    g_autofree char *packet =
        link->signal_to_deliver ? g_strdup_printf("C%02x", link->signal_to_deliver) : g_strdup("c");
    link->signal_to_deliver = 0;
    if (link->state == LINK_STOPPED)
        send_text(link, packet);
}

/* Without this, each signal would stop the program, and a plain `c` would swallow it.
 * The tool tells us from gdb by SIGTRAP among them. */
void link_pass_signals(struct link *link)
{
    g_autoptr(GString) packet = g_string_new("QPassSignals:");
    for (unsigned number = 1; number <= LAST_SIGNAL; number++)
        g_string_append_printf(packet, "%x;", number);
    send_text(link, packet->str);
}

static void take_notice(struct link *link, const GString *text)
{
    for (const char *next = text->str; *next; next++) {
        if (*next != '\n') {
            g_string_append_c(link->notice_line, *next);
            continue;
        }
        link->was_stop_announced |= g_str_has_prefix(link->notice_line->str, STOP_PREFIX);
        if (link->listener.notice)
            link->listener.notice(link->listener.context, link->notice_line->str);
        g_string_truncate(link->notice_line, 0);
    }
}

static void take_output(struct link *link, const char *digits)
{
    g_autoptr(GString) text = g_string_new("");
    packet_append_unhexed(text, digits);
    struct reply *reply = link->reply;
    if (!reply) {
        /* While it is stopped, this can only be the rest of a reply that we gave up on. */
        if (link->state == LINK_RUNNING)
            take_notice(link, text);
        return;
    }
    g_string_append(reply->text, text->str);
    g_autofree char *first_line = g_strconcat(reply->token, "\n", NULL);
    const char *found = reply->start ? NULL : strstr(reply->text->str, first_line);
    if (found)
        reply->start = (size_t)(found - reply->text->str) + strlen(first_line);
}

static void take_stop(struct link *link, const char *payload)
{
    if (link->state != LINK_RUNNING)
        return;
    link->state = LINK_STOPPED;
    g_autofree char *digits = g_strndup(payload + 1, 2);
    unsigned number = (unsigned)g_ascii_strtoull(digits, NULL, 16);
    link->signal_to_deliver = number == SIGNAL_TRAP || number == SIGNAL_INTERRUPT ? 0 : number;
    if (link->resumes_at_next_stop && !link->was_stop_announced)
        link_resume(link);
    link->resumes_at_next_stop = false;
}

static void take_packet(struct link *link, const GString *packet)
{
    const char *payload = packet->str;
    bool is_ok = strcmp(payload, "OK") == 0;
    if (link->listener.tap)
        link->listener.tap(link->listener.context, packet);
    else if (payload[0] == 'O' && !is_ok)
        take_output(link, payload + 1);
    else if (is_ok && link->uses_acks)
        link->uses_acks = false;
    else if (link->reply && link->reply->start && (is_ok || payload[0] == 'E'))
        link->reply->is_complete = true;

    if (payload[0] == 'T' || payload[0] == 'S')
        take_stop(link, payload);
    else if (payload[0] == 'W' || payload[0] == 'X')
        link->state = LINK_ENDED;
}

static void take_byte(struct link *link, char byte)
{
    enum packet_event event = packet_decode(&link->decoder, byte);
    if (link->uses_acks && (event == PACKET_COMPLETE || event == PACKET_CORRUPT))
        packet_write_raw(link->write_fd, event == PACKET_COMPLETE ? "+" : "-", 1);
    if (event == PACKET_COMPLETE)
        take_packet(link, link->decoder.payload);
    else if (event == PACKET_RESEND && link->uses_acks)
        packet_write(link->write_fd, link->last_sent->str, link->last_sent->len);
    else if (event == PACKET_CORRUPT && link->reply && link->reply->start)
        link->reply->is_corrupt = true;
}

void link_receive(struct link *link)
{
    char bytes[1 << 16];
    ssize_t n_read = read(link->read_fd, bytes, sizeof bytes);
    if (n_read == 0 || (n_read < 0 && errno != EINTR))
        link->state = LINK_ENDED;
    for (ssize_t i = 0; i < n_read; i++)
        take_byte(link, bytes[i]);
}

/* Handles one arrival. */
static bool await(struct link *link, int timeout_ms, GError **error)
{
    if (link->state == LINK_ENDED)
        return CLIENT_FAIL(error, CLIENT_ERROR_ENDED, "the program has ended");
    struct pollfd fds[] = { { link->read_fd, POLLIN }, { link->cancel_fd, POLLIN } };
    int n_ready = 0;
    while ((n_ready = poll(fds, G_N_ELEMENTS(fds), timeout_ms)) < 0 && errno == EINTR)
        continue;
    if (fds[0].revents)
        link_receive(link);
    else if (n_ready > 0)
        return CLIENT_FAIL(error, CLIENT_ERROR_CANCELLED, "cancelled");
    return n_ready > 0 || CLIENT_FAIL(error, CLIENT_ERROR_TIMEOUT, "the program does not answer");
}

bool link_pause(struct link *link, GError **error)
{
    link->resumes_at_next_stop = false;
    /* The gdbserver misses an interrupt that it reads together with the `c` before it. */
    int waited_ms = 0;
    for (int wait_ms = FIRST_REMINDER_MS; link->state != LINK_STOPPED;) {
        packet_write_raw(link->write_fd, &(char){ PACKET_INTERRUPT_BYTE }, 1);
        g_autoptr(GError) cause = NULL;
        if (await(link, wait_ms, &cause))
            continue;
        waited_ms += wait_ms;
        wait_ms = MIN(2 * wait_ms, link->timeout_ms - waited_ms);
        if (cause->code != CLIENT_ERROR_TIMEOUT || wait_ms <= 0) {
            link->resumes_at_next_stop = true;
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
    }
    return true;
}

static bool open_conversation(struct link *link, GError **error)
{
    /* The last client may have left without its last acknowledgement. */
    packet_write_raw(link->write_fd, "+", 1);
    send_text(link, "QStartNoAckMode");
    for (int left_ms = link->timeout_ms; link->uses_acks;) {
        g_autoptr(GError) cause = NULL;
        if (await(link, MIN(left_ms, WAKING_MS), &cause))
            continue;
        left_ms -= WAKING_MS;
        if (cause->code != CLIENT_ERROR_TIMEOUT || left_ms <= 0) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        packet_write_raw(link->write_fd, "+", 1);
    }
    link_pass_signals(link);
    return true;
}

static bool unframe(const struct reply *reply, GString *output, GError **error)
{
    g_autofree char *success = g_strconcat(reply->token, FRAME_OK "\n", NULL);
    const char *body = reply->text->str + reply->start;
    const char *end = g_strrstr(body, reply->token);
    if (reply->is_corrupt || !end)
        return CLIENT_FAIL(error, CLIENT_ERROR_REFUSED, "the reply was garbled on its way");
    if (strcmp(end, success) == 0) {
        if (output)
            g_string_append_len(output, body, end - body);
        return true;
    }
    g_autofree char *message = g_strchomp(g_strndup(body, (size_t)(end - body)));
    size_t n_skipped = g_str_has_prefix(message, ERROR_PREFIX) ? strlen(ERROR_PREFIX) : 0;
    return CLIENT_FAIL(error, CLIENT_ERROR_REFUSED, "%s", message + n_skipped);
}

static bool exchange(struct link *link, const char *line, GString *output, GError **error)
{
    g_autoptr(GString) text = g_string_new("");
    struct reply reply = { .text = text };
    g_snprintf(reply.token, sizeof reply.token, "@%08x", g_random_int());
    g_autofree char *framed = g_strconcat(reply.token, " ", line, NULL);
    g_autoptr(GString) packet = g_string_new("qRcmd,");
    packet_append_hex(packet, framed);
    send_text(link, packet->str);

    link->reply = &reply;
    bool is_answered = true;
    while (is_answered && !reply.is_complete)
        is_answered = await(link, ANSWER_TIMEOUTS * link->timeout_ms, error);
    link->reply = NULL;
    return is_answered && unframe(&reply, output, error);
}

bool link_command(struct link *link, const char *line, GString *output, GError **error)
{
    if (strlen(line) > MAX_LINE_BYTES)
        return CLIENT_FAIL(error, CLIENT_ERROR_REFUSED, "a command has at most 8,000 bytes");
    bool was_running = link->state == LINK_RUNNING;
    if (!(link->uses_acks ? open_conversation(link, error) : link_pause(link, error)))
        return false;
    bool succeeded = exchange(link, line, output, error);
    if (was_running && !link->was_stop_announced)
        link_resume(link);
    return succeeded;
}
