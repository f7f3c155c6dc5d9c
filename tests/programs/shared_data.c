/* Ways in which threads share lines of the cache, or only hand them over. The argument picks one.
 */
#include "livegrind.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define LINE __attribute__((aligned(64)))

enum {
    TURNS = 70000,
    LENGTH = 8192,
};

struct counter {
    volatile long n;
};

struct LINE {
    volatile long hits;
    volatile int limit;
} stats;
LINE volatile long slots[8], halves[2][8], cyclic[LENGTH];
LINE volatile char flags[64];
LINE pthread_barrier_t barrier;
LINE sem_t done;

static void run(int n_threads, void *(*work)(void *), void *const *arguments)
{
    pthread_t threads[8];
    for (long i = 0; i < n_threads; i++)
        pthread_create(&threads[i], NULL, work, arguments ? arguments[i] : (void *)i);
    for (int i = 0; i < n_threads; i++)
        pthread_join(threads[i], NULL);
}

__attribute__((noinline)) static void *count(void *counter)
{
    for (int i = 0; i < TURNS; i++)
        ++*(volatile long *)counter; // count
    return NULL;
}

static void *count_and_free(void *counter)
{
    count(counter);
    free(counter);
    return NULL;
}

static void blocks(void)
{
    struct counter *first = NULL, *second = NULL;
    while (!first || (size_t)first / 64 != (size_t)second / 64) {
        first = second;
        second = malloc(sizeof *second); // neighbours
    }
    run(2, count_and_free, (void *[]){ first, second });
}

__attribute__((noinline)) static void stack(void)
{
    _Alignas(16) volatile long sums[2] = { 0 };
    pthread_t thread;
    pthread_create(&thread, NULL, count, (void *)&sums[1]);
    for (int i = 0; i < TURNS; i++)
        sums[0]++; // own stack
    pthread_join(thread, NULL);
}

static void *use_field(void *self)
{
    for (int i = 0; i < TURNS; i++)
        if (self)
            stats.hits = i;   // write field
        else if (stats.limit) // read field
            break;
    return NULL;
}

static void fields(void)
{
    run(2, use_field, NULL);
}

static void *set_flag(void *self)
{
    for (int i = 0; i < TURNS; i++)
        flags[(long)self] = 1;
    return NULL;
}

static void bytes(void)
{
    run(2, set_flag, NULL);
}

/* One look at the others' counters does not make their sharing true. */
static void *count_or_look(void *self)
{
    return (long)self == 3 ? (void *)(slots[0] + slots[1] + slots[2])
                           : count((void *)&slots[(long)self]);
}

static void watched(void)
{
    run(4, count_or_look, NULL);
}

static void *take_every_other(void *self)
{
    for (long i = (long)self; i < LENGTH; i += 2)
        cyclic[i] = i;
    return NULL;
}

static void alternate(void)
{
    run(2, take_every_other, NULL);
}

static void *swap_at_barriers(void *self)
{
    for (long round = 0; round < 50; round++) {
        for (int i = 0; i < 500; i++)
            halves[((long)self + round) % 2][0]++;
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

static void barriers(void)
{
    pthread_barrier_init(&barrier, NULL, 2);
    run(2, swap_at_barriers, NULL);
}

/* In each round one thread is busy and the other is not. */
static void *take_turns(void *self)
{
    for (long round = 0; round < 100; round++) {
        for (int i = round % 2 == (long)self ? 1000 : 1; i > 0; i--)
            slots[(long)self] = i;
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

static void lopsided(void)
{
    pthread_barrier_init(&barrier, NULL, 2);
    run(2, take_turns, NULL);
}

static void joins(void)
{
    for (int i = 0; i < 8; i++) {
        count((void *)&slots[0]);
        run(1, count, (void *[]){ (void *)&slots[i] });
    }
}

static void *use_own(void *block)
{
    LINE long local = 0;
    count(&local);
    count_and_free(block);
    void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    count(page);
    munmap(page, 4096);
    count_and_free(calloc(1, 24));
    sem_post(&done);
    return NULL;
}

/* Nothing that is known to order them lies between these threads. */
static void reuse(void)
{
    sem_init(&done, 0, 0);
    for (int i = 0; i < 4; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, use_own, calloc(1, 2000));
        pthread_detach(thread);
        sem_wait(&done);
        usleep(20000);
    }
}

static void *serve(void *unused)
{
    __atomic_fetch_add(&slots[0], 1, __ATOMIC_RELAXED);
    return unused;
}

static void crowd(void)
{
    for (int i = 0; i < 400; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, serve, NULL);
        pthread_detach(thread);
        while (slots[0] <= i)
            usleep(100);
    }
}

static int pipe_ends[2];

static void *send_or_receive(void *self)
{
    for (int i = 0; i < 1000; i++) {
        volatile char *message = self ? malloc(256) : NULL;
        if (!self && read(pipe_ends[0], &message, sizeof message) < 0)
            abort();
        for (int at = 0; at < 256; at++)
            if (self)
                message[at] = 1;
            else if (!message[at])
                abort();
        if (!self)
            free((void *)message);
        else if (write(pipe_ends[1], &message, sizeof message) < 0)
            abort();
    }
    return NULL;
}

static void messages(void)
{
    if (pipe(pipe_ends) == 0)
        run(2, send_or_receive, NULL);
}

static void phases(void)
{
    fields();
    LIVEGRIND_MARK("middle");
    bytes();
}

static void child(void)
{
    fields();
    if (fork() == 0)
        bytes();
    wait(NULL);
}

static void *touch_much(void *unused)
{
    volatile char *memory = malloc(16 << 20);
    for (int i = 0; i < 16 << 20; i += 64)
        memory[i] = 1;
    return unused;
}

static void large(void)
{
    fields();
    run(2, touch_much, NULL);
}

int main(int n_words, char **words)
{
#define WAY(name)   \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = { WAY(blocks),    WAY(stack),    WAY(fields),   WAY(bytes), WAY(watched),
                 WAY(alternate), WAY(barriers), WAY(lopsided), WAY(joins), WAY(reuse),
                 WAY(messages),  WAY(phases),   WAY(child),    WAY(large), WAY(crowd) };
    for (int word = 1; word < n_words; word++)
        for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
            if (strcmp(words[word], ways[i].name) == 0)
                ways[i].run();
    return 0;
}
