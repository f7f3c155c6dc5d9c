/* `livegrind report`, and the same for the tool, which relays the output to gdb. */
#include "gdbstub/words.h"
#include "shell/command/execute.h"
#include "shell/doors/doors.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

/* A command that comes as one argument is a whole line, as it is for vgdb. */
static bool split_if_one(char **arguments, struct words *words, GError **error)
{
    const char *problem = words_split(arguments[0], words);
    return !problem || fail(error, "%s", problem);
}

static int report_on(int fd, const char *path, char **command,
                     const struct destination *destination, GError **error)
{
    static char *summary[] = { "summary", NULL };
    struct words words;
    if (command[0] && !command[1]) {
        if (!split_if_one(command, &words, error))
            return STATUS_FAILED;
        command = words.items;
    }
    if (!command[0])
        command = summary;
    /* Past `ulimit -f`, an export should fail with a message. */
    signal(SIGXFSZ, SIG_IGN);

    struct binaries *binaries = binaries_new();
    struct profile *profile = NULL;
    bool needs_profile = fd < 0 || strcmp(command[0], "help") != 0;
    if (needs_profile)
        profile =
            fd < 0 ? profile_open(path, binaries, error) : profile_read(fd, path, binaries, error);
    bool succeeded =
        (profile || !needs_profile) && execute_on_profile(profile, command, destination, error);
    profile_free(profile);
    binaries_free(binaries);
    return succeeded ? STATUS_OK : STATUS_FAILED;
}

int door_report(char **arguments, GError **error)
{
    struct destination destination = { stdout, text_wants_colour(STDOUT_FILENO), false };
    return report_on(-1, arguments[0], arguments + 1, &destination, error);
}

int door_relay(char **arguments, GError **error)
{
    struct destination destination = { stdout, false, true };
    return report_on(STDIN_FILENO, arguments[0], arguments + 1, &destination, error);
}
