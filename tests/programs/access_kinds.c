/* Vector, atomic, guarded and helper accesses, and those of system calls. */
#include "program.h"

#include <fcntl.h>
#include <immintrin.h>
#include <stdlib.h>
#include <unistd.h>

void *volatile kept;
volatile __m256 wide;
volatile long double extended;

/* 1 read and 1 write of 32 B. */
NI void vector(void)
{
    volatile __m256 *block = kept = aligned_alloc(32, 64);
    block[1] = wide;
    wide = block[1];
}

/* 2 reads and 2 writes of 8 B. */
NI void atomic(void)
{
    long *block = kept = calloc(1, 8);
    long expected = 1;
    __atomic_fetch_add(block, 1, __ATOMIC_SEQ_CST);
    __atomic_compare_exchange_n(block, &expected, 2, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

/* Of 8 lanes, 3 are written and 3 read. */
NI void guarded(void)
{
    float *block = kept = malloc(32);
    __m256i mask = _mm256_setr_epi32(-1, 0, -1, 0, 0, 0, 0, -1);
    _mm256_maskstore_ps(block, mask, wide);
    wide = _mm256_maskload_ps(kept, mask);
}

/* VEX has helpers for 80-bit numbers. */
NI void helper(void)
{
    volatile long double *block = kept = malloc(16);
    *block = extended;
    extended = *block;
}

NI int system_calls(void)
{
    kept = malloc(1000);
    int fd = open("/dev/zero", O_RDWR);
    return read(fd, kept, 700) != 700 || write(fd, kept, 50) != 50;
}

/* Moving and freeing a block is the allocator's work. */
NI void allocator(void)
{
    kept = calloc(1, 100);
    void *volatile fence = malloc(100);
    kept = realloc(kept, 5000);
    free(kept);
    free(fence);
}

int main(void)
{
    vector();
    atomic();
    guarded();
    helper();
    allocator();
    return system_calls();
}
