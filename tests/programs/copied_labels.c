/* Each record has its own copy of one of three labels, unless IS_SHARED. */
#include <stdlib.h>
#include <string.h>

#ifndef IS_SHARED
#define IS_SHARED 0
#endif

enum {
    N_RECORDS = 3000,
    N_KINDS = 3,
    LABEL_BYTES = 40,
};

char *labels[N_RECORDS];

int main(void)
{
    for (int i = 0; i < N_RECORDS; i++)
        labels[i] = IS_SHARED && i >= N_KINDS
                        ? labels[i % N_KINDS]
                        : memset(malloc(LABEL_BYTES), 'a' + i % N_KINDS, LABEL_BYTES);
    return 0;
}
