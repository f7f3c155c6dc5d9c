/* Generated code that changes while it waits for a call, and code whose translations end up far
 * from each other. x86-64 only. */
#include "program.h"
#include <string.h>
#include <sys/mman.h>
#include <valgrind/valgrind.h>

enum {
    N_HOPS = 40000,
    HOP_BYTES = 4,
};

static unsigned char *code;

NI void leave_answer(void)
{
    __asm__ volatile("");
}

NI void change_answer(void)
{
    code[5]++;
    VALGRIND_DISCARD_TRANSLATIONS(code, 16);
}

NI int returns_to_new_code(void)
{
    /* push %rax; call *%rdi; pop %rcx; mov $0, %eax; ret */
    static const unsigned char answer[] = { 0x50, 0xff, 0xd7, 0x59, 0xb8, 0, 0, 0, 0, 0xc3 };
    memcpy(code, answer, sizeof answer);
    int (*ask)(void (*)(void)) = (int (*)(void (*)(void)))code;
    return ask(leave_answer) + ask(leave_answer) == 0 && ask(change_answer) == 1;
}

NI int hops_far(void)
{
    /* Fills the address space up to Valgrind's own, and then some of that. */
    for (int gib = 0; gib < 72; gib++)
        (void)mmap(NULL, 1 << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    unsigned char *start = code + 4096;
    unsigned char *end = start;
    for (int i = 0; i < N_HOPS; i++, end += HOP_BYTES) /* inc %edi; jnz to the next */
        memcpy(end, (unsigned char[]){ 0xff, 0xc7, 0x75, 0 }, HOP_BYTES);
    memcpy(end, (unsigned char[]){ 0x89, 0xf8, 0xc3 }, 3); /* mov %edi, %eax; ret */
    int (*hop)(int) = (int (*)(int))start;
    int sum = hop(hop(0));
    VALGRIND_DISCARD_TRANSLATIONS(start + N_HOPS, N_HOPS);
    return hop(sum) == 3 * N_HOPS;
}

int main(void)
{
    code =
        mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return !returns_to_new_code() ? 1 : !hops_far() ? 2 : 0;
}
