/* An allocation's stack as Memcheck and LeakSanitizer see it: from the allocator out, whatever the
 * view, and with the names that their suppressions use. */
#pragma once

#include "shell/profile/source.h"

enum {
    MAX_FRAME_NAMES = 8
};

/* Its strings are interned. */
struct checker_frame {
    /* As Memcheck writes it, or NULL; then what else may mean it, and NULL. */
    const char *names[MAX_FRAME_NAMES + 1];
    /* As a sanitizer writes it. */
    const char *signature;
    const char *object;
    /* NULL and 0 where unknown. */
    const char *file;
    int line;
    /* It left by a jump, so their unwinding misses it. */
    bool is_gone;
    /* Folded recursion has left out frames before this one. */
    bool follows_gap;
};

struct checker_stacks *checker_stacks_new(const struct profile *profile);
void checker_stacks_free(struct checker_stacks *stacks);

/* Of struct checker_frame, for the caller to free. `node` is the allocator's. */
GArray *checker_stack_of(struct checker_stacks *stacks, uint32_t node);
