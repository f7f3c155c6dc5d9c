/* The protocol client, against a scripted peer. */
#include "gdbstub/client/link.h"
#include "tests/unit/unit.h"

#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* A script has one step a line:
 *   <TEXT   read until a packet starts with TEXT; `<^C`, `<+` and `<-` wait for those bytes
 *   >TEXT   send a packet, a byte at a time
 *   oTEXT   send it as output, with @ for the last command's token and | for a newline
 *   =TEXT   send it as it is
 * The peer then hangs up. */
struct peer {
    const char *script;
    int fd;
    GThread *thread;
    char token[16];
    GString *heard;
    bool has_finished;
};

static bool await_text(struct peer *peer, struct packet_decoder *decoder, const char *text)
{
    for (char byte = 0; read(peer->fd, &byte, 1) == 1;) {
        enum packet_event event = packet_decode(decoder, byte);
        if ((event == PACKET_INTERRUPT && g_str_equal(text, "^C")) ||
            (event == PACKET_RESEND && g_str_equal(text, "-")) ||
            (byte == '+' && g_str_equal(text, "+")))
            return true;
        if (event != PACKET_COMPLETE || !g_str_has_prefix(decoder->payload->str, text))
            continue;
        if (g_str_equal(text, "qRcmd,")) {
            packet_append_unhexed(g_string_truncate(peer->heard, 0),
                                  decoder->payload->str + strlen(text));
            g_strlcpy(peer->token, peer->heard->str, strcspn(peer->heard->str, " ") + 1);
        }
        return true;
    }
    return false;
}

static void send_slowly(const struct peer *peer, const char *payload)
{
    guint8 sum = 0;
    for (const char *next = payload; *next; next++)
        sum += (guint8)*next;
    g_autofree char *packet = g_strdup_printf("$%s#%02x", payload, sum);
    for (const char *next = packet; *next; next++)
        packet_write_raw(peer->fd, next, 1);
}

static void send_output(const struct peer *peer, const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, "@", -1);
    g_autofree char *filled = g_strdelimit(g_strjoinv(peer->token, parts), "|", '\n');
    g_autoptr(GString) payload = g_string_new("O");
    packet_append_hex(payload, filled);
    send_slowly(peer, payload->str);
}

static void *play(void *context)
{
    struct peer *peer = context;
    struct packet_decoder decoder;
    packet_decoder_init(&decoder);
    g_auto(GStrv) steps = g_strsplit(peer->script, "\n", -1);
    char **step = steps;
    for (; *step && (**step != '<' || await_text(peer, &decoder, *step + 1)); step++) {
        if (**step == '>')
            send_slowly(peer, *step + 1);
        else if (**step == 'o')
            send_output(peer, *step + 1);
        else if (**step == '=')
            packet_write_raw(peer->fd, *step + 1, strlen(*step + 1));
    }
    peer->has_finished = !*step;
    shutdown(peer->fd, SHUT_WR);
    packet_decoder_clear(&decoder);
    return NULL;
}

#define GREETING "<QStartNoAckMode\n=+\n>OK\n<QPassSignals\n>OK\n"
#define FIRST_COMMAND GREETING "<qRcmd,\no@|@ ok|\n>OK\n"

static void begin(struct peer *peer, struct link *link, const char *script)
{
    int fds[2];
    signal(SIGPIPE, SIG_IGN);
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, fds), 0);
    *peer = (struct peer){ script, fds[0], .heard = g_string_new("") };
    peer->thread = g_thread_new("peer", play, peer);
    link_init(link, fds[1], fds[1]);
}

static void end(struct peer *peer, struct link *link)
{
    shutdown(link->write_fd, SHUT_WR);
    g_thread_join(peer->thread);
    assert_true(peer->has_finished);
    close(link->read_fd);
    close(peer->fd);
    link_clear(link);
    g_string_free(peer->heard, TRUE);
}

static void assert_answers(struct link *link, const char *expected)
{
    g_autoptr(GString) output = g_string_new("");
    assert_true(link_command(link, "status", output, NULL));
    assert_string_equal(output->str, expected);
}

