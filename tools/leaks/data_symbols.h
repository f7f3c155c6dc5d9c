/* Which variable of which object holds an address, by the objects' symbols. */
#pragma once

#include "core/code/code_map.h"

struct data_symbol {
    /* As linked; or from the start of the thread-local block. */
    Addr start;
    Addr end;
    const char *name;
};

struct data_place {
    /* NULL outside of every object's data. */
    const struct object *object;
    /* NULL where it has none. */
    const struct data_symbol *symbol;
    /* As the symbols count. */
    Addr offset;
    /* Not 0 in a thread's storage; only the executable's part of that has an object. */
    ThreadId tid;
};

/* Looks at the objects and threads as they are now. What is read of a file is kept for good. */
void data_symbols_begin(void);
void data_symbols_end(void);
struct data_place data_symbols_find(Addr address);
