/* A growing buffer that takes the profile's field types. A zeroed one is empty. */
#pragma once

#include "core/base/platform.h"

struct encoder {
    uint8_t *bytes;
    size_t size_bytes;
    size_t capacity_bytes;
};

void encoder_clear(struct encoder *out);

/* Appends `size_bytes` for the caller to fill in. */
uint8_t *encode_space(struct encoder *out, size_t size_bytes);
void encode_raw(struct encoder *out, const void *bytes, size_t size_bytes);
/* Unsigned LEB128. */
void encode_number(struct encoder *out, uint64_t value);
/* The length as a number, then the bytes. */
void encode_bytes(struct encoder *out, const void *bytes, size_t size_bytes);
void encode_string(struct encoder *out, const char *text);

/* Fixed widths are little-endian on every CPU. */
void put_fixed(uint8_t *place, uint64_t value, size_t width_bytes);
uint64_t get_fixed(const uint8_t *place, size_t width_bytes);
