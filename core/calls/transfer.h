/* Calls, tail calls and returns in full: all that flow.c's caches cannot answer. */
#pragma once

#include "core/arch/call_values.h"
#include "core/calls/routes.h"

/* A call that only fetches its own address never returns. That shows when its site calls again from
 * the same depth. This is the frame that it left, or NULL; transfer_call drops it. */
const struct frame *transfer_abandoned_frame(const struct call_site *site, Addr exit_sp);

void transfer_call(struct route *route, bool is_from_stub, const VexGuestArchState *guest);
void transfer_jump(struct route *route, bool is_from_stub, const VexGuestArchState *guest);
void transfer_return(Addr target, const VexGuestArchState *guest);
/* The callee is on top of the stack, and has not run yet. */
void transfer_count_call(const struct function *callee, const struct call_values *values);
/* The same, for a call that is counted already. */
void transfer_tell_modules(const struct function *callee, const struct call_values *values);

/* Lazy binding starts. Until the resolver jumps to the function, everything is the caller's own. */
void transfer_to_resolver(const VexGuestArchState *guest);

/* A thread is about to go on, maybe not where it stopped: it may be new, or have been moved by
 * a signal or by gdb. */
void transfer_resume(Addr ip, const VexGuestArchState *guest);
