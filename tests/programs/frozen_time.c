/* Preloaded, it makes a program that seeds itself from the time do the same work in every run. */
#include <time.h>

time_t time(time_t *result)
{
    if (result)
        *result = 1;
    return 1;
}

clock_t clock(void)
{
    return 1;
}
