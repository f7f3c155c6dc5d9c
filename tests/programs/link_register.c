/* Plain control flow that misleads a profiler with x86 habits. The answer is the
 * same on amd64, x86, arm64, arm (Thumb and ARM), ppc32 and ppc64le, at -O0 and -O2.
 * A loop is no call, longjmp leaves no frames behind, and fprintf never calls the program. */
#include "program.h"
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <unistd.h>

volatile int sink;
static jmp_buf escape;

NI int leaf(int x)
{
    return x + sink;
}
NI int fib(int n)
{
    if (n < 2)
        return n;
    int a = fib(n - 1);
    sink = a;
    int b = fib(n - 2);
    sink = b;
    return a + b;
}
NI int second_hop(int x)
{
    return leaf(x + 1);
}
NI int first_hop(int x)
{
    return second_hop(x + 1);
}
NI int loop(int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        if (i & 1) {
            sink = i;
            sum += sink * 3;
        } else {
            sum ^= sink;
            sink = sum;
            sink = 7;
        }
    return sum;
}
NI int early_return(int x)
{
    if (x)
        return 1;
    sink = x;
    sink = x + 1;
    return sink;
}
NI void dive(int n)
{
    if (n == 0)
        longjmp(escape, 1);
    if (n > 0)
        dive(n - 1);
    sink++;
}
NI void landed(void)
{
    sink++;
}
NI void jump(void)
{
    if (!setjmp(escape))
        dive(3);
    landed();
    sink++;
}
NI void library(void)
{
    for (int i = 0; i < 5; i++)
        sink += getppid();
}
NI void *worker(void *out)
{
    for (int i = 0; i < 50; i++)
        fprintf(out, "%d\n", leaf(i));
    return 0;
}

int main(void)
{
    FILE *out = fopen("/dev/null", "w");
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], 0, worker, out);
    sink = fib(10);
    for (int i = 0; i < 7; i++)
        sink = first_hop(i);
    sink = loop(100);
    for (int i = 0; i < 6; i++)
        sink = early_return(i & 1);
    jump();
    jump();
    library();
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], 0);
    return fclose(out);
}
