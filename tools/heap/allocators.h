/* The allocator functions that are known by name, and what their arguments mean. */
#pragma once

#include "core/code/code_map.h"

enum allocator_action {
    /* Returns a new block. With an old one, it is a realloc. */
    ALLOCATOR_RETURNS_BLOCK,
    /* Returns 0 after storing the block through its first argument. */
    ALLOCATOR_STORES_BLOCK,
    /* Returns the old block's real size, which is less than was asked if it failed. */
    ALLOCATOR_RESIZES_IN_PLACE,
    ALLOCATOR_FREES,
    /* No allocator, but one may call it, and what it allocates outlives that call. */
    ALLOCATOR_CALLS_OUT,
};

/* Arguments are counted from 1; 0 means that there is no such argument. */
struct allocator {
    enum allocator_action action;
    uint8_t size_argument;
    uint8_t count_argument;
    uint8_t block_argument;
    /* By --allocator: its blocks may be pieces of others. */
    bool is_declared;
};

/* Takes the value of --allocator, as a `struct tool_option` would. */
const char *allocators_declare(const char *value);

/* 0 unless it is an allocator. */
uint8_t allocators_identify(const struct function *function);
const struct allocator *allocators_get(uint8_t identity);
