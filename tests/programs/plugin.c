/* A library for plugins.c. Its function is named by -DWORK. */
#include "program.h"

#ifndef WORK
#define WORK work
#endif

static volatile int sink;

NI void WORK(void (*callback)(void))
{
    callback();
    sink++;
}

void (*const entry)(void (*)(void)) = WORK;
