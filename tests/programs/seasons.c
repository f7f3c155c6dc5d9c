/* Three phases with no marks, in which every step of one kind costs the same.
 * Usage: seasons STEPS [fork] */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SEED_BYTES = 48,
    STORM_BYTES = 100000,
};

struct seed {
    struct seed *next;
};

static struct seed *field;
static volatile unsigned sink;

static void toil(int n_turns)
{
    for (int i = 0; i < n_turns; i++)
        sink += i; // toil
}

static void sow(void)
{
    struct seed *seed = malloc(SEED_BYTES);
    seed->next = field;
    field = seed;
    toil(100);
}

static void water(void)
{
    for (int i = 0; i < 200; i++)
        sink ^= i; // water
    toil(10);
}

static void reap(void)
{
    struct seed *seed = field;
    field = seed->next;
    free(seed);
    for (int i = 0; i < 100; i++)
        sink -= i;
}

static void storm(void)
{
    free(malloc(STORM_BYTES));
}

static void spring(long n_steps)
{
    for (long i = 0; i < n_steps; i++)
        sow();
}

static void summer(long n_steps)
{
    for (long i = 0; i < n_steps; i++)
        water();
}

static void autumn(long n_steps)
{
    for (long i = 0; i < n_steps - 1; i++) {
        reap();
        if (i == n_steps / 2)
            storm();
    }
}

int main(int n_arguments, char **arguments)
{
    long n_steps = strtol(arguments[1], NULL, 10);
    spring(n_steps);
    if (n_arguments > 2 && fork())
        return wait(NULL) < 0;
    summer(n_steps);
    autumn(n_steps);
    return 0;
}
