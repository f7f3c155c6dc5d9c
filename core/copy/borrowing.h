/* Code that borrows a register or the flags from the program, as routines.S does. */
#pragma once

#include "core/copy/routines.h"
#include "core/x86/assemble.h"

static inline void borrowing_put_spill(uint8_t **at, enum spill spill, unsigned number)
{
    x86_put(at, X86_STORE, number, x86_variable(&shared.spills[spill]));
}

static inline void borrowing_put_reload(uint8_t **at, enum spill spill, unsigned number)
{
    x86_put(at, X86_LOAD, number, x86_variable(&shared.spills[spill]));
}

/* It takes %rax for them. */
static inline void borrowing_put_save_of_flags(uint8_t **at)
{
    x86_put(at, X86_STORE, RAX, x86_variable(&shared.rax));
    x86_put_load_of_flags(at);
    x86_put_unary(at, X86_SET_IF_OVERFLOW, x86_register(RAX));
}

static inline void borrowing_put_restore_of_flags(uint8_t **at)
{
    /* This overflows if %al is 1. */
    x86_put_with(at, X86_ADD_BYTE, x86_register(RAX), INT8_MAX);
    x86_put_store_of_flags(at);
    x86_put(at, X86_LOAD, RAX, x86_variable(&shared.rax));
}
