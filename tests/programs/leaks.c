/* One block of each kind at exit. Right answer: lose_list 64 bytes definitely and
 * 128 indirectly lost, keep_inside 300 possibly lost, keep 500 still reachable. */
#include "program.h"
#include <stdlib.h>

struct link {
    struct link *next;
    char payload[56];
};
char *volatile inside, *volatile kept;

NI void lose_list(void)
{
    struct link *volatile head = 0;
    for (int i = 0; i < 3; i++) {
        struct link *volatile fresh = calloc(1, sizeof *fresh);
        fresh->next = head;
        head = fresh;
    }
}
NI void keep_inside(void)
{
    inside = (char *)calloc(1, 300) + 100;
}
NI void keep(void)
{
    kept = calloc(1, 500);
}
NI void wipe_stack(void)
{
    volatile char junk[4096];
    for (int i = 0; i < 4096; i++)
        junk[i] = 0;
}

int main(void)
{
    lose_list();
    keep_inside();
    keep();
    wipe_stack();
    return 0;
}
