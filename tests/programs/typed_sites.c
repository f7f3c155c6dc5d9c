/* Each line that allocates says what its blocks are; `null` stands for unknown. */
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define KEPT __attribute__((noinline))
#define USE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

struct link {
    struct link *next, *previous;
};
struct job {
    struct link link;
    long id, cost, state, owner;
};
struct point {
    double x, y, z;
};
struct table {
    long n;
    struct point **buckets;
    char *name;
    struct {
        int *counts;
    } inner;
};
struct packet {
    int length;
    short kind;
    char bytes[];
};
struct row {
    int n;
    double cells[1];
};
struct object {
    int kind, references;
    void *content;
};
struct header {
    size_t size;
    long magic;
};
typedef struct {
    float re, im;
} complex_t;
struct small {
    long a, b, c;
};

struct point *origin;
struct job *jobs[40];
struct link queue;
void *volatile opaque;
volatile int seven = 7;

KEPT void *checked(size_t size)
{
    void *block = malloc(size);
    if (!block)
        abort();
    return block;
}

KEPT void *cleared(size_t size)
{
    return memset(checked(size), 0, size);
}

KEPT void *with_header(size_t size)
{
    struct header *header = malloc(sizeof *header + size);
    header->size = size;
    return header + 1;
}

KEPT struct point *returned(void)
{
    return malloc(sizeof(struct point)); // is point
}

KEPT void fill(struct table *table, int n)
{
    table->buckets = calloc(n, sizeof(struct point *)); // is point *
    table->name = strdup("name");                       // is char
    table->inner.counts = checked(n * sizeof(int));     // is int
    for (int i = 0; i < n; i++)
        table->buckets[i] = malloc(sizeof(struct point)); // is point
}

KEPT void give(complex_t **out)
{
    *out = malloc(9 * sizeof **out); // is complex_t
}

KEPT void enqueue(struct link *link)
{
    link->next = queue.next;
    queue.next = link;
}

KEPT void embedded(void)
{
    struct job *job = malloc(sizeof *job); // is job
    job->id = seven;
    enqueue(&job->link);
    USE(job);
}

KEPT void varying(int n)
{
    struct packet *packet = malloc(sizeof *packet + n); // is packet
    USE(packet);
    struct row *row = malloc(offsetof(struct row, cells) + n * sizeof(double)); // is row
    USE(row);
    struct object *object = malloc(sizeof *object + n); // is object
    USE(object);
}

KEPT void unknown(void)
{
    opaque = malloc(48);            // is null
    struct small *odd = malloc(40); // is null
    USE(odd);
    struct small *cut = malloc(8); // is null
    USE(cut);
    queue.previous = malloc(sizeof(struct job));          // is null
    enqueue(malloc(sizeof(struct job)));                  // is null
    opaque = strcpy(malloc(sizeof(struct job)), "first"); // is null
    opaque = with_header(16);                             // is null
}

static struct {
    char *next, *end;
} arena;

static inline __attribute__((always_inline)) void *cut(size_t size)
{
    if (arena.next + size > arena.end) {
        arena.next = malloc(4800);
        arena.end = arena.next + 4800;
    }
    arena.next += size;
    return arena.next - size;
}

KEPT void *cut_apart(size_t size)
{
    return cut(size);
}

/* A chunk is no array of what happens to be cut from it first. */
KEPT void chunks(void)
{
    struct point *first = cut_apart(sizeof *first); // is char
    USE(first);
    arena.end = arena.next;
    USE(&arena);
    struct point *second = cut(sizeof *second); // is char
    USE(second);
}

KEPT void two_on_a_line(void)
{
    origin = malloc(sizeof *origin), jobs[0] = malloc(sizeof **jobs); // is null
    USE(origin);
    USE(jobs);
}

int main(void)
{
    origin = malloc(sizeof *origin); // is point
    for (int i = 0; i < 40; i++)
        jobs[i] = malloc(sizeof(struct job)); // is job
    USE(&origin);
    USE(jobs);
    struct table *table = cleared(sizeof *table); // is table
    fill(table, seven);
    USE(returned());
    complex_t *numbers;
    give(&numbers);
    for (int n = 2; n < seven; n++) {
        numbers = realloc(numbers, n * 100 * sizeof *numbers); // is complex_t
        USE(numbers);
        varying(n * 3);
    }
    struct point *behind = with_header(sizeof *behind); // is point
    USE(behind);
    double *aligned;
    if (posix_memalign((void **)&aligned, 64, 800)) // is double
        return 1;
    USE(aligned);
    embedded();
    unknown();
    chunks();
    two_on_a_line();
    return 0;
}
