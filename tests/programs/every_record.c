/* A little for each analysis, with the names that tests/unit/every_report.h asks for. */
#include "livegrind.h"

#include <pthread.h>
#include <stdlib.h>

struct node {
    char flag;
    struct node *next;
    short weight;
};

struct node *list;
long counts[2];
pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;

static long f(int n)
{
    long sum = 0;
    for (int i = 0; i < n; i++)
        sum += (long)i * i;
    for (int i = 0; i < n; i++) {
        struct node *node = calloc(1, sizeof *node);
        pthread_mutex_lock(&guard);
        node->next = list;
        list = node;
        pthread_mutex_unlock(&guard);
    }
    return sum;
}

int main(void)
{
    f(3);
    LIVEGRIND_MARK("a");
#pragma omp parallel for num_threads(2)
    for (int t = 0; t < 2; t++)
        for (int i = 0; i < 20; i++)
            counts[t] += f(2 + t);
    return 0;
}
