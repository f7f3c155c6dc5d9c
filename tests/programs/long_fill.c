/* Spends its time in one long `rep`, until its input ends. It counts the times that %xmm0, or the
 * stack well below the red zone, changed meanwhile. x86-64. */
#include <poll.h>
#include <stdio.h>

enum {
    FILLED_BYTES = 128 << 20
};

/* vgdb itself writes one word just below the red zone. */
long fill(void *start, long size_bytes);
__asm__(
    ".text; .type fill, @function; fill: mov %rsi, %rcx; xor %eax, %eax; pcmpeqb %xmm0, %xmm0\n"
    ".irp at, 168, 184, 200, 216, 232, 248; movups %xmm0, -\\at(%rsp); .endr\n"
    "rep stosb\n"
    ".irp at, 168, 184, 200, 216, 232, 248; movups -\\at(%rsp), %xmm1; pand %xmm1, %xmm0; .endr\n"
    "pmovmskb %xmm0, %ecx; inc %cx; setnz %al; ret; .size fill, . - fill");

int main(void)
{
    static char filled[FILLED_BYTES];
    long n_changes = fill(filled, FILLED_BYTES);
    puts("ready");
    fflush(stdout);
    while (poll(&(struct pollfd){ .events = POLLIN }, 1, 0) == 0)
        n_changes += fill(filled, FILLED_BYTES);
    printf("%ld\n", n_changes);
    return 0;
}
