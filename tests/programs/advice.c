/* Loops and calls that something holds back, and variables that share a name. */
#include <stdlib.h>

#define N 100
#define EMIT(byte) (s->bytes[s->used] = (char)(byte), s->used += s->bytes[s->used] & 1)

struct stream {
    int used;
    struct {
        long pad, pos;
    } state;
    char bytes[N + 1];
};

long cells[N + 8], out[N], sum;
int mode;

void advance(struct stream *s, long by)
{
    s->state.pos = s->state.pos * 3 % 101 + by; // ADVANCE
}

void emit(struct stream *s, long byte)
{
    EMIT(byte);
}

void encode(struct stream *s)
{
    for (int i = 0; i < N; i++) { // ENCODE
        advance(s, cells[i]);     // CALL_ADVANCE
        emit(s, i);
    }
}

void shift(void)
{
    for (int i = 0; i < N; i++)          // SHIFT
        cells[i + 4] = cells[i] * 3 % 7; // SHIFT_BODY
}

void count_up(void)
{
    for (int i = 0; i < N; i++) // COUNT_UP
        cells[i + 1] = cells[i] + 1;
}

void draw(void)
{
    for (int i = 0; i < N; i++) // DRAW
        out[i] = rand();
}

long next(void)
{
    static long count = 1;
    return count = count * 5 % 97;
}

long other_next(void)
{
    static long count = 1;
    return count = count * 7 % 89;
}

long namesakes(void)
{
    long t = 0;
    for (int i = 0; i < N; i++) { // SHADOWED
        t += cells[i];
        {
            long t = cells[i] + 1;
            out[i] = t * t;
        }
    }
    for (int i = 0; i < N; i++) // TWO_COUNTS
        out[i] = next() + other_next();
    return t;
}

void add_to_sum(long amount)
{
    sum += amount;
}

void indirect(long *total)
{
    for (int i = 0; i < N; i++) // IN_CALLEE
        add_to_sum(cells[i]);
    for (int i = 0; i < N; i++) // BY_POINTER
        *total += cells[i];
    int i = 0;
    while (i < N) { // WHILE
        out[i] = i;
        i++;
    }
}

void fill(long *some)
{
    for (int i = 0; i < N; i++)
        some[i] = i;
}

void branches(int which)
{
    if (which)
        fill(out); // THEN
    else
        fill(cells); // ELSE
    draw();          // AFTER
}

void by_input(int gap)
{
    long t = 3;
    for (int i = 0; i < N; i++) // GAP
        cells[i + gap] = cells[i] + 1;
    for (int i = 0; i < N; i++) { // SOMETIMES_SET
        if (gap)
            t = cells[i];
        out[i] = t;
    }
}

int main(int argc, char **argv)
{
    struct stream *s = calloc(1, sizeof *s);
    long total = 0;
    shift();   // FIRST
    encode(s); // SECOND
    count_up();
    namesakes();
    indirect(&total);
    branches(0);
    branches(1);
    by_input(argc - 1);
    for (int i = 0; i < 3; i++) // UNEVEN
        if (i == 1)
            fill(out);
    free(s);
    return 0;
}
