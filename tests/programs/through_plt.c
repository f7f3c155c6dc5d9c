/* Calls and a tail call through the PLT, directly and by pointer. */
#include "program.h"

#include <unistd.h>

volatile int sink;
pid_t (*volatile pointer)(void);

NI void direct(void)
{
    sink = getppid();
    sink++;
}

NI uid_t tail(void)
{
    return getuid();
}

NI void by_pointer(void)
{
    pointer = getpgrp;
    sink = pointer();
    sink++;
}

int main(void)
{
    for (int i = 0; i < 5; i++) {
        direct();
        sink = (int)tail();
        by_pointer();
    }
    return 0;
}
