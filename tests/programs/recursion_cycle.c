/* Direct and mutual recursion.
 * Right answer: main->tree 1, tree->tree 2046, tree->leaf 1024,
 *   main->ping 1, ping->pong 50, pong->ping 50, pong->leaf 50.
 * No ping->ping, pong->pong or main->leaf edge.  Each function is ONE node,
 * and no function's inclusive cost is larger than that of main. */
#include "program.h"

volatile unsigned sink;
NI void leaf(void)
{
    for (int i = 0; i < 200; i++)
        sink++;
}
NI void tree(int d)
{
    if (!d) {
        leaf();
        return;
    }
    tree(d - 1);
    tree(d - 1);
    sink++;
}
NI void pong(int n);
NI void ping(int n)
{
    if (n)
        pong(n);
    sink++;
}
NI void pong(int n)
{
    leaf();
    ping(n - 1);
    sink++;
}
int main(void)
{
    tree(10);
    ping(50);
    return 0;
}
