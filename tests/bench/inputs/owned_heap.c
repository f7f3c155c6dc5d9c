/* owned_heap SHAPE N_BLOCKS: leaves that many blocks reachable, each with its own contents. */
#include <stdlib.h>
#include <string.h>

struct item {
    struct item *next;
    struct item *other;
    long key;
};

struct item *first;
struct item **table;

int main(int n_words, char **words)
{
    if (n_words != 3)
        return 2;
    long n_items = atol(words[2]);
    struct item **all = malloc(n_items * sizeof(struct item *));
    for (long i = 0; i < n_items; i++) {
        all[i] = malloc(sizeof **all);
        *all[i] = (struct item){ .key = i };
    }
    /* Neighbours in the structure lie far apart in memory, as in an old heap. */
    for (long i = n_items - 1; i > 0; i--) {
        long place = random() % (i + 1);
        struct item *item = all[place];
        all[place] = all[i];
        all[i] = item;
    }
    first = all[0];
    char shape = words[1][0];
    for (long i = 0; i < n_items; i++) {
        long next = shape == 't' ? 2 * i + 1 : i + 1;
        long other = shape == 't' ? 2 * i + 2 : shape == 'g' ? random() % n_items : i - 1;
        all[i]->next = next < n_items ? all[next] : NULL;
        all[i]->other = other >= 0 && other < n_items ? all[other] : NULL;
    }
    if (shape == 'c')
        table = all;
    else
        explicit_bzero(all, n_items * sizeof(struct item *));
    return 0;
}
