/* Reads through pointers with each top byte, between writes to one block. */
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>

static sigjmp_buf recovery;

static void recover(int number)
{
    siglongjmp(recovery, number);
}

int main(void)
{
    volatile uint64_t *block = malloc(sizeof *block);
    signal(SIGSEGV, recover);
    signal(SIGBUS, recover);
    for (volatile uint64_t top = 0; top < 256; top++) {
        *block = top;
        if (!sigsetjmp(recovery, 1))
            *block = *(volatile uint64_t *)(uintptr_t)(top << 56 | 0xadbeefdeadbee0);
    }
    free((void *)block);
    return 0;
}
