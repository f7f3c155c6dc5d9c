/* Memory that calls share without depending on each other, and dependences that are easy to miss.
 * Each function is one case. */
#include "program.h"

#include <alloca.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static union {
    char bytes[8];
    short halves[4];
} word;
static char sent[16], received[16];
static int counter, first_result, second_result;
static jmp_buf escape;

NI static void use_stack(int *result)
{
    int cells[300];
    for (int i = 0; i < 300; i++)
        cells[i] = i;
    *result = cells[7];
}

NI static void use_alloca(int *result, size_t size)
{
    *result = *(char *)memset(alloca(size), 1, size);
}

NI static void stack_slots(void)
{
    use_stack(&first_result);        /* @stack-1 */
    use_alloca(&second_result, 900); /* @stack-2 */
    use_stack(&counter);             /* @stack-3 */
}

NI static void use_block(int *result)
{
    char *block = malloc(64);
    *result = *(char *)memset(block, 1, 64);
    free(block);
}

NI static void reused_blocks(void)
{
    use_block(&first_result);  /* @block-1 */
    use_block(&second_result); /* @block-2 */
}

NI static void freed_late(void)
{
    int *first = calloc(1, sizeof *first);
    int *second = calloc(1, sizeof *second);
    use_stack(first);  /* @use-first */
    use_stack(second); /* @use-second */
    free(first);       /* @free-first */
    free(second);
}

NI static void use_pages(int *result)
{
    char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *result = ++pages[5000];
    munmap(pages, 8192);
}

NI static void reused_pages(void)
{
    use_pages(&first_result);  /* @pages-1 */
    use_pages(&second_result); /* @pages-2 */
}

NI static void lazy_binding(void)
{
    first_result = getppid();       /* @bound-1 */
    second_result = getppid();      /* @bound-2 */
    counter = (int)getegid() + 100; /* @bound-3 */
}

NI static void set_byte(int index)
{
    word.bytes[index] = 1;
}

NI static void get_half(int index)
{
    counter = word.halves[index];
}

NI static void single_bytes(void)
{
    set_byte(2); /* @byte-2 */
    set_byte(3); /* @byte-3 */
    set_byte(4); /* @byte-4 */
    get_half(1); /* @half-1 */
}

NI static int through_the_kernel(const int *pipe_ends)
{
    memset(sent, 'x', sizeof sent);                        /* @prepare */
    first_result = (int)write(pipe_ends[1], sent, 8);      /* @send */
    second_result = (int)read(pipe_ends[0], received, 16); /* @receive */
    counter = received[12];                                /* @beyond */
    return received[7];                                    /* @consume */
}

NI static int resized(void)
{
    int *block = malloc(sizeof *block); /* @small */
    *block = 5;                         /* @before-move */
    int *moved = realloc(block, 1 << 20);
    if (!moved)
        abort();
    int value = *moved; /* @after-move */
    free(moved);
    return value;
}

NI static void log_call(void)
{
    counter++;
}

NI static void logged(int *result)
{
    log_call();
    *result = 1;
}

NI static void ignored_function(void)
{
    logged(&first_result);  /* @logged-1 */
    logged(&second_result); /* @logged-2 */
}

NI static void give_up(void)
{
    counter = 3;
    longjmp(escape, 1);
}

NI static int jumped(void)
{
    if (!setjmp(escape))
        give_up();  /* @jump */
    return counter; /* @landed */
}

NI static void on_signal(int number)
{
    use_stack(&number);
}

NI static int interrupted(void)
{
    counter = 4; /* @before-signal */
    raise(SIGUSR1);
    return counter; /* @after-signal */
}

int main(void)
{
    int pipe_ends[2];
    if (pipe(pipe_ends) != 0)
        return 1;
    signal(SIGUSR1, on_signal);
    stack_slots();
    reused_blocks();
    freed_late();
    reused_pages();
    lazy_binding();
    single_bytes();
    ignored_function();
    return through_the_kernel(pipe_ends) != 'x' || resized() != 5 || jumped() != 3 ||
           interrupted() != 4;
}
