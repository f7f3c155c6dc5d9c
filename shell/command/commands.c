#include "shell/command/commands.h"

#include "shell/export/export.h"

#include <string.h>

enum {
    FILTERS = OPTION_BIT(OPTION_UNDER) | OPTION_BIT(OPTION_THREAD) | OPTION_BIT(OPTION_FORMAT),
    TABLE_OPTIONS = FILTERS | OPTION_BIT(OPTION_SORT) | OPTION_BIT(OPTION_LIMIT),
    HEAP_OPTIONS = TABLE_OPTIONS | OPTION_BIT(OPTION_AT) | OPTION_BIT(OPTION_DEPTH),
};

static bool dump_callgraph(struct report *report, GError **error)
{
    const char *path = report->request->arguments[0];
    return path ? export_to_file(report, "callgrind", path, error)
                : report_call_graph(report, error);
}

static bool dump_heap(struct report *report, GError **error)
{
    const char *path = report->request->arguments[0];
    if (!path)
        return report_heap_snapshot(report, error);
    /* The file has the peak's tree in any case. */
    const char *at = report->request->options[OPTION_AT];
    return (!at || strcmp(at, "peak") == 0 || selection_end_at(&report->selection, at, error)) &&
           export_to_file(report, "massif", path, error);
}

static bool export(struct report *report, GError **error)
{
    return export_to_file(report, report->request->arguments[0], report->request->arguments[1],
                          error);
}

const struct command commands[] = {
    { "help", COMMAND_HELP, "[COMMAND]", "list the commands, or explain one" },

    { "status", COMMAND_CONTROL, "", "the program's state, totals and marks",
      .syntax = { OPTION_BIT(OPTION_FORMAT) }, .report = report_status },
    { "collect", COMMAND_CONTROL, "on|off", "count instructions and calls, or stop counting",
      "The call stack and all heap figures stay right while collection is off." },
    { "mark", COMMAND_CONTROL, "NAME", "name this moment, for use in ranges",
      "Nothing is reset. start and now always exist. A name that is taken gets #2, #3...",
      "mark ready\ntop ready..now" },

    { "summary", COMMAND_REPORT, "[RANGE]", "totals, the costliest functions, and the heap's peak",
      .syntax = { TABLE_OPTIONS, 0, 0, 1 }, .report = report_summary },
    { "top",
      COMMAND_REPORT,
      "[RANGE]",
      "the costliest functions",
      "Sorts by self, inclusive, calls, per-call or name.",
      "top sort=inclusive limit=10\ntop a..b under=handle_request",
      { TABLE_OPTIONS, 0, 0, 1 },
      report_top },
    { "tree",
      COMMAND_REPORT,
      "[RANGE]",
      "the costliest calling contexts, top down",
      "A recursive call stands once, below the nearest call that is not recursive.",
      "tree under=main depth=4",
      { FILTERS | OPTION_BIT(OPTION_LIMIT) | OPTION_BIT(OPTION_DEPTH), 0, 0, 1 },
      report_tree },
    { "calls",
      COMMAND_REPORT,
      "[FUNCTION] [RANGE]",
      "call sites, or a function's callers and callees",
      "Sorts by inclusive or count. A recursive call is counted, and its inclusive cost is 0.",
      "calls malloc sort=count",
      { TABLE_OPTIONS, 0, 1, 1 },
      report_calls },
    { "annotate",
      COMMAND_REPORT,
      "FUNCTION|FILE [RANGE]",
      "source lines with their costs and calls",
      "In a function, inlined code counts on the line that calls it; in a file, on its own line.",
      "annotate parse_line\nannotate parser.c ready..",
      { FILTERS, 1, 1, 1 },
      report_annotate },
    { "threads",
      COMMAND_REPORT,
      "[RANGE]",
      "what each thread cost",
      "Sorts by thread, instructions, calls, allocated, allocations or live.",
      "top thread=2",
      { TABLE_OPTIONS, 0, 0, 1 },
      report_threads },
    { "heap",
      COMMAND_REPORT,
      "[RANGE]",
      "the heap over time, and who holds it",
      "With a range, what grew in it. Sorts by live, blocks, peak, allocated or allocations.",
      "heap at=peak\nheap a..b\nheap sort=allocations depth=all",
      { HEAP_OPTIONS, 0, 0, 1 },
      report_heap },
    { "dump-callgraph",
      COMMAND_REPORT,
      "[FILE] [RANGE]",
      "print the call graph, or write it for KCachegrind",
      "The file has Callgrind's format.",
      "dump-callgraph callgrind.out.ready ready..now",
      { TABLE_OPTIONS, 0, 1, 1 },
      dump_callgraph },
    { "dump-heap",
      COMMAND_REPORT,
      "[FILE] [RANGE]",
      "print the live heap, or write it for ms_print",
      "The file has Massif's format, with trees at the peak, at marks and at the end.",
      "dump-heap snapshot.massif",
      { HEAP_OPTIONS, 0, 1, 1 },
      dump_heap },
    { "export",
      COMMAND_REPORT,
      "FORMAT FILE [RANGE]",
      "write a file for another viewer",
      "The formats are callgrind and massif.",
      "export callgrind callgrind.out",
      { FILTERS, 2, 2, 1 },
      export },
    { 0 },
};

const struct command *commands_find(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct command *command = commands; command->name; command++) {
        if (strcmp(command->name, name) == 0)
            return command;
        g_ptr_array_add(names, (void *)command->name);
    }
    const char *closest = text_closest(name, names);
    if (closest)
        fail(error, "unknown command '%s'; did you mean '%s'?", name, closest);
    else
        fail(error, "unknown command '%s'; 'help' lists the commands", name);
    return NULL;
}
