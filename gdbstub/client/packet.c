#include "gdbstub/client/packet.h"

#include <errno.h>
#include <unistd.h>

enum {
    /* A run's length is sent as a printable character, less this. */
    RUN_BIAS = 29
};

void packet_decoder_init(struct packet_decoder *decoder)
{
    *decoder = (struct packet_decoder){ .payload = g_string_new("") };
}

void packet_decoder_clear(struct packet_decoder *decoder)
{
    g_string_free(decoder->payload, TRUE);
}

static void append(struct packet_decoder *decoder, char byte, int count)
{
    decoder->is_malformed |= count <= 0 || decoder->payload->len >= MAX_PACKET_BYTES;
    for (int i = 0; i < count && !decoder->is_malformed; i++)
        g_string_append_c(decoder->payload, byte);
}

static void decode_payload(struct packet_decoder *decoder, char byte)
{
    const GString *payload = decoder->payload;
    if (byte == '#') {
        decoder->is_malformed |= decoder->state == DECODING_RUN;
        decoder->state = DECODING_CHECKSUM_HIGH;
        return;
    }
    decoder->sum += (guint8)byte;
    if (decoder->state == DECODING_RUN)
        append(decoder, payload->str[MAX(payload->len, 1) - 1], payload->len ? byte - RUN_BIAS : 0);
    else if (byte != '*')
        append(decoder, byte, 1);
    decoder->state =
        byte == '*' && decoder->state != DECODING_RUN ? DECODING_RUN : DECODING_PAYLOAD;
}

enum packet_event packet_decode(struct packet_decoder *decoder, char byte)
{
    /* No packet holds a dollar sign, so the one before was cut off. */
    if (byte == '$') {
        *decoder =
            (struct packet_decoder){ g_string_truncate(decoder->payload, 0), DECODING_PAYLOAD };
        return PACKET_NOTHING;
    }
    int digit = g_ascii_xdigit_value(byte);
    switch (decoder->state) {
    case DECODING_GAP:
        return byte == '-'                     ? PACKET_RESEND
               : byte == PACKET_INTERRUPT_BYTE ? PACKET_INTERRUPT
                                               : PACKET_NOTHING;
    case DECODING_CHECKSUM_HIGH:
        decoder->stated_sum = 16 * digit;
        decoder->state = DECODING_CHECKSUM_LOW;
        return PACKET_NOTHING;
    case DECODING_CHECKSUM_LOW:
        decoder->state = DECODING_GAP;
        return !decoder->is_malformed && digit >= 0 && decoder->stated_sum + digit == decoder->sum
                   ? PACKET_COMPLETE
                   : PACKET_CORRUPT;
    default:
        decode_payload(decoder, byte);
        return PACKET_NOTHING;
    }
}

bool packet_write_raw(int fd, const char *bytes, size_t size_bytes)
{
    for (size_t done = 0; done < size_bytes;) {
        ssize_t n_written = write(fd, bytes + done, size_bytes - done);
        if (n_written < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(n_written, 0);
    }
    return true;
}

bool packet_write(int fd, const char *payload, size_t size_bytes)
{
    guint8 sum = 0;
    for (size_t i = 0; i < size_bytes; i++)
        sum += (guint8)payload[i];
    g_autoptr(GString) packet = g_string_append_len(g_string_new("$"), payload, (gssize)size_bytes);
    g_string_append_printf(packet, "#%02x", sum);
    return packet_write_raw(fd, packet->str, packet->len);
}

void packet_append_hex(GString *digits, const char *text)
{
    for (; *text; text++)
        g_string_append_printf(digits, "%02x", (guint8)*text);
}

bool packet_append_unhexed(GString *bytes, const char *digits)
{
    for (; g_ascii_isxdigit(digits[0]) && g_ascii_isxdigit(digits[1]); digits += 2)
        g_string_append_c(
            bytes, (char)(16 * g_ascii_xdigit_value(digits[0]) + g_ascii_xdigit_value(digits[1])));
    return !*digits;
}
