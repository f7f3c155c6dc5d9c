/* gdb's watchpoints. While one is set, all registers are kept exact, and accesses have guards: each
 * is a comparison that leaves the translation before the instruction has done anything. That
 * instruction is then translated again, so that it calls a helper and ends its basic block. So the
 * program stops just after the access, as with a CPU's own watchpoints, and the counts there are
 * exact. With none, only blocks in which gdb may stop pay. */
#pragma once

#include "core/module.h"

enum {
    WATCHED_READS = 1,
    WATCHED_WRITES = 2,
};

/* A watchpoint; or a window, which holds one or more. */
struct watched {
    Addr start;
    Addr end;
    unsigned kinds;
};

extern const struct module watching_module;

/* Before the options are read. */
void watching_register(void);

/* Whether new translations look for hits. */
bool watching_is_on(void);
/* What they test. One with no kinds ends the list. */
const struct watched *watching_windows(void);
/* Whether a guard has left before that instruction, which is yet to hit. */
bool watching_suspects(Addr address);

/* First, for each translation. Analyses expect no exit within a block, so they get no guards. */
void watching_begin(const IRSB *in, bool is_stepwise, bool has_analyses);
/* Whether the instruction of that statement must be the last of its block. */
bool watching_ends_block(Int index);
/* After the counts of each block are reported, with the address of the next. */
void watching_add_stop(IRSB *out, Addr address);
/* Before each of the program's statements. */
void watching_add_check(IRSB *out, Int index, Addr instruction);
