/* The two fills are independent, and add needs both. The second fill of left must wait for add,
 * and overwrites what the first wrote. The stack slots that the calls share are no dependence. */
#include "program.h"

static int left[100], right[100], total;

NI void fill(int *cells, int value)
{
    for (int i = 0; i < 100; i++)
        cells[i] = value; /* @store */
}

NI void add(void)
{
    for (int i = 0; i < 50; i++)
        total += left[i] + right[i]; /* @load */
}

NI void plan(void)
{
    fill(left, 1);  /* @left */
    fill(right, 2); /* @right */
    add();          /* @add */
    fill(left, 3);  /* @again */
}

int main(void)
{
    plan();
    return total != 150;
}
