/* Which variable holds a word of a frame, or a register. It may hold only a piece of it there. */
#pragma once

#include "shell/profile/saved_registers.h"
#include "shell/profile/variables.h"

struct frame_word {
    /* With NO_REGISTER, it lies this far below the start of the frame. */
    int register_number;
    uint64_t depth_bytes;
};

/* `offset` gets the word's place in the variable. */
bool word_variables_find(const struct profile *profile, const struct code *code,
                         struct frame_word word, struct variable *found, uint64_t *offset);
