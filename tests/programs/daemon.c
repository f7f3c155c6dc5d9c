/* Does what its arguments say, in order, and then some work. The last process says its id. */
#define _GNU_SOURCE
#include "program.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    NOBODY = 65534,
    KEPT_OUTPUT = 1,
};

volatile int sink;

NI void serve(void)
{
    sink++;
}

static int close_all(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    for (int fd = 0; fd < (int)limit.rlim_max + 100; fd++)
        if (fd != KEPT_OUTPUT)
            close(fd);
    return 0;
}

static int take_step(const char *step)
{
    if (strcmp(step, "close") == 0)
        return close_all();
    if (strcmp(step, "closefrom") == 0)
        closefrom(KEPT_OUTPUT + 1);
    if (strcmp(step, "chdir") == 0)
        return chdir("/");
    if (strcmp(step, "detach") == 0)
        return daemon(0, 1);
    if (strcmp(step, "drop") == 0)
        return setgid(NOBODY) || setuid(NOBODY);
    return strcmp(step, "chroot") == 0 ? chroot(".") : 0;
}

int main(int n_words, char **words)
{
    for (int i = 1; i < n_words; i++)
        if (take_step(words[i]))
            return 1;
    for (int i = 0; i < 7; i++)
        serve();
    printf("%d\n", getpid());
    return 0;
}
