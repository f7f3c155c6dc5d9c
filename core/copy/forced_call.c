/* When the gdbserver is slow to answer, vgdb makes the main thread call it, by ptrace, on whatever
 * stack that has. In copied code it is the program's, which may have no room. */
#include "core/calls/running.h"
#include "core/companion/vgdb_files.h"

enum {
    /* While a thread runs, the call only asks for a poll, and stops for vgdb. */
    STACK_BYTES = 16 << 10
};

void take_forced_call(Int check) REPLACES("vgPlain_invoke_gdbserver");
void invoke_gdbserver(Int check) __asm__("__real_vgPlain_invoke_gdbserver");

/* It never returns: vgdb puts the registers back. */
void take_forced_call(Int check)
{
    static _Alignas(16) uint8_t stack[STACK_BYTES];
    vgdb_files_call_is_forced = true;
    if (running.defers_pause)
        __asm__ volatile("mov %0, %%rsp; call *%1"
                         :
                         : "r"(stack + STACK_BYTES), "r"(invoke_gdbserver), "D"(check)
                         : "memory");
    invoke_gdbserver(check);
}
