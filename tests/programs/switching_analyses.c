/* Switches the analysis that it is given on and off, in the middle of calls, loops and a handler.
 * Given none, it works for longer, and then waits for the end of its input. */
#include "program.h"
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <valgrind/valgrind.h>

static char commands[2][64];
static volatile int n_switches;

NI void flip(int number)
{
    (void)number;
    if (*commands[0])
        VALGRIND_MONITOR_COMMAND(commands[n_switches++ % 2]);
}

NI long fill(int n_items)
{
    volatile long *items = malloc(n_items * sizeof *items);
    long sum = 0;
    for (int i = 0; i < n_items; i++) {
        items[i] = sum;
        if (i == 700)
            flip(0);
        sum += items[i / 2] + i;
    }
    free((void *)items);
    return sum;
}

NI long descend(int depth)
{
    if (depth == 0)
        return fill(1000);
    if (depth == 3)
        raise(SIGUSR1);
    volatile long sum = fill(100) + descend(depth - 1);
    if (depth == 5)
        flip(0);
    return sum + fill(10);
}

int main(int n_words, char **words)
{
    signal(SIGUSR1, flip);
    if (n_words == 1) {
        long sum = 0;
        for (int round = 0; round < 10; round++)
            for (int i = 0; i < 20000; i++)
                sum += i ? fill(500) : descend(8);
        printf("%ld\n", sum);
        return getchar() != EOF;
    }
    snprintf(commands[0], sizeof commands[0], "enable %s", words[1]);
    snprintf(commands[1], sizeof commands[1], "disable %s", words[1]);
    for (int round = 0; round < 4; round++)
        printf("%ld\n", descend(8));
}
