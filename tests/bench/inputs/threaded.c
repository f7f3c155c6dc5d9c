/* Kernels for four threads. The first argument picks one; a second pads what they share falsely. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define LINE __attribute__((aligned(64)))

enum {
    THREADS = 4,
    GRID = 1 << 19,
    SIDE = 400,
    BUCKETS = 1 << 12,
};

static int is_padded;
static pthread_barrier_t barrier;

LINE volatile long counters[THREADS * 8], rare_counters[THREADS * 8], setting[16];
LINE long atomics[THREADS * 8];

static unsigned mix(unsigned value, int turns)
{
    while (turns--)
        value = (value ^ value >> 15) * 0x2c1b3c6dU + 1;
    return value;
}

/* These four do equal work between accesses, so that their costs can be ranked. */
static void count_atomically(long self)
{
    for (int i = 0; i < 20000000; i++)
        __atomic_fetch_add(&atomics[is_padded ? self * 8 : self], 1, __ATOMIC_RELAXED);
}

static void count(long self)
{
    for (int i = 0; i < 20000000; i++)
        counters[is_padded ? self * 8 : self] += mix((unsigned)i, 2);
}

static void count_rarely(long self)
{
    for (int i = 0; i < 200000; i++)
        rare_counters[is_padded ? self * 8 : self] += mix((unsigned)i, 200);
}

static void read_beside_writer(long self)
{
    for (int i = 0; i < 20000000; i++) {
        unsigned value = mix((unsigned)(self ? setting[is_padded ? 8 : 1] : 0) + (unsigned)i, 2);
        if (!self && i % 10 == 0)
            setting[0] = value;
    }
}

static double (*grids)[GRID];

static void stencil(long self)
{
    for (int step = 0; step < 100; step++) {
        const double *from = grids[step % 2];
        double *to = grids[1 - step % 2];
        for (long i = self * GRID / THREADS + !self; i < (self + 1) * (GRID - 1) / THREADS; i++)
            to[i] = (from[i - 1] + from[i] + from[i + 1]) / 3;
        pthread_barrier_wait(&barrier);
    }
}

static double (*left)[SIDE], (*right)[SIDE], (*product)[SIDE];

static void multiply(long self)
{
    for (long i = self * SIDE / THREADS; i < (self + 1) * SIDE / THREADS; i++)
        for (int k = 0; k < SIDE; k++)
            for (int j = 0; j < SIDE; j++)
                product[i][j] += left[i][k] * right[k][j];
}

struct entry {
    struct entry *next;
    unsigned key;
};

static struct {
    pthread_mutex_t lock;
    struct entry *first;
} buckets[BUCKETS];

static void use_table(long self, int n_requests, int turns_between)
{
    for (unsigned key = (unsigned)self; n_requests--;) {
        key = mix(key, turns_between);
        pthread_mutex_lock(&buckets[key % BUCKETS].lock);
        struct entry **link = &buckets[key % BUCKETS].first;
        while (*link && (*link)->key != key % (8 * BUCKETS))
            link = &(*link)->next;
        struct entry *found = *link;
        *link = found ? found->next : calloc(1, sizeof *found);
        if (!found)
            (*link)->key = key % (8 * BUCKETS);
        pthread_mutex_unlock(&buckets[key % BUCKETS].lock);
        free(found);
    }
}

/* About 10,000 and 1,000 instructions for each acquisition. */
static void table(long self)
{
    use_table(self, 40000, 1250);
}

static void busy_table(long self)
{
    use_table(self, 400000, 100);
}

static void (*kernel)(long self);

static void *start(void *self)
{
    kernel((long)self);
    return NULL;
}

int main(int n_words, char **words)
{
#define KERNEL(name) \
    {                \
#name, name  \
    }
    static const struct {
        const char *name;
        void (*run)(long self);
    } kernels[] = { KERNEL(count_atomically),
                    KERNEL(count),
                    KERNEL(count_rarely),
                    KERNEL(read_beside_writer),
                    KERNEL(stencil),
                    KERNEL(multiply),
                    KERNEL(table),
                    KERNEL(busy_table) };
    for (size_t i = 0; n_words > 1 && i < sizeof kernels / sizeof *kernels; i++)
        if (strcmp(words[1], kernels[i].name) == 0)
            kernel = kernels[i].run;
    if (!kernel)
        return 2;
    is_padded = n_words > 2;
    grids = calloc(2, sizeof *grids);
    left = calloc(SIDE, sizeof *left);
    right = calloc(SIDE, sizeof *right);
    product = calloc(SIDE, sizeof *product);
    pthread_barrier_init(&barrier, NULL, THREADS);
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, start, (void *)i);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
