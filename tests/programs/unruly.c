/* Its output, its thread's name and one function's name try to steer a terminal. With an argument,
 * it prints that many numbered lines first. */
#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

static volatile int sink;

NI void unruly(void) __asm__("\"un\033[31mruly_\303\251\"");
NI void unruly(void)
{
    for (int i = 0; i < 100000; i++)
        sink++;
}

int main(int argc, char **argv)
{
    static const char text[] =
        "<\033]2;title\a|\033[2J|\0|\r|\302\233|\377|\346\227\245>\r\nunfinished";
    prctl(PR_SET_NAME, "a\033[2Jb");
    unruly();
    for (long i = 1; argc > 1 && i <= strtol(argv[1], NULL, 10); i++)
        printf("line %ld\n", i);
    return fwrite(text, sizeof text - 1, 1, stdout) != 1;
}
