/* Each element of an array on the stack is used as a local variable would be. */
#include "program.h"

enum {
    LENGTH = 100000
};

NI static long walk(int length, int gap)
{
    long cells[LENGTH] = { 0 };
    for (int turn = 0; turn < 2 * gap; turn++)
        for (int i = 0; i < length; i++) /* @steps */
            cells[i]++;
    for (int i = gap; i < length; i++) /* @chain */
        cells[i] += cells[i - gap] >> 1;
    return cells[length - 1];
}

int main(int n_words, char **words)
{
    (void)words;
    return walk(LENGTH / n_words, n_words) != 3;
}
