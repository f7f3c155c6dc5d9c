/* Compiled twice, with and without -DSECOND: each unit has a `struct node` of its own. */
#include <stdlib.h>

#ifdef SECOND
#line 100 "second.c"
struct node {
    char tag;
    double weight;
    char mark;
    long key;
};
#define MAKE make_second
#else
struct node {
    struct node *next;
    long value;
};
#define MAKE make_first
#endif

__attribute__((noinline)) void *MAKE(void)
{
    struct node *node = calloc(1, sizeof *node);
    __asm__ volatile("" : : "r"(node) : "memory");
    return node;
}

#ifndef SECOND
void *make_second(void);
void *volatile kept[2];

int main(void)
{
    kept[0] = make_first();
    kept[1] = make_second();
    return 0;
}
#endif
