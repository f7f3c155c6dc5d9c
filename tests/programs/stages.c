/* Two stages between marks, with events that overlap, a leak, and names that need escaping.
 * `load` calls work 10 times and keeps 4,000 bytes; `solve` calls it 30 times, through `relax`,
 * holds 50,000 bytes for a moment, and loses 64. */
#include "program.h"

#include <livegrind.h>
#include <stdlib.h>

volatile int sink;
int *volatile table;
void *volatile scratch;

NI void work(void)
{
    for (int i = 0; i < 1000; i++)
        sink += table[2]; /* @hot </script><img src=x onerror="document.title='broken'"> */
}

NI void load(void)
{
    table = calloc(1000, sizeof *table); /* @table */
    for (int i = 0; i < 10; i++)
        work();
}

NI void relax(void)
{
    for (int i = 0; i < 10; i++)
        work(); /* @relax */
}

NI void solve(void)
{
    scratch = malloc(50000);
    for (int i = 0; i < 3; i++)
        relax();
    free(scratch);
    scratch = malloc(64); /* @lost */
    scratch = NULL;
}

int main(void)
{
    LIVEGRIND_MARK("ready");
    LIVEGRIND_EVENT_BEGIN("input");
    load();
    LIVEGRIND_EVENT_BEGIN("</script><b>output");
    LIVEGRIND_EVENT_END("input");
    LIVEGRIND_MARK("loaded");
    solve();
    LIVEGRIND_EVENT_END("</script><b>output");
    LIVEGRIND_MARK("solved");
    return 0;
}
