/* Faults in a function that libc calls, after doing what its first word says. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile int *nowhere;

static int compare_badly(const void *a, const void *b)
{
    (void)a, (void)b;
    return *nowhere;
}

int main(int n_words, char **words)
{
    const char *deed = n_words > 1 ? words[1] : "";
    if (strcmp(deed, "exit") == 0)
        return 0;
    if (strcmp(deed, "unlink") == 0 && unlink(words[0]) != 0)
        return 1;
    if (strcmp(deed, "replace") == 0 && rename("other", words[0]) != 0)
        return 1;
    if (strcmp(deed, "chroot") == 0 && chroot(".") != 0)
        return 1;
    int numbers[] = { 2, 1 };
    qsort(numbers, 2, sizeof *numbers, compare_badly);
    return 1;
}
