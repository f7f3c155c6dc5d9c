#include "core/base/encoder.h"

#include "core/base/array.h"

enum {
    MAX_NUMBER_BYTES = 10
};

void encoder_clear(struct encoder *out)
{
    platform_free(out->bytes);
    *out = (struct encoder){ 0 };
}

uint8_t *encode_space(struct encoder *out, size_t size_bytes)
{
    size_t start = out->size_bytes;
    out->size_bytes += size_bytes;
    out->bytes = array_reserve("encoder", out->bytes, 1, &out->capacity_bytes, out->size_bytes);
    return out->bytes + start;
}

void encode_raw(struct encoder *out, const void *bytes, size_t size_bytes)
{
    if (size_bytes)
        __builtin_memcpy(encode_space(out, size_bytes), bytes, size_bytes);
}

void encode_number(struct encoder *out, uint64_t value)
{
    uint8_t *next = encode_space(out, MAX_NUMBER_BYTES);
    for (; value >= 0x80; value >>= 7)
        *next++ = (uint8_t)(value | 0x80);
    *next++ = (uint8_t)value;
    out->size_bytes = (size_t)(next - out->bytes);
}

void encode_bytes(struct encoder *out, const void *bytes, size_t size_bytes)
{
    encode_number(out, size_bytes);
    encode_raw(out, bytes, size_bytes);
}

void encode_string(struct encoder *out, const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    encode_bytes(out, text, length);
}

void put_fixed(uint8_t *place, uint64_t value, size_t width_bytes)
{
    for (size_t i = 0; i < width_bytes; i++)
        place[i] = (uint8_t)(value >> 8 * i);
}

uint64_t get_fixed(const uint8_t *place, size_t width_bytes)
{
    uint64_t value = 0;
    for (size_t i = 0; i < width_bytes; i++)
        value |= (uint64_t)place[i] << 8 * i;
    return value;
}
