/* Threads that end by pthread_exit or are cancelled, from deep down and through cleanups. */
#include "program.h"
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#ifndef CANCELS
#define CANCELS 0
#endif

volatile int sink;
static sem_t is_waiting;

NI void cleanup(void *unused)
{
    sink += unused != NULL;
}

NI void descend(int depth, const void *waits)
{
    if (depth) {
        descend(depth - 1, waits);
    } else if (waits) {
        sem_post(&is_waiting);
        pause();
    } else if (sink >= 0) {
        pthread_exit(NULL);
    }
    sink++;
}

NI void guarded(void *waits)
{
    pthread_cleanup_push(cleanup, NULL);
    descend(3, waits);
    pthread_cleanup_pop(0);
}

NI void *worker(void *waits)
{
    pthread_cleanup_push(cleanup, NULL);
    guarded(waits);
    pthread_cleanup_pop(0);
    return NULL;
}

int main(void)
{
    sem_init(&is_waiting, 0, 0);
    for (int i = 0; i < 6; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, worker, CANCELS ? &thread : NULL);
        if (CANCELS) {
            sem_wait(&is_waiting);
            pthread_cancel(thread);
        }
        pthread_join(thread, NULL);
    }
    return 0;
}
