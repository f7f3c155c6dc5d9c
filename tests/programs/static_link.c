/* A statically linked program: there is no loader to preload a malloc shim.
 * Right answer: main->load 4; 200000 B in 4 blocks under load at the peak;
 *   glibc start-up holds under 8192 B more. */
#include "program.h"
#include <stdlib.h>

void *volatile kept[4];
NI void load(int i)
{
    kept[i] = malloc(50000);
}
int main(void)
{
    for (int i = 0; i < 4; i++)
        load(i);
    for (int i = 0; i < 4; i++)
        free(kept[i]);
    return 0;
}
