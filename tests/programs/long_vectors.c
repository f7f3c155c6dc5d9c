/* Runs of instructions with many accesses each, whose probes would not fit in one translation. */
#include "program.h"
#include <stdlib.h>

#define REPEATED(instructions)                                                         \
    __asm__ volatile("vpxor %%ymm1, %%ymm1, %%ymm1; .rept 100;" instructions "; .endr" \
                     :                                                                 \
                     : "r"(calloc(1, 512))                                             \
                     : "xmm0", "xmm1", "xmm2", "memory")
#define ALL_LANES "vpcmpeqd %%ymm2, %%ymm2, %%ymm2;"

NI void gathers(void)
{
    REPEATED(ALL_LANES "vpgatherdd %%ymm2, (%0,%%ymm1,4), %%ymm0; vpaddd %%ymm0, %%ymm1, %%ymm1");
}

NI void masked_stores(void)
{
    REPEATED(ALL_LANES "vpmaskmovd %%ymm1, %%ymm2, (%0)");
}

NI void saves(void)
{
    REPEATED("fxsave (%0)");
}

int main(void)
{
    gathers();
    masked_stores();
    saves();
    return 0;
}
