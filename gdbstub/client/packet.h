/* Framing of the gdb remote protocol: `$payload#checksum`, acknowledgements and interrupts. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
    PACKET_INTERRUPT_BYTE = 3,
    MAX_PACKET_BYTES = 1 << 20,
};

enum packet_event {
    PACKET_NOTHING,
    /* The decoder's `payload` is whole, with runs expanded and binary escapes left in. */
    PACKET_COMPLETE,
    PACKET_CORRUPT,
    PACKET_RESEND,
    PACKET_INTERRUPT,
};

struct packet_decoder {
    GString *payload;
    enum {
        DECODING_GAP,
        DECODING_PAYLOAD,
        DECODING_RUN,
        DECODING_CHECKSUM_HIGH,
        DECODING_CHECKSUM_LOW,
    } state;
    guint8 sum;
    int stated_sum;
    bool is_malformed;
};

void packet_decoder_init(struct packet_decoder *decoder);
void packet_decoder_clear(struct packet_decoder *decoder);
enum packet_event packet_decode(struct packet_decoder *decoder, char byte);

/* These return false, with errno set, if the peer has gone. */
bool packet_write(int fd, const char *payload, size_t size_bytes);
bool packet_write_raw(int fd, const char *bytes, size_t size_bytes);

void packet_append_hex(GString *digits, const char *text);
/* False if `digits` is anything but pairs of hexadecimal digits. */
bool packet_append_unhexed(GString *bytes, const char *digits);
