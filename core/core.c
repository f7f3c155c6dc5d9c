#include "core/core.h"

#include "core/calls/routes.h"
#include "core/calls/running.h"
#include "core/code/basic_blocks.h"
#include "core/code/changes.h"
#include "core/code/valgrind_symbols.h"
#include "core/companion/bell.h"
#include "core/companion/companion.h"
#include "core/companion/gdb_needs.h"
#include "core/copy/copier.h"
#include "core/ir/instrument.h"
#include "core/options.h"
#include "core/run/command_line.h"
#include "core/run/kernel_accesses.h"
#include "core/run/process.h"
#include "core/run/scheduler.h"
#include "core/run/switches.h"
#include "core/valgrind/preload.h"
#include "core/valgrind/title.h"
#include "core/valgrind/vgdb_names.h"

enum {
    /* Valgrind sizes its translation table by this. */
    MEAN_TRANSLATION_BYTES = 220
};

static const struct core_callbacks *callbacks;

static void answer_mailbox(void)
{
    char *line = companion_take_command();
    if (!line)
        return;
    scheduler_select(VG_(get_running_tid)());
    Bool was_ok = VG_(ok_to_discard_translations);
    VG_(ok_to_discard_translations) = True;
    callbacks->mailbox_command(line);
    VG_(ok_to_discard_translations) = was_ok;
}

static void start(void)
{
    command_line_finish();
    preload_drop_if_unloadable();
    vgdb_names_fix_prefix();
    gdb_needs_remember();
    instrument_init();
    for (unsigned slot = 0; modules[slot]; slot++)
        if (modules[slot]->start)
            modules[slot]->start(slot);
    changes_init();
    code_map_init(routes_forget, routes_forget_generated);
    basic_blocks_init();
    routes_init();
    lanes_init();
    contexts_init(options.max_contexts, lanes_is_collecting, routes_stand_in);
    threads_init();
    scheduler_init(answer_mailbox);
    bell_init(answer_mailbox);
    kernel_accesses_init();
    switches_start();
    process_start(callbacks->ended);
    title_find();
    vgdb_names_copy_environment();
}

static Bool on_client_request(ThreadId tid, UWord *arguments, UWord *result)
{
    bool is_handled = false;
    scheduler_settle();
    scheduler_select(tid);
    if (arguments[0] == VG_USERREQ__GDB_MONITOR_COMMAND) {
        is_handled = callbacks->monitor_command((char *)arguments[1]);
        *result = is_handled;
    } else {
        FOR_EACH_MODULE (each, client_request)
            is_handled = is_handled || (*each)->client_request(arguments, result);
    }
    scheduler_carry_on();
    return is_handled;
}

static void before_syscall(ThreadId tid, UInt number, UWord *arguments, UInt n_arguments)
{
    valgrind_symbols_before_syscall(number, arguments);
    process_before_syscall(tid, number, arguments, n_arguments);
}

static void after_syscall(ThreadId tid, UInt number, UWord *arguments, UInt n_arguments,
                          SysRes result)
{
    if (!sr_isError(result))
        changes_note_syscall(number, arguments, sr_Res(result));
    process_after_syscall(tid, number, arguments, n_arguments, result);
}

void core_register(const struct core_callbacks *new_callbacks)
{
    callbacks = new_callbacks;
    modules_index();
    VG_(details_name)("livegrind");
    VG_(details_version)(PACKAGE_VERSION);
    VG_(details_description)("an interactive call-graph and heap profiler");
    VG_(details_copyright_author)("Copyright (C) the livegrind developers, GNU GPL 2 or later.");
    VG_(details_bug_reports_to)("the livegrind developers");
    VG_(details_avg_translation_sizeB)(MEAN_TRANSLATION_BYTES);
#if HAS_COPYING_ENGINE
    VG_(basic_tool_funcs)(start, copier_instrument, process_finish);
#else
    VG_(basic_tool_funcs)(start, instrument_superblock, process_finish);
#endif
    VG_(needs_client_requests)(on_client_request);
    VG_(needs_syscall_wrapper)(before_syscall, after_syscall);
    command_line_register();
}
