/* The entry point of the Valgrind tool. */
#include "core/core.h"
#include "gdbstub/server/monitor.h"

static void register_tool(void)
{
    static const struct core_doors doors = { monitor_command, monitor_summarize };
    core_register(&doors);
}

VG_DETERMINE_INTERFACE_VERSION(register_tool)
