/* The program works, blocks in read(), and one second later is sent SIGKILL by
 * its own child, as an out-of-memory killer would.  Exit status 137 is normal.
 * Right answer for the FIRST process, asked through vgdb while it is blocked, or
 *   read from whatever the tool saved: main->hoard 8; peak 80000 B, all under hoard.
 * Optional argument: seconds to stay blocked.  Exit 1 = read() was disturbed. */
#include "program.h"
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

void *volatile kept[8];
NI void hoard(int i)
{
    kept[i] = malloc(10000);
}
int main(int argc, char **argv)
{
    int fd[2];
    char c;
    pid_t self = getpid();
    if (pipe(fd))
        return 1;
    if (fork() == 0) {
        sleep(argc > 1 ? atoi(argv[1]) : 1);
        if (getppid() == self)
            kill(self, SIGKILL);
        _exit(0);
    }
    for (int i = 0; i < 8; i++)
        hoard(i);
    if (read(fd[0], &c, 1))
        return 1;
    return 1;
}
