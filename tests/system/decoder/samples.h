/* Each checker of the decoder is one function, and samples.c brings it instructions:
 *
 *     CHECKER random SEED COUNT     random ones, of which many are invalid
 *     CHECKER code FILE             all those in a file of raw machine code
 *
 * It prints the first faults, and last how many instructions were checked. */
#pragma once

#include "core/x86/decode.h"

enum {
    SAMPLE_BYTES = 32
};

/* Returns whether it had anything to compare. */
bool check_sample(const uint8_t *bytes, const struct x86_instruction *instruction);

/* Reports a fault in the current sample, unless the condition holds. */
#define EXPECT(condition) ((condition) ? (void)0 : report_fault(#condition))
void report_fault(const char *what);

uint64_t random_word(void);
