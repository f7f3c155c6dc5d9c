/* Boehm's collector finds pointers in registers and stacks, and stops other threads by a signal. A
 * list that it missed would be overwritten, and its sum wrong. With a word, it also finds the pages
 * that were written by their faults. */
#define GC_THREADS
#include <gc.h>
#include <pthread.h>
#include <stdio.h>

struct link {
    struct link *next;
    long value;
};

static void *work(void *result)
{
    long total = 0;
    for (long round = 0; round < 30; round++) {
        struct link *list = NULL;
        for (long i = 0; i < 10000; i++) {
            struct link *link = GC_MALLOC(sizeof *link);
            *link = (struct link){ list, i * round };
            list = link;
        }
        /* No calls here, so the rest of the list is known only to a register. */
        for (; list; list = list->next)
            for (long i = 0; i < 10; i++)
                total = (total * 31 + list->value) % 1000003;
    }
    *(long *)result = total;
    return NULL;
}

int main(int n_words, char **words)
{
    (void)words;
    GC_INIT();
    if (n_words > 1)
        GC_enable_incremental();
    long totals[3];
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, work, &totals[i]);
    work(&totals[2]);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    printf("%ld %ld %ld, %s\n", totals[0], totals[1], totals[2],
           GC_get_gc_no() > 5 ? "collected" : "too few collections");
}
