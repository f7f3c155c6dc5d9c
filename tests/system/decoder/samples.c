#include "tests/system/decoder/samples.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const uint8_t *current;
static unsigned long n_faults, n_checked;
static uint64_t random_state;

uint64_t random_word(void)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    uint64_t mixed = (random_state ^ random_state >> 32) * 0x9e3779b97f4a7c15U;
    return mixed ^ mixed >> 29;
}

static unsigned below(unsigned limit)
{
    return (unsigned)(random_word() % limit);
}

void report_fault(const char *what)
{
    if (++n_faults > 40)
        return;
    struct x86_instruction instruction = x86_decode(current, SAMPLE_BYTES);
    for (int i = 0; i < (instruction.length ? instruction.length : X86_MAX_BYTES); i++)
        printf("%02x", current[i]);
    printf(": %s\n", what);
}

static unsigned check(const uint8_t *bytes)
{
    current = bytes;
    struct x86_instruction instruction = x86_decode(bytes, SAMPLE_BYTES);
    n_checked += check_sample(bytes, &instruction);
    return instruction.length ? instruction.length : 1;
}

static void put_opcode_start(uint8_t *at)
{
    uint8_t no_vvvv = below(2) ? 0x78 : 0;
    switch (below(8)) {
    case 0:
        at[0] = 0xc5;
        at[1] |= no_vvvv;
        return;
    case 1:
    case 2:
        at[0] = 0xc4;
        at[1] = (uint8_t)((at[1] & 0xe0) | (1 + below(3)));
        at[2] |= no_vvvv;
        return;
    case 3:
        at[0] = 0x62;
        at[1] = (uint8_t)((at[1] & 0xf0) | below(8));
        at[2] |= no_vvvv | 4;
        at[3] = below(2) ? at[3] : (at[3] & 0x61) | 8;
        return;
    }
    if (below(2))
        *at++ = (uint8_t)(0x40 + below(16));
    unsigned map = below(6);
    if (map >= 2)
        *at++ = 0x0f;
    if (map >= 4)
        *at = map == 4 ? 0x38 : 0x3a;
}

static void check_random(void)
{
    static const uint8_t prefixes[] = { 0x66, 0x66, 0x66, 0x66, 0x66, 0xf2, 0xf2, 0xf3, 0xf3,
                                        0x67, 0xf0, 0x64, 0x65, 0x2e, 0x3e, 0x26, 0x36, 0x48 };
    static const unsigned counts[] = { 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 2, 3, 9 };
    uint8_t bytes[SAMPLE_BYTES];
    for (size_t i = 0; i < SAMPLE_BYTES; i++)
        bytes[i] = (uint8_t)(random_word() | (below(4) ? 0 : 0xc0));
    unsigned n_prefixes = counts[below(N_ITEMS(counts))];
    if (!below(8))
        memset(bytes + 2 + below(6), below(2) ? 0 : 0xff, 16);
    for (unsigned i = 0; i < n_prefixes; i++)
        bytes[i] = prefixes[below(N_ITEMS(prefixes))];
    put_opcode_start(bytes + n_prefixes);
    check(bytes);
}

int main(int argc, char **argv)
{
    g_autofree char *code = NULL;
    size_t size_bytes = 0;
    if (argc == 4 && strcmp(argv[1], "random") == 0) {
        random_state = strtoull(argv[2], NULL, 10);
        for (long n_left = atol(argv[3]); n_left > 0; n_left--)
            check_random();
    } else if (argc == 3 && g_file_get_contents(argv[2], &code, &size_bytes, NULL)) {
        for (size_t at = 0; at + SAMPLE_BYTES <= size_bytes;)
            at += check((const uint8_t *)code + at);
    } else {
        return 2;
    }
    printf("%lu\n", n_checked);
    return n_faults != 0;
}
