/* `livegrind run` and `livegrind libdir`. */
#include "shell/doors/doors.h"
#include "shell/doors/launch.h"

#include <stdio.h>

/* It becomes the profiled process, so signals, the process id and the exit status need no
 * forwarding. The tool prints the summary. */
int door_run(char **arguments, GError **error)
{
    struct launch launch;
    if (!launch_init(&launch, arguments, error))
        return STATUS_USAGE;
    launch_exec(&launch, error);
    launch_clear(&launch);
    return STATUS_FAILED;
}

int door_libdir(char **arguments, GError **error)
{
    (void)arguments;
    g_autofree char *libdir = launch_libdir(error);
    if (!libdir)
        return STATUS_FAILED;
    puts(libdir);
    return STATUS_OK;
}
