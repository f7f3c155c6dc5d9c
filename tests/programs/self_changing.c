/* Code that changes itself, with no word to anyone. Each function is copied to memory of the
 * program's own, and is given a number and the distance to a writable view of itself. x86-64. */
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CODE(name, code)                     \
    extern const char(name)[], name##_end[]; \
    __asm__(".pushsection .rodata;" #name ":" code ";" #name "_end: .popsection");

#define FOR_EACH_CASE(DO)                                                                       \
    DO(between_calls, "mov $0, %eax; 1: mov %edi, 1b - 4(%rip); ret")                           \
    DO(callee, "mov %edi, 1f - 4(%rip); call 2f; ret; 2: mov $0, %eax; 1: ret")                 \
    DO(return_site, "call 2f; mov $0, %eax; 1: ret; 2: mov %edi, 1b - 4(%rip); ret")            \
    DO(other_view, "lea 1f(%rip), %rax; mov %edi, -4(%rax,%rsi); call 2f; ret;"                 \
                   "2: mov $0, %eax; 1: ret")                                                   \
    DO(next_instruction, "mov %edi, 1f - 4(%rip); mov $0, %eax; 1: ret")                        \
    DO(own_loop, "xor %eax, %eax; mov $20, %ecx; 2: addl %edi, 1f - 4(%rip);"                   \
                 "add $0x1000, %eax; 1: dec %ecx; jnz 2b; ret")                                 \
    DO(own_branch, "and $1, %edi; mov %dil, 1f - 1(%rip); mov $5, %eax; mov $6, %edx;"          \
                   "jmp 1f; 1: xchg %eax, %edx; ret")                                           \
    DO(by_rep, "mov %edi, %eax; lea 1f - 4(%rip), %rdi; mov $4, %ecx; rep stosb; mov $0, %eax;" \
               "1: ret")

FOR_EACH_CASE(CODE)

static void run(const char *start, const char *end, int has_two_views)
{
    enum {
        PAGE = 4096,
        ALL = PROT_READ | PROT_WRITE | PROT_EXEC,
    };
    char *code = mmap(NULL, PAGE, ALL, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *writable = code;
    int file = memfd_create("code", 0);
    if (has_two_views && ftruncate(file, PAGE) == 0) {
        code = mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0);
        writable = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    }
    memcpy(writable, start, end - start);
    /* Some numbers come often enough in a row for an engine to trust the code. */
    for (int number = 1; number < 40; number++) {
        unsigned sum = 0;
        for (int turn = 0; turn < (number % 8 ? 1 : 100); turn++)
            sum = sum * 3 + ((unsigned (*)(int, long))code)(number, writable - code);
        printf("%x\n", sum);
    }
}

int main(int argc, char **argv)
{
#define RUN(name, ...)                           \
    if (argc > 1 && strcmp(argv[1], #name) == 0) \
        run(name, name##_end, strcmp(#name, "other_view") == 0);
    FOR_EACH_CASE(RUN)
    return 0;
}
