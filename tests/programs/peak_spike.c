/* The true peak is a short spike less than 1% above an earlier high point.
 * Right answer: peak exactly 1009000 B in 2 blocks: base 1000000 B, spike 9000 B,
 *   decoy 0 B, churn 0 B.  (The earlier high point is 1001000 B.) */
#include "program.h"
#include <stdlib.h>

void *volatile big, *volatile tmp;
NI void base(void)
{
    big = malloc(1000000);
}
NI void decoy(void)
{
    tmp = malloc(1000);
    free(tmp);
}
NI void spike(void)
{
    tmp = malloc(9000);
    free(tmp);
}
NI void churn(void)
{
    for (int i = 0; i < 2000; i++) {
        tmp = malloc(16);
        free(tmp);
    }
}
int main(void)
{
    base();
    decoy();
    churn();
    spike();
    churn();
    free(big);
    return 0;
}
