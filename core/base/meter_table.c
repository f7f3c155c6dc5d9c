#include "core/base/meter_table.h"

enum {
    BITS_PER_DIGIT = 7,
    MORE_DIGITS = 0x80,
};

const struct meter_description meter_table[N_METERS] = {
    { METER_READS, "Dr", "data reads", "count", "cache" },
    { METER_WRITES, "Dw", "data writes", "count", "cache" },
    { METER_FETCH_MISSES, "I1mr", "I1 misses", "count", "cache" },
    { METER_READ_MISSES, "D1mr", "D1 read misses", "count", "cache" },
    { METER_WRITE_MISSES, "D1mw", "D1 write misses", "count", "cache" },
    { METER_FETCH_LAST_MISSES, "ILmr", "LL fetch misses", "count", "cache" },
    { METER_READ_LAST_MISSES, "DLmr", "LL read misses", "count", "cache" },
    { METER_WRITE_LAST_MISSES, "DLmw", "LL write misses", "count", "cache" },
    { METER_CONDITIONAL, "Bc", "conditional branches", "count", "branches" },
    { METER_CONDITIONAL_WRONG, "Bcm", "conditional mispredictions", "count", "branches" },
    { METER_INDIRECT, "Bi", "indirect branches", "count", "branches" },
    { METER_INDIRECT_WRONG, "Bim", "indirect mispredictions", "count", "branches" },
    { METER_SYSCALLS, "syscalls", "system calls", "count", "syscalls", .is_headline = true,
      .event = "sysCount" },
    { METER_SYSCALL_NS, "syscall_ns", "ns in system calls", "nanoseconds", "syscalls",
      .is_headline = true, .name = "syscall-time", .event = "sysTime" },
    { METER_HELD, "held", "instructions with a lock held", "count", "locks", .is_headline = true },
};

void meter_encode_description(struct encoder *out, const struct meter_description *meter)
{
    encode_number(out, meter->number);
    encode_string(out, meter->key);
    encode_string(out, meter->title);
    encode_string(out, meter->unit);
    encode_string(out, meter->analysis);
    encode_number(out, meter->span);
    encode_number(out, meter->is_headline);
    encode_string(out, meter->name ? meter->name : "");
    encode_string(out, meter->event ? meter->event : "");
}

/* The set is written like a number, but may have any width. */
void meter_encode_amounts(struct encoder *out, const uint64_t *amounts, size_t n_meters)
{
    while (n_meters && !amounts[n_meters - 1])
        n_meters--;
    size_t n_digits = n_meters ? (n_meters + BITS_PER_DIGIT - 1) / BITS_PER_DIGIT : 1;
    uint8_t *digits = encode_space(out, n_digits);
    for (size_t i = 0; i < n_digits; i++)
        digits[i] = i + 1 < n_digits ? MORE_DIGITS : 0;
    for (size_t meter = 0; meter < n_meters; meter++)
        if (amounts[meter])
            digits[meter / BITS_PER_DIGIT] |= (uint8_t)(1 << meter % BITS_PER_DIGIT);
    for (size_t meter = 0; meter < n_meters; meter++)
        if (amounts[meter])
            encode_number(out, amounts[meter]);
}
