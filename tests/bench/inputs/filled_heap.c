/* filled_heap N SIZE: keeps that many blocks, and writes and reads every word of them. */
#include <stdlib.h>

int main(int n_words, char **words)
{
    size_t size_bytes = strtoul(words[n_words - 1], NULL, 10);
    long sum = 0;
    for (long n_left = strtol(words[1], NULL, 10); n_left > 0; n_left--) {
        volatile long *block = malloc(size_bytes);
        for (size_t i = 0; i < size_bytes / sizeof *block; i++) {
            block[i] = 0;
            sum += block[i];
        }
    }
    return (int)sum;
}
