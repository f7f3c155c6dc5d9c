#include "gdbstub/server/controls.h"

#include "core/record/marks.h"
#include "core/record/recorder.h"
#include "core/run/running.h"
#include "gdbstub/server/reply.h"
#include "tools/heap/ledger.h"

enum {
    MARKS_IN_STATUS = 8
};

static const char *on_or_off(bool is_on)
{
    return is_on ? "on" : "off";
}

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
    reply_line("collection    %s", on_or_off(running.is_collecting));
    reply_line("instructions  %'llu counted, of %'llu run", (ULong)running_collected(),
               (ULong)running.clock);
    reply_line("heap          %'llu B live in %'llu blocks, peak %'llu B", (ULong)heap->live.bytes,
               (ULong)heap->live.blocks, (ULong)heap->peak_bytes);
    show_marks();
    reply_line("profile       %s", recorder_path());
    return true;
}

static bool collect(char **arguments)
{
    bool is_on = VG_(strcmp)(arguments[0], "on") == 0;
    if (!is_on && VG_(strcmp)(arguments[0], "off") != 0)
        return reply_error("collect takes on or off, not '%s'", arguments[0]);
    running.is_collecting = is_on;
    running_choose_lane();
    reply_line("collection is %s", on_or_off(is_on));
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

const struct control controls[] = {
    { "status", "[format=text|json]", 0, 1, status },
    { "collect", "on|off", 1, 1, collect },
    { "mark", "NAME", 1, 1, mark },
    { 0 },
};
