/* A library for plugins.c. Its function is named by -DWORK. */
#include "program.h"

static volatile int sink;

NI void WORK(void (*callback)(void))
{
    callback();
    sink++;
}

void (*const entry)(void (*)(void)) = WORK;
