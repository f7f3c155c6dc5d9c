/* Blocks that only one kind of root keeps, and blocks that only freed memory points at. */
#include "program.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static __thread void *volatile local;
static pthread_barrier_t ready;

NI void wipe_stack(void)
{
    volatile char junk[8192];
    for (int i = 0; i < 8192; i++)
        junk[i] = 0;
}

NI void *in_thread(void *unused)
{
    void *volatile on_stack = malloc(10);
    pthread_barrier_wait(&ready);
    pause();
    return on_stack ? unused : NULL;
}

NI void in_thread_local(void)
{
    local = malloc(200);
}

NI void in_mapping(void)
{
    void *volatile *page =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *page = malloc(3000);
}

NI void in_freed_block(void)
{
    void *volatile *holder = malloc(400);
    holder[20] = malloc(40);
    free((void *)holder);
}

NI void in_cycle(void)
{
    void *volatile *first = malloc(56);
    void *volatile *second = malloc(56);
    *first = (void *)second;
    *second = (void *)first;
}

int main(void)
{
    pthread_t thread;
    pthread_barrier_init(&ready, NULL, 2);
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_barrier_wait(&ready);
    in_thread_local();
    in_mapping();
    in_freed_block();
    in_cycle();
    wipe_stack();
    return 0;
}
