/* Two functions are events, with no change to the source: their work is kept apart.
 * Right answer: on_key happens 3 times and calls work 6 times, on_timer happens once
 * and calls work 10 times, and main calls work 4 times outside any event. */
#include "program.h"

volatile unsigned sink;

NI void work(void)
{
    for (int i = 0; i < 50; i++)
        sink++;
}
NI void repeat(int n)
{
    while (n--)
        work();
    sink++;
}
NI void on_key(void)
{
    repeat(2);
    sink++;
}
NI void on_timer(void)
{
    repeat(10);
    sink++;
}

int main(void)
{
    repeat(1);
    on_key();
    repeat(2);
    on_timer();
    on_key();
    repeat(1);
    on_key();
    return 0;
}
