/* Kernels whose dependences follow from their source. The comments name lines for the tests. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

enum {
    N = 256
};

struct node {
    struct node *next;
    int value;
};

static int numbers[N], spare[N], histogram[4];
static double before[N], after[N];

NI static void merge(int low, int middle, int high)
{
    int left = low;
    int right = middle;
    for (int at = low; at < high; at++) /* @merge-loop */
        if (right == high || (left < middle && numbers[left] <= numbers[right]))
            spare[at] = numbers[left++];
        else
            spare[at] = numbers[right++];
    memcpy(numbers + low, spare + low, (size_t)(high - low) * sizeof *spare);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
NI static void merge_sort(int low, int high)
{
    if (high - low < 2)
        return;
    int middle = (low + high) / 2;
    merge_sort(low, middle);  /* @left-half */
    merge_sort(middle, high); /* @right-half */
    merge(low, middle, high); /* @both-halves */
}

NI static void stencil(void)
{
    for (int step = 0; step < 4; step++) { /* @time-loop */
        for (int i = 1; i < N - 1; i++) {  /* @space-loop */
            double sum = before[i - 1] + before[i + 1];
            after[i] = sum / 2;
        }
        memcpy(before, after, sizeof after);
    }
}

NI static void in_place(void)
{
    for (int i = 1; i < N; i++)    /* @forward-loop */
        after[i] += after[i - 1];  /* @forward-body */
    for (int i = 1; i < N; i++)    /* @shift-loop */
        before[i - 1] = before[i]; /* @shift-body */
}

NI static double reduce(int stride)
{
    double sum = 0;
    for (int i = 0; i < N; i += stride) /* @sum-loop */
        sum += after[i];                /* @sum-body */
    for (int i = 0; i < N; i++) {       /* @prefix-loop */
        sum += after[i];
        before[i] = sum;
    }
    int i = 0;
    while (i < N) { /* @while-loop */
        spare[i] = i;
        i++;
    }
    int n_kept = 0;
    for (i = 0; i < N; i++) { /* @filter-loop */
        spare[n_kept] = i;
        if (i % 3 == 0)
            n_kept++;
    }
    for (i = 0; i < N; i++) /* @histogram-loop */
        histogram[i % 4]++;
    return sum;
}

NI static struct node *prepend(struct node *next)
{
    struct node *node = malloc(sizeof *node); /* @new-node */
    *node = (struct node){ next, 1 };
    return node;
}

NI static int list(void)
{
    struct node *head = NULL;
    for (int i = 0; i < N; i++)                             /* @build-loop */
        head = prepend(head);                               /* @build-body */
    for (struct node *node = head; node; node = node->next) /* @walk-loop */
        node->value *= 2;                                   /* @walk-body */
    int sum = 0;
    /* clang-format off */
    for (struct node *node = head; node; node = node->next) sum += node->value; /* @short-loop */
    /* clang-format on */
    return sum;
}

int main(void)
{
    for (int i = 0; i < N; i++)
        numbers[i] = i * 97 % N;
    merge_sort(0, N);
    stencil();
    in_place();
    reduce(1);
    return list() != 2 * N;
}
