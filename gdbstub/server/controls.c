#include "gdbstub/server/controls.h"

#include "core/calls/routes.h"
#include "core/calls/running.h"
#include "core/code/loaded_names.h"
#include "core/heap/allocators.h"
#include "core/heap/ledger.h"
#include "core/heap/mappings.h"
#include "core/run/collection.h"
#include "core/run/marks.h"
#include "core/run/recorder.h"
#include "core/run/switches.h"
#include "gdbstub/server/reply.h"
#include "gdbstub/server/stop_when.h"
#include "tools/events/event_log.h"
#include "tools/events/events.h"

enum {
    MARKS_IN_STATUS = 8
};

static void show_marks(void)
{
    char names[MARKS_IN_STATUS * (MAX_MARK_BYTES + 20) + 1] = "";
    uint32_t first = marks_count() > MARKS_IN_STATUS ? marks_count() - MARKS_IN_STATUS : 0;
    char *end = names;
    for (uint32_t number = first; number < marks_count(); number++)
        end += VG_(sprintf)(end, "%s, ", marks_name(number));
    if (first)
        reply_line("marks         start, (%'u more), %snow", first, names);
    else
        reply_line("marks         start, %snow", names);
}

static bool status(char **arguments)
{
    if (arguments[0] && VG_(strcmp)(arguments[0], "format=text") != 0)
        return reply_error("usage: status [format=text|json]");
    const struct heap_totals *heap = ledger_totals();
    reply_line("program       %s (pid %d, %u thread%s)", VG_(args_the_exename), VG_(getpid)(),
               threads_count(), threads_count() == 1 ? "" : "s");
    reply_line("collection    %s", collection_describe());
    reply_line("instructions  %'llu counted, of %'llu run", (ULong)running_collected(),
               (ULong)running.clock);
    reply_line("heap          %'llu B live in %'llu blocks, peak %'llu B", (ULong)heap->live.bytes,
               (ULong)heap->live.blocks, (ULong)heap->peak_bytes);
    show_marks();
    for (unsigned slot = 0; modules[slot]; slot++)
        if (switched_on[slot])
            reply_line("analysis      %s", modules[slot]->name);
    stop_when_list();
    reply_line("profile       %s", recorder_path());
    return true;
}

static bool collect(char **arguments)
{
    bool is_on = VG_(strcmp)(arguments[0], "on") == 0;
    if (!is_on && VG_(strcmp)(arguments[0], "off") != 0)
        return reply_error("collect takes on or off, not '%s'", arguments[0]);
    collection_set(is_on);
    reply_line("collection is %s", collection_describe());
    return true;
}

static bool mark(char **arguments)
{
    const char *problem = marks_check_name(arguments[0]);
    if (problem)
        return reply_error("cannot mark '%s': %s", arguments[0], problem);
    int error = 0;
    const char *name = marks_add(arguments[0], &error);
    if (!name)
        return reply_error("cannot mark '%s': a run has at most %'d marks", arguments[0],
                           MAX_MARKS);
    if (error)
        return reply_error("marked %s, but only in memory until %s can be saved: %s", name,
                           recorder_path(), system_error_text(error));
    reply_line("marked %s at %'llu instructions", name, (ULong)running.clock);
    return true;
}

static bool choose_event_functions(const char *choice, bool is_on)
{
    struct label_source label;
    char *glob = call_labels_parse(choice, &label);
    if (!glob)
        return reply_error("'%s' is not " EVENTS_CHOICE_FORM, choice);
    uint32_t n_functions = events_choose_functions(glob, label, is_on);
    const char *labels = label.kind && is_on ? ", with labels" : "";
    if (is_on && !n_functions)
        reply_line("calls of %s are events from now on%s; no such function %s", glob, labels,
                   loaded_names_has(glob) ? "has run yet" : "is loaded");
    else if (!n_functions)
        reply_line("calls of %s are no longer events; none was one here", glob);
    else
        reply_line("calls of %s are %s%s (%u function%s)", glob,
                   is_on ? "events from now on" : "no longer events", labels, n_functions,
                   n_functions == 1 ? "" : "s");
    platform_free(glob);
    return true;
}

static bool event(char **arguments)
{
    const char *verb = arguments[0];
    const char *name = arguments[1];
    if (VG_(strcmp)(verb, "on") == 0 || VG_(strcmp)(verb, "off") == 0)
        return choose_event_functions(name, VG_(strcmp)(verb, "on") == 0);
    bool begins = VG_(strcmp)(verb, "begin") == 0;
    if (!begins && VG_(strcmp)(verb, "end") != 0)
        return reply_error("event takes begin, end, on or off, not '%s'", verb);
    if (!*name || VG_(strlen)(name) > MAX_EVENT_NAME_BYTES)
        return reply_error("an event's name has 1 to %d bytes", MAX_EVENT_NAME_BYTES);
    if (!running.thread)
        return reply_error("the program has ended");
    if (begins && !events_begin(name, SCOPE_PROCESS))
        return reply_error("cannot begin %s: there are too many events", name);
    if (!begins && !events_end(name, SCOPE_PROCESS))
        return reply_error("no event '%s' was begun by hand and is still open", name);
    reply_line("event %s %s at %'llu instructions", name, begins ? "begins" : "ends",
               (ULong)running.clock);
    return true;
}

static bool switch_analysis(const char *name, bool is_on)
{
    int slot = switches_find(name, VG_(strlen)(name));
    if (slot == SWITCH_UNKNOWN)
        return reply_error("there is no analysis '%s'; expected %s", name, switches_list());
    if (slot == SWITCH_ALWAYS_ON && !is_on)
        return reply_error("%s is always on; 'collect off' stops counting", name);
    if (slot != SWITCH_ALWAYS_ON && !switches_set(slot, is_on))
        return reply_error("there is not enough memory for %s; see ulimit -v and ulimit -d", name);
    reply_line("%s is %s", name, is_on ? "on" : "off");
    return true;
}

static bool enable(char **arguments)
{
    return switch_analysis(arguments[0], true);
}

static bool disable(char **arguments)
{
    return switch_analysis(arguments[0], false);
}

static bool allocator(char **arguments)
{
    if (VG_(strcmp)(arguments[0], "add") != 0)
        return reply_error("allocator takes add, not '%s'", arguments[0]);
    if (mappings_replace_heap())
        return reply_error("--pages-as-heap=yes watches no allocator");
    const char *glob = NULL;
    const char *expected = allocators_add(arguments[1], &glob);
    if (expected)
        return reply_error("cannot add '%s'; expected %s", arguments[1], expected);
    routes_reassign_roles();
    if (!glob || loaded_names_has(glob))
        reply_line("%s is watched from now on", arguments[1]);
    else
        reply_line("%s is watched from now on; no function %s is loaded", arguments[1], glob);
    return true;
}

const struct control controls[] = {
    { "status", "[format=text|json]", 0, 1, status },
    { "collect", "on|off", 1, 1, collect },
    { "mark", "NAME", 1, 1, mark },
    { "event", "begin|end NAME, or on|off FUNCTION", 2, 2, event },
    { "enable", "ANALYSIS", 1, 1, enable },
    { "disable", "ANALYSIS", 1, 1, disable },
    { "allocator", "add SPEC", 2, 2, allocator },
    { "stop-when", "heap > SIZE | instructions > COUNT | event NAME | never", 1, 4, stop_when_run },
    { 0 },
};
