/* Compiled twice into one program, which then has two functions of one name. */
#include "program.h"

#ifndef N_CALLS
#define N_CALLS 1
#endif

static volatile int sink;

static NI void helper(void)
{
    sink += N_CALLS;
}

int other(void);

#ifdef ENTRY
int ENTRY(void)
{
#else
int main(void)
{
    other();
#endif
    for (int i = 0; i < N_CALLS; i++)
        helper();
    return 0;
}
