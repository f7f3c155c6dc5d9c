/* Threads that resize and free blocks at once, and are switched inside the allocator. */
#include "program.h"

#include <pthread.h>
#include <stdlib.h>

NI void *churn(void *unused)
{
    for (int i = 0; i < 20000; i++) {
        void *volatile block = malloc(100);
        block = realloc(block, 5000);
        free(block);
    }
    return unused;
}

int main(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, churn, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
