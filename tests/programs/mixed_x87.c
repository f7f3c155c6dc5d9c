/* Short stretches of integer code, calls and returns between x87 instructions. */
#include "program.h"

NI static long double grow(long double value)
{
    return value * 1.0000001L + 1;
}

NI static int step(int number)
{
    return number & 4;
}

int main(void)
{
    long double sum = 0;
    for (int i = 0; i < 9000; i++) {
        if (i % 3 == 0)
            sum = grow(sum) / 2;
        else if (step(i))
            sum += i;
    }
    return sum < 1;
}
