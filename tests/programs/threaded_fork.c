/* A fork while other threads run, from a thread that is not the first. Exit status 0 only if the
 * child got to its end. */
#include "program.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void *volatile kept;
static int child_status = -1;

NI void *idle(void *unused)
{
    pause();
    return unused;
}

NI void *forker(void *unused)
{
    kept = malloc(10);
    if (fork() == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, idle, NULL);
        free(kept);
        exit(0);
    }
    wait(&child_status);
    return unused;
}

int main(void)
{
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, idle, NULL);
    pthread_create(&threads[1], NULL, forker, NULL);
    pthread_join(threads[1], NULL);
    return child_status != 0;
}
