/* What the program calls the roots of a scan for owners. */
#pragma once

#include "shell/profile/data_type.h"
#include "shell/profile/profile.h"

enum owner_kind {
    OWNER_GLOBAL,
    OWNER_STACK,
    OWNER_THREAD,
    OWNER_SHARED,
    N_OWNER_KINDS
};

/* Its strings are interned. */
struct root_name {
    enum owner_kind kind;
    /* A variable's, or else a description in brackets. */
    const char *name;
    bool is_variable;
    /* Of a variable on the stack; else NULL. */
    const char *function;
    /* 0 for none. */
    uint32_t thread;
    uint32_t object;
    /* It tells namesakes apart, in all scans alike. */
    uint64_t address;
    /* The variable's, or NULL; and where the root begins in that. */
    const struct data_type *type;
    uint64_t offset;
};

/* The root is not ROOT_SHARED. */
struct root_name root_name_of(const struct profile *profile, const struct owner_scan *scan,
                              const struct scanned_root *root);
