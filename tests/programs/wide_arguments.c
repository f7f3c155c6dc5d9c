/* With AVX-512, the first call of sin takes a 512-bit argument through the dynamic linker. */
#include <math.h>
#include <stdio.h>

enum {
    COUNT = 16
};

double angles[COUNT], sines[COUNT];

int main(int argc, char **argv)
{
    (void)argv;
    for (int i = 0; i < COUNT; i++)
        angles[i] = i + argc;
    for (int i = 0; i < COUNT; i++)
        sines[i] = sin(angles[i]);
    for (int i = 0; i < COUNT; i++)
        printf("%.6f\n", sines[i]);
    return 0;
}
