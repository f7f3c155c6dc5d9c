/* A child of vfork or posix_spawn borrows the parent's stack, and leaves no trace on it. */
#include "program.h"
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

volatile int sink;
static char *const arguments[] = { "/bin/true", NULL };

NI void reap(pid_t child)
{
    int status = 1;
    waitpid(child, &status, 0);
    sink += status;
}

NI void in_child(void)
{
    execv(arguments[0], arguments);
    _exit(1);
}

NI void by_vfork(void)
{
    pid_t child = vfork(); /* NOLINT */
    if (child == 0)
        in_child(); /* NOLINT */
    reap(child);
    sink += 0;
}

NI void by_spawn(void)
{
    pid_t child = 0;
    sink += posix_spawn(&child, arguments[0], NULL, NULL, arguments, NULL);
    reap(child);
    sink += 0;
}

int main(void)
{
    for (int i = 0; i < 2; i++) {
        by_vfork();
        by_spawn();
    }
    return sink;
}
