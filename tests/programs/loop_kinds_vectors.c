/* As loop_kinds.c, with bounds that let compilers use vectors and unroll. */
#include "program.h"

enum {
    N = 200
};

double a[N], b[N], out[N], result;
int x[N], y[N];

NI static void work(void)
{
    int sum = 0, low = 1000, bits = 0, count = 0;
    unsigned high = 0;
    long wide = 0;
    double dot = 0;
    for (int i = 0; i < N; i++) /* is parallel */
        out[i] = a[i] * b[i];
    for (int i = 0; i < N; i++) /* is parallel */
        y[i] = i * 3 + x[i];
    for (int i = 0; i < N; i++) /* is reduction */
        sum += x[i];
    for (int i = 0; i < N; i++) /* is reduction */
        wide += x[i];
    for (int i = 0; i < N; i++) /* is reduction */
        low = x[i] < low ? x[i] : low;
    for (int i = 0; i < N; i++) /* is reduction */
        high = (unsigned)x[i] > high ? (unsigned)x[i] : high;
    for (int i = 0; i < N; i++) /* is reduction */
        bits ^= x[i];
    for (int i = 0; i < N; i++) /* is reduction */
        dot += a[i] * b[i];
    for (int i = 0; i < N; i++) /* is reduction */
        count += x[i] > 3;
    result = sum + low + bits + count + (double)high + (double)wide + dot;
}

int main(int n_words, char **words)
{
    for (int i = 0; i < N; i++)
        a[i] = b[i] = x[i] = i * 37 % 101 * n_words;
    work();
    return !words;
}
