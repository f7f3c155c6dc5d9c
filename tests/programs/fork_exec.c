/* Work, fork a child that works, work again, then exec another program.
 * Right answer for the first process up to its exec (this is what .expect holds):
 *   before_fork->step 100, parent_work->step 20, no child_work->step;
 *   peak 5000 B, all under parent_work.
 * For the child: child_work->step 7 and NO before_fork->step, so that adding up
 *   the two profiles gives 127 calls of step. */
#include "program.h"
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

volatile int sink;
void *volatile kept;
NI void step(void)
{
    sink++;
}
NI void before_fork(void)
{
    for (int i = 0; i < 100; i++)
        step();
}
NI void child_work(void)
{
    for (int i = 0; i < 7; i++)
        step();
}
NI void parent_work(void)
{
    kept = malloc(5000);
    for (int i = 0; i < 20; i++)
        step();
    free(kept);
}
int main(void)
{
    before_fork();
    pid_t pid = fork();
    if (pid == 0) {
        child_work();
        _exit(0);
    }
    waitpid(pid, 0, 0);
    parent_work();
    execl("/bin/true", "true", (char *)0);
    return 1;
}
