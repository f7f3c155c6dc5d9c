/* A server that never forgets a session. Each request also leaves a line in a log of fixed size. */
#include "livegrind.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

struct entry {
    struct entry *next;
    long key;
    char *value;
};
struct table {
    long n_entries;
    struct entry **buckets;
};
struct line {
    struct line *older, *newer;
    char text[48];
};
struct log {
    struct line *oldest, *newest;
    int n_lines;
};
struct batch {
    char *input, *output;
};

struct table *sessions;
struct log recent;
char *config, *config_in_use;
char *last_role;
__thread char *scratch;
static sem_t is_ready;

APART static void remember(long key)
{
    struct entry *entry = malloc(sizeof *entry);
    *entry = (struct entry){ sessions->buckets[key % 64], key };
    entry->value = calloc(1, 200);
    strcpy(entry->value, "role=guest");
    last_role = entry->value + 5;
    sessions->buckets[key % 64] = entry;
}

APART static void write_log(long key)
{
    struct line *line = calloc(1, sizeof *line);
    sprintf(line->text, "request %ld", key);
    line->older = recent.newest;
    *(recent.newest ? &recent.newest->newer : &recent.oldest) = line;
    recent.newest = line;
    if (++recent.n_lines > 100) {
        recent.oldest = recent.oldest->newer;
        free(recent.oldest->older);
        recent.oldest->older = NULL;
    }
}

APART static void serve(long first, long end, const char *mark)
{
    for (long key = first; key < end; key++) {
        remember(key);
        write_log(key);
    }
    struct entry *volatile cursor = sessions->buckets[3]->next;
    LIVEGRIND_MARK(mark);
    (void)cursor;
}

APART static struct batch *new_batch(void)
{
    struct batch *batch = malloc(sizeof *batch);
    batch->input = calloc(1, 3000);
    batch->output = calloc(1, 4000);
    return batch;
}

APART static void *work(void *unused)
{
    scratch = calloc(1, 9000);
    sem_post(&is_ready);
    sem_t never;
    sem_init(&never, 0, 0);
    sem_wait(&never);
    return unused;
}

int main(void)
{
    sem_init(&is_ready, 0, 0);
    pthread_create(&(pthread_t){ 0 }, NULL, work, NULL);
    sem_wait(&is_ready);
    config = config_in_use = calloc(1, 5000);
    sessions = calloc(1, sizeof *sessions);
    sessions->buckets = calloc(64, sizeof(struct entry *));
    struct batch *pending = new_batch();
    serve(0, 200, "warm");
    serve(200, 1200, "busy");
    free(pending->input);
    free(pending->output);
    free(pending);
    return 0;
}
