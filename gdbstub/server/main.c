/* The entry point of the Valgrind tool. */
#include "core/core.h"
#include "core/ir/watching.h"
#include "gdbstub/server/monitor.h"
#include "gdbstub/server/stop_when.h"
#include "gdbstub/server/stops.h"
#include "tools/leaks/leak_check.h"

static void ended(void)
{
    monitor_summarize();
    leak_check_finish();
}

static void register_tool(void)
{
    static const struct core_callbacks callbacks = { monitor_command, monitor_answer_mailbox,
                                                     ended };
    core_register(&callbacks);
    watching_register();
    stops_set_handler(stop_when_met);
}

VG_DETERMINE_INTERFACE_VERSION(register_tool)
