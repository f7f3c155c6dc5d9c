/* Finds the words that point into heap blocks. The block index must be held. */
#pragma once

#include "core/format.h"
#include "core/valgrind/api.h"

struct pointer {
    Addr value;
    /* The block that it points into. */
    uint32_t target;
    enum holder_kind holder;
    /* Where it is; 0 in a register. */
    Addr address;
    /* For a register or a stack. */
    ThreadId tid;
    const char *register_name;
};

typedef void (*pointer_visitor)(const struct pointer *pointer);

/* Registers, the live parts of stacks, globals, thread-local storage and the program's own
 * mappings; not blocks, freed memory or an allocator's state. A program that is not in a system
 * call may keep data just below its stack pointer, so that is read if `with_red_zone`. */
void pointers_from_roots(pointer_visitor visit, bool with_red_zone);
void pointers_from_block(uint32_t number, pointer_visitor visit);
/* In the order of the blocks that hold them, and much faster than block by block. */
typedef void (*link_visitor)(uint32_t source, UWord offset, uint32_t target);
void pointers_from_all_blocks(link_visitor visit);
/* About how much memory a search from the roots takes. */
size_t pointers_cost_bytes(void);
/* For a scan that found no room. */
const char *pointers_why_no_scan(void);
