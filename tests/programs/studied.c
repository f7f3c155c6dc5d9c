/* A function to study among others, which are called before, between and after its calls. */
#include "program.h"

enum {
    N = 100
};

double cells[N], result;

NI static void helper(int i)
{
    cells[i] += cells[i - 1];
}

NI static void studied(void)
{
    double sum = 0;
    for (int i = 0; i < N; i++) /* @sum */
        sum += cells[i];
    for (int i = 1; i < N; i++) /* @chain */
        helper(i);              /* @helper */
    result = sum;
}

NI static void other(long n)
{
    for (volatile long i = 0; i < n; i++)
        cells[i % N] = 1;
}

int main(void)
{
    /* The analysis falls asleep during the last, and stays awake during the others. */
    static const long lengths[] = { 10, 10, 1000000 };
    for (int round = 0; round < 3; round++) {
        other(lengths[round]);
        studied();
    }
    other(10);
    return 0;
}
