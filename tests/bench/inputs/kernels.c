/* A merge sort, a stencil and a list, over the same memory as many times as the argument says. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    N = 1 << 16
};

struct node {
    struct node *next;
    int value;
};

static int numbers[N], spare[N];
static double before[N], after[N];

static void merge_sort(int low, int high)
{
    if (high - low < 2)
        return;
    int middle = (low + high) / 2;
    merge_sort(low, middle);
    merge_sort(middle, high);
    for (int at = low, left = low, right = middle; at < high; at++)
        if (right == high || (left < middle && numbers[left] <= numbers[right]))
            spare[at] = numbers[left++];
        else
            spare[at] = numbers[right++];
    memcpy(numbers + low, spare + low, (high - low) * sizeof *spare);
}

static void smooth(void)
{
    for (int i = 1; i < N - 1; i++)
        after[i] = (before[i - 1] + numbers[i] + before[i + 1]) / 3;
    memcpy(before, after, sizeof after);
}

static long sum_through_list(void)
{
    struct node *head = NULL;
    for (int i = 0; i < N; i++) {
        struct node *node = malloc(sizeof *node);
        *node = (struct node){ head, numbers[i] };
        head = node;
    }
    long sum = 0;
    for (struct node *next; head; head = next) {
        sum += head->value;
        next = head->next;
        free(head);
    }
    return sum;
}

int main(int argc, char **argv)
{
    long sum = 0;
    for (int round = argc > 1 ? atoi(argv[1]) : 1; round > 0; round--) {
        for (int i = 0; i < N; i++)
            numbers[i] = rand();
        merge_sort(0, N);
        for (int step = 0; step < 10; step++)
            smooth();
        sum += sum_through_list();
    }
    printf("%ld %f\n", sum, before[N / 2]);
}
