/* Misses, branches and waits that can be worked out on paper, for caches with lines of 64 bytes,
 * a D1 of 32 KiB with 8 ways, and a last level of 1 MiB. */
#include "livegrind.h"

#include <stdint.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline, noclone))

enum {
    LINE = 64,
    KIB = 1024,
    SIDE = 256,
};

static volatile uint8_t memory[4 * KIB * KIB] __attribute__((aligned(4096)));
static volatile int rows[SIDE][SIDE] __attribute__((aligned(4096)));
static volatile int sink;

static inline __attribute__((always_inline)) void read_lines(int size, int step, int n_passes)
{
    for (int pass = 0; pass < n_passes; pass++)
        for (int at = 0; at < size; at += step)
            sink = memory[at]; /* STRIDE */
}

APART static void flush(void)
{
    for (int at = 2 * KIB * KIB; at < 4 * KIB * KIB; at += LINE)
        memory[at] = 0; /* FLUSH */
}

APART static void fits_first_level(void)
{
    read_lines(16 * KIB, LINE, 10);
}

APART static void fits_last_level(void)
{
    read_lines(256 * KIB, LINE, 10);
}

APART static void fits_nowhere(void)
{
    read_lines(2 * KIB * KIB, LINE, 3);
}

/* Nine lines in one set of eight ways. */
APART static void conflicts(void)
{
    read_lines(9 * 4 * KIB, 4 * KIB, 100);
}

APART static void by_rows(void)
{
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            rows[row][column] = 1; /* ROWS */
}

APART static void by_columns(void)
{
    for (int column = 0; column < SIDE; column++)
        for (int row = 0; row < SIDE; row++)
            rows[row][column] = 1; /* COLUMNS */
}

APART static void straddles(void)
{
    typedef uint64_t __attribute__((aligned(1), may_alias)) unaligned;
    for (int at = LINE - 4; at < 200 * LINE; at += 2 * LINE)
        *(volatile unaligned *)&memory[at] = 0; /* STRADDLE */
}

APART static void updates(void)
{
#if defined(__x86_64__) || defined(__i386__)
    for (int at = 0; at < 100 * LINE; at += LINE)
        __asm__ volatile("incb %0" : "+m"(memory[at])); /* UPDATE */
#endif
}

APART static void every_fourth(int n_turns)
{
    for (int turn = 0; turn < n_turns; turn++)
        if (turn % 4 == 0) /* PATTERN */
            sink = turn;
}

APART static void coin_tosses(int n_turns)
{
    uint32_t state = 1;
    for (int turn = 0; turn < n_turns; turn++) {
        state = state * 1664525 + 1013904223;
        if (state >> 31) /* COIN */
            sink = turn;
    }
}

APART static void left(void)
{
    sink = 1;
}

APART static void right(void)
{
    sink = 2;
}

/* The target changes at every tenth call. */
APART static void indirectly(int n_turns)
{
    static void (*volatile targets[])(void) = { left, right };
    for (int turn = 0; turn < n_turns; turn++)
        targets[turn / 10 % 2](); /* INDIRECT */
}

APART static void dispatches(int n_turns)
{
    static void *volatile labels[] = { &&seldom, &&often, &&often };
    for (int turn = 0; turn < n_turns; turn++) {
        goto *labels[turn % 3];
    seldom:
        sink = 3;
    often:
        sink = 4;
    }
}

struct record {
    volatile long hot;
    char gap[LINE - sizeof(long)];
    volatile long cold;
    volatile long beside_cold;
    char rest[LINE - 2 * sizeof(long)];
};

APART static void walks_records(int n_records)
{
    struct record *records = aligned_alloc(LINE, n_records * sizeof *records);
    flush();
    for (int i = 0; i < n_records; i++)
        for (int again = 0; again < 5; again++)
            records[i].hot = again;
    for (int i = 0; i < n_records; i += 4)
        records[i].beside_cold = records[i].cold;
    free(records);
}

APART static void waits(void)
{
    for (int i = 0; i < 3; i++)
        nanosleep(&(struct timespec){ 0, 50000000 }, NULL);
}

APART static void asks(void)
{
    for (int i = 0; i < 100; i++)
        sink = getppid(); /* STUB */
}

int main(void)
{
    static void (*const cold_starts[])(void) = { fits_first_level, fits_last_level, fits_nowhere,
                                                 conflicts,        by_rows,         by_columns,
                                                 straddles,        updates };
    static volatile int n_turns = 12000;
    for (size_t i = 0; i < sizeof cold_starts / sizeof *cold_starts; i++) {
        flush();
        cold_starts[i]();
    }
    LIVEGRIND_MARK("branches");
    every_fourth(n_turns);
    coin_tosses(n_turns);
    indirectly(n_turns);
    dispatches(n_turns);
    LIVEGRIND_MARK("rest");
    walks_records(n_turns);
    LIVEGRIND_EVENT_BEGIN("kernel");
    waits();
    asks();
    LIVEGRIND_EVENT_END("kernel");
    return 0;
}
