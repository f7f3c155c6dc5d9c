/* One routine called from two lines, with different work, and from itself.
 * Right answer: the first line makes 3 calls, the second 5, and the costs of the
 * sites that call spin add up to spin's inclusive cost, to the instruction. */
#include "program.h"

volatile unsigned sink;

NI void spin(int rounds, int depth)
{
    for (int i = 0; i < rounds; i++)
        sink++;
    if (depth)
        spin(rounds, depth - 1); /* @again */
    sink++;
}

volatile int three = 3, five = 5;

NI void driver(void)
{
    sink++;
    for (int i = 0; i < three; i++) {
        spin(100, 4); /* @short */
    }
    for (int i = 0; i < five; i++) {
        spin(7000, 0); /* @long */
    }
    sink++;
}

int main(void)
{
    driver();
    return 0;
}
