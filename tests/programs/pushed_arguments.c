/* Each call's last arguments are pushed into the slots that the one before has just given up. */
#include "program.h"

NI long last_two(long a, long b, long c, long d, long e, long f, long g, long h)
{
    return (a | b | c | d | e | f) + g + h;
}

NI void twice(void)
{
    last_two(0, 0, 0, 0, 0, 0, 1, 2); /* @first */
    last_two(0, 0, 0, 0, 0, 0, 3, 4); /* @second */
}

int main(void)
{
    twice();
    return 0;
}
