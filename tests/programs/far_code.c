/* The same code in several places, which call each other in turn. Each has its data beside it, or
 * nearly as far away as an operand can reach. The places agree in their low 32 bits. x86-64. */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum {
    PAGE = 4096,
    N_PLACES = 4,
};

struct data {
    uint64_t sum;
    void *next;
};

/* It adds to its sum and its argument, and calls or jumps to the next. */
#define CODE(name, distance)                                                                  \
    extern const char(name)[], name##_end[];                                                  \
    __asm__(".pushsection .rodata;" #name ": lea " #name " + " #distance "(%rip), %rax;"      \
            "add %rax, %rdi; addq $3, " #name " + " #distance "(%rip);"                       \
            "movq " #name " + " #distance "(%rip), %xmm0; movq %xmm0, %rax; imul %rax, %rdi;" \
            "push " #name " + " #distance "(%rip); pop %rax; xor %rdi, %rax; test $8, %al;"   \
            "jz 1f; jmp *" #name " + " #distance " + 8(%rip);"                                \
            "1: call *" #name " + " #distance " + 8(%rip); rol %rax; ret;" #name              \
            "_end: .popsection")

CODE(near, 0x1000);
CODE(above, 0x7fff0000);
CODE(below, -0x7fff0000);

static void *map_at(uintptr_t address)
{
    return mmap((void *)address, PAGE, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

static uint64_t last(uint64_t number)
{
    return number;
}

/* A function that ends with its mapping, or that runs on into another, at any of its bytes. */
static void run_at_page_ends(void)
{
    /* mov $7, %eax; test %eax, %eax; jz to the end; lea 1(%rax), %eax; ret */
    static const uint8_t code[] = { 0xb8, 7, 0, 0, 0, 0x85, 0xc0, 0x74, 4, 0x8d, 0x40, 1, 0xc3 };
    for (size_t n_before = 1; n_before <= sizeof code; n_before++) {
        uint8_t *pages = mmap(NULL, 2 * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        uint8_t *start = memcpy(pages + PAGE - n_before, code, sizeof code);
        mprotect(pages, PAGE, PROT_READ | PROT_EXEC);
        mprotect(pages + PAGE, PAGE,
                 n_before < sizeof code ? PROT_READ | PROT_WRITE | PROT_EXEC : PROT_NONE);
        printf("%d\n", ((int (*)(void))start)());
    }
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "page_ends") == 0) {
        run_at_page_ends();
        return 0;
    }
    static const uintptr_t places[N_PLACES] = { 0x190000000, 0x290000000, 0x790000000,
                                                0xe90000000 };
    int is_far = argc > 1 && strcmp(argv[1], "far") == 0;
    struct data *data[N_PLACES];
    for (int i = 0; i < N_PLACES; i++) {
        char *code = map_at(places[i]);
        memcpy(code, !is_far ? near : i % 2 ? above : below, near_end - near);
        mprotect(code, PAGE, PROT_READ | PROT_EXEC);
        data[i] = map_at(places[i] + (!is_far ? 0x1000 : i % 2 ? 0x7fff0000 : -0x7fff0000));
        *data[i] = (struct data){ i, i + 1 < N_PLACES ? (void *)places[i + 1] : (void *)last };
    }
    uint64_t number = 1;
    for (int turn = 0; turn < 10000; turn++)
        number += ((uint64_t(*)(uint64_t))places[turn % N_PLACES])(number);
    printf("%lx\n", number);
    for (int i = 0; i < N_PLACES; i++)
        printf("%lx\n", data[i]->sum);
    return 0;
}
