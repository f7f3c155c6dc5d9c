/* Valgrind's tool interface, and the only place that declares its private symbols.
 * configure checks that the installed libcoregrind has each of them. */
#pragma once

#include "core/base/platform.h"

#include <pub_tool_basics.h>

#include <pub_tool_aspacemgr.h>
#include <pub_tool_clientstate.h>
#include <pub_tool_clreq.h>
#include <pub_tool_gdbserver.h>
#include <pub_tool_guest.h>
#include <pub_tool_libcassert.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_libcsignal.h>
#include <pub_tool_machine.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_options.h>
#include <pub_tool_seqmatch.h>
#include <pub_tool_threadstate.h>
#include <pub_tool_tooliface.h>
#include <pub_tool_transtab.h>
#include <pub_tool_vki.h>
#include <pub_tool_vkiscnums.h>
#include <pub_tool_xarray.h>

/* For a function that stands in for one of Valgrind's. Makefile.in has the linker's --wrap.
 * That misses calls within a Valgrind that was built with LTO. There configure makes CAN_REPLACE 0,
 * and such code is left out, so it may only ever save time. */
#define REPLACES(symbol) __asm__("__wrap_" symbol) __attribute__((used))
/* The same for one that must stand in on every build, and never calls the original. With LTO it
 * takes the original's very name, and Makefile.in lets the linker choose ours. */
#if CAN_REPLACE
#define TAKES_OVER REPLACES
#else
#define TAKES_OVER(symbol) __asm__(symbol) __attribute__((used))
#endif

#if defined(VGA_amd64) && CAN_REPLACE
#define HAS_COPYING_ENGINE 1
#else
#define HAS_COPYING_ENGINE 0
#endif

extern Int VG_(clo_sanity_level);
extern Bool VG_(clo_demangle);
extern Int VG_(clo_error_exitcode);
extern Bool VG_(clo_default_supp);
extern UInt VG_(clo_sim_hints);
extern XArray *VG_(clo_req_tsyms);
extern UInt VG_(clo_num_transtab_sectors);
extern Bool VG_(ok_to_discard_translations);
/* Which translations check, each time that they run, whether their code has changed. */
enum smc_check {
    SMC_CHECK_NONE,
    SMC_CHECK_STACK,
    SMC_CHECK_ALL,
    SMC_CHECK_ALL_BUT_FILES,
};
extern enum smc_check VG_(clo_smc_check);
/* The dispatcher's cache: pairs of a guest address and a translation. */
extern Addr VG_(tt_fast)[];
/* VEX's own copy of VG_(clo_vex_control). */
extern VexControl vex_control;
/* What VEX calls to print, and after a failed assertion. */
extern void (*vex_log_bytes)(const HChar *text, SizeT size_bytes);
extern void (*vex_failure_exit)(void);

/* Moves a descriptor out of the program's reach, and makes it close on exec. */
Int VG_(safe_fd)(Int fd);
SysRes VG_(do_syscall)(UWord number, RegWord a1, RegWord a2, RegWord a3, RegWord a4, RegWord a5,
                       RegWord a6, RegWord a7, RegWord a8);
SysRes VG_(pread)(Int fd, void *bytes, Int size_bytes, OffT offset);
#if CAN_REPLACE
SysRes valgrind_map_pages(SizeT size_bytes) __asm__("__real_vgPlain_am_mmap_anon_float_valgrind");
#else
SysRes VG_(am_mmap_anon_float_valgrind)(SizeT size_bytes);
#define valgrind_map_pages VG_(am_mmap_anon_float_valgrind)
#endif
UInt VG_(adler32)(UInt seed, const UChar *bytes, UInt size_bytes);
const HChar *VG_(strerror)(UWord error);
/* `result` is `symbol` itself if that is not mangled; else it lasts until the next call. */
void VG_(demangle)(Bool cxx, Bool z_encoding, const HChar *symbol, const HChar **result);
/* Inflates. It is weak, because the tool can do without. */
__attribute__((weak)) SizeT tinfl_decompress_mem_to_mem(void *out, SizeT out_bytes, const void *in,
                                                        SizeT in_bytes, int flags);
/* The public one serves only client requests. */
void VG_(discard_translations)(Addr start, ULong size_bytes, const HChar *who);
/* Any of the three results may be NULL. */
Bool VG_(search_transtab)(Addr *code, UShort *sector, UShort *entry, Addr guest, Bool is_cached);
SysRes VG_(mk_SysRes_Error)(UWord error);
SysRes VG_(mk_SysRes_Success)(UWord result);
extern Int VG_(fd_hard_limit);
/* Open on the program. */
extern Int VG_(cl_exec_fd);

extern Int VG_(max_signal);
/* The instruction after the one at which the program's blocking system calls wait. */
extern const Addr valgrind_after_blocking_syscall __asm__("vgModuleLocal_blksys_complete");
ThreadId VG_(lwpid_to_vgtid)(Int kernel_id);
void VG_(acquire_BigLock)(ThreadId tid, const HChar *who);
void VG_(release_BigLock)(ThreadId tid, UInt thread_status, const HChar *who);

/* 0 for --vgdb=no. */
extern UInt VG_(clo_vgdb);
extern const HChar *VG_(clo_vgdb_prefix);
void VG_(force_vgdb_poll)(void);
Bool VG_(gdbserver_init_done)(void);
Bool remote_connected(void);
/* With these three a watchpoint stops the program after its instruction. The public VG_(is_watched)
 * does so only for a write. */
void valgrind_set_single_stepping(Bool is_stepping);
Bool valgrind_single_stepping(void);
void VG_(set_watchpoint_stop_address)(Addr address);
VG_REGPARM(1) void VG_(helperc_invalidate_if_not_gdbserved)(Addr address);
/* The signals that the gdbserver's client does not stop at, by gdb's numbers. */
extern int pass_signals[];
Bool VG_(gdbserver_activity)(ThreadId tid);
Bool VG_(should_we_trace_this_child)(const HChar *path, const HChar **argv);
extern Bool VG_(clo_trace_children);
/* What Valgrind execs in place of a traced program; NULL if it does not know. */
extern HChar *VG_(name_of_launcher);
extern struct valgrind_sink {
    Int fd;
    UInt kind;
    HChar *name;
} VG_(log_output_sink);
/* core/valgrind/fatal_signal.c has what is needed of its layout. */
void *VG_(get_ThreadState)(ThreadId tid);
SysRes VG_(am_mmap_anon_float_client)(SizeT size_bytes, Int protection);
SysRes VG_(am_shared_mmap_file_float_valgrind)(SizeT size_bytes, UInt protection, Int fd,
                                               Off64T offset);
/* Returns `block` itself unless gdb may stop inside it. */
IRSB *VG_(instrument_for_gdbserver_if_needed)(IRSB *block, const VexGuestLayout *layout,
                                              const VexGuestExtents *extents, IRType guest_word,
                                              IRType host_word);

#if HAS_COPYING_ENGINE
/* Valgrind discards the code of a segment that goes only if it has this mark. */
void VG_(am_set_segment_hasT)(Addr address);
/* Another address, if the function there is replaced or wrapped. */
Addr VG_(redir_do_lookup)(Addr address, Bool *is_wrapped);
Bool VG_(has_gdbserver_breakpoint)(Addr address);
#endif
