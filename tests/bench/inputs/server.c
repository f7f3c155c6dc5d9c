/* A threaded store of keys and values, with its clients in the same process. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    N_CLIENTS = 8,
    N_BATCHES = 400,
    BATCH_REQUESTS = 50,
    N_BUCKETS = 1024,
};

struct entry {
    struct entry *next;
    char *key;
    char *value;
};

static struct entry *buckets[N_BUCKETS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long n_rounds;

static struct entry *entry_for(const char *key)
{
    size_t hash = 0;
    for (const char *next = key; *next; next++)
        hash = hash * 31 + (size_t)*next;
    struct entry **place = &buckets[hash % N_BUCKETS];
    while (*place && strcmp((*place)->key, key) != 0)
        place = &(*place)->next;
    if (!*place) {
        *place = calloc(1, sizeof **place);
        (*place)->key = strdup(key);
    }
    return *place;
}

static void *serve(void *socket)
{
    FILE *in = fdopen(*(int *)socket, "r");
    FILE *out = fdopen(dup(*(int *)socket), "w");
    char key[32];
    char value[32];
    for (long n = 1; fscanf(in, "%31s %31s", key, value) == 2; n++) {
        pthread_mutex_lock(&lock);
        struct entry *entry = entry_for(key);
        char *old = entry->value;
        entry->value = strdup(value);
        pthread_mutex_unlock(&lock);
        fprintf(out, "%s\n", old ? old : "none");
        free(old);
        if (n % BATCH_REQUESTS == 0)
            fflush(out);
    }
    return NULL;
}

static void *ask(void *socket)
{
    FILE *in = fdopen(*(int *)socket, "r");
    FILE *out = fdopen(dup(*(int *)socket), "w");
    unsigned seed = (unsigned)*(int *)socket;
    char answer[64];
    for (long batch = 0; batch < N_BATCHES * n_rounds; batch++) {
        for (int i = 0; i < BATCH_REQUESTS; i++)
            fprintf(out, "user:%d %ld\n", rand_r(&seed) % 5000, batch);
        fflush(out);
        for (int i = 0; i < BATCH_REQUESTS; i++)
            if (!fgets(answer, sizeof answer, in))
                abort();
    }
    shutdown(*(int *)socket, SHUT_WR);
    return NULL;
}

int main(int n_words, char **words)
{
    n_rounds = strtol(words[n_words - 1], NULL, 10);
    int sockets[N_CLIENTS][2];
    pthread_t threads[2 * N_CLIENTS];
    for (int i = 0; i < N_CLIENTS; i++) {
        if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets[i]) != 0)
            return 1;
        pthread_create(&threads[i], NULL, serve, &sockets[i][0]);
        pthread_create(&threads[N_CLIENTS + i], NULL, ask, &sockets[i][1]);
    }
    for (int i = 0; i < 2 * N_CLIENTS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