static void assert_fails(struct link *link, const char *line, enum client_error code,
                         const char *message)
{
    g_autoptr(GError) error = NULL;
    assert_false(link_command(link, line, NULL, &error));
    assert_int_equal(error->code, code);
    assert_non_null(strstr(error->message, message));
}

static void assert_one_exchange(const char *script, const char *expected)
{
    struct peer peer;
    struct link link;
    begin(&peer, &link, script);
    assert_answers(&link, expected);
    end(&peer, &link);
}

UNIT_TEST(a_reply_is_put_together_from_split_packets_and_runs)
{
    /* A 3 and five more are "333" in hexadecimal. */
    assert_one_exchange(GREETING "<qRcmd,\no@|fir\nost|\n>O3*\"0a\no@ ok|\n>OK", "first\n333\n");
}

UNIT_TEST(what_the_last_client_left_unread_is_dropped)
{
    assert_one_exchange("=616263#00$O61\n>O610a\n>T05\n>OK\n" GREETING
                        "<qRcmd,\noold|@0 ok|\n>OK\no@|new|@ ok|\n>OK",
                        "new\n");
}

UNIT_TEST(bad_checksums_are_sent_again_while_there_are_acknowledgements)
{
    assert_one_exchange("<QStartNoAckMode\n=-\n<QStartNoAckMode\n=+$OK#00\n<-\n>OK\n"
                        "<qRcmd,\no@|fine|@ ok|\n>OK",
                        "fine\n");
}

UNIT_TEST(a_program_that_slept_through_the_greeting_is_woken_again)
{
    assert_one_exchange("<QStartNoAckMode\n<+\n=+\n>OK\n<qRcmd,\no@|awake|@ ok|\n>OK", "awake\n");
}

UNIT_TEST(failures_garbling_and_death_are_errors_and_not_output)
{
    struct peer peer;
    struct link link;
    begin(&peer, &link,
          GREETING "<qRcmd,\no@|livegrind: no such mark|@ failed|\n>OK\n"
                   "<qRcmd,\no@|\n=$O6162#00\no@ ok|\n>OK\n"
                   "<qRcmd,\no@|half\n=$O61");
    assert_fails(&link, "top", CLIENT_ERROR_REFUSED, "no such mark");
    assert_fails(&link, "top", CLIENT_ERROR_REFUSED, "garbled");
    g_autofree char *long_line = g_strnfill(9000, 'x');
    assert_fails(&link, long_line, CLIENT_ERROR_REFUSED, "8,000 bytes");
    assert_fails(&link, "top", CLIENT_ERROR_ENDED, "ended");
    end(&peer, &link);
}

UNIT_TEST(a_running_program_is_resumed_with_its_signal_unless_it_stopped_itself)
{
    struct peer peer;
    struct link link;
    begin(&peer, &link,
          FIRST_COMMAND "<c\n<^C\n<^C\n>T0e\n<qRcmd,\no@|@ ok|\n>OK\n<C0e\n"
                        "<^C\nolivegrind: stopped: why|\n>T05\n<qRcmd,\no@|@ ok|\n>OK\n<never");
    assert_answers(&link, "");
    link_resume(&link);
    assert_answers(&link, "");
    assert_int_equal(link.state, LINK_RUNNING);
    assert_answers(&link, "");
    assert_int_equal(link.state, LINK_STOPPED);
    link_send(&link, "never", strlen("never"));
    end(&peer, &link);
}

UNIT_TEST(a_stop_that_comes_after_the_timeout_does_not_hold_the_program)
{
    struct peer peer;
    struct link link;
    begin(&peer, &link, FIRST_COMMAND "<c\n<late\n>T05\n<c\n>W00");
    assert_answers(&link, "");
    link_resume(&link);
    link.timeout_ms = 20;
    assert_fails(&link, "mark a", CLIENT_ERROR_TIMEOUT, "does not answer");
    link_send(&link, "late", strlen("late"));
    while (link.state != LINK_ENDED)
        link_receive(&link);
    assert_null(strstr(peer.heard->str, "mark"));
    end(&peer, &link);
}
