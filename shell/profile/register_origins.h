/* For each instruction of an x86-64 function: which instruction gave each register its value, on
 * every path that leads there. */
#pragma once

#include "shell/profile/moves.h"

struct register_origin {
    /* 0 if the paths disagree. It is the function's entry for what the caller passed. */
    uint64_t address;
    /* The register that got the value. */
    uint8_t target;
    bool is_passed;
    /* What has been added since, and then any multiple of `stride`, as in a loop. */
    int32_t addend;
    uint32_t stride;
};

/* From an address to N_REGISTERS of them, before that instruction. Code that no direct jump reaches
 * is missing, and so is all of a very large function. Jumps to other functions are not followed. */
GHashTable *register_origins_find(const struct code_bytes *code, uint64_t entry,
                                  bool (*is_inside)(void *context, uint64_t address),
                                  void *context);
