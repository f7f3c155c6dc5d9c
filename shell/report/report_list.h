/* Every report, in the order of `help`. Each is a `const struct command` in a file of this folder.
 */
#pragma once

#include "shell/request/command.h"

/* clang-format off */
#define REPORTS(ROW) \
    ROW(summary_command) \
    ROW(top_command) \
    ROW(tree_command) \
    ROW(calls_command) \
    ROW(cycles_command) \
    ROW(annotate_command) \
    ROW(threads_command) \
    ROW(regions_command) \
    ROW(processes_command) \
    ROW(sharing_command) \
    ROW(locks_command) \
    ROW(heap_command) \
    ROW(accesses_command) \
    ROW(layout_command) \
    ROW(findings_command) \
    ROW(leaks_command) \
    ROW(retained_command) \
    ROW(who_command) \
    ROW(deps_command) \
    ROW(events_command) \
    ROW(timeline_command) \
    ROW(diff_command) \
    ROW(dump_callgraph_command) \
    ROW(dump_heap_command) \
    ROW(export_command)
/* clang-format on */

#define DECLARE_REPORT(name) extern const struct command name;
REPORTS(DECLARE_REPORT)
/* A control that a saved profile can answer too. */
DECLARE_REPORT(status_command)
