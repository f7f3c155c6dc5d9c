/* Calls whose arguments label them. With an argument, it makes that many different labels. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __clang__
#define KEPT __attribute__((noinline, used))
#else
#define KEPT __attribute__((noipa))
#endif

static volatile long sink;
const char *volatile current;

KEPT void work(void)
{
    sink++;
}

KEPT void query(int n_steps, const char *text)
{
    sink += text != NULL;
    while (n_steps--)
        work();
}

KEPT void request(int id, unsigned long size)
{
    sink += id + (long)size;
    work();
    sink++;
}

/* The compiler is free to drop its first argument. */
static __attribute__((noinline)) void private(int unused, int id)
{
    (void)unused;
    sink += id;
}

KEPT void pong(int n);

/* NOLINTBEGIN(misc-no-recursion) */
KEPT void ping(int n)
{
    if (n)
        pong(n - 1);
}

KEPT void pong(int n)
{
    ping(n);
}

KEPT void nest(int depth)
{
    if (depth)
        nest(depth - 1);
    work();
    sink++;
}
/* NOLINTEND(misc-no-recursion) */

static void give_bad_pointers(void)
{
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(pages, 'x', page);
    mprotect(pages + page, page, PROT_NONE);
    query(1, NULL);
    query(1, (const char *)-1);
    query(1, pages + page - 3);
    /* Mapped, but past the end of its file. */
    query(1, mmap(NULL, page, PROT_READ, MAP_SHARED, fileno(tmpfile()), 0));
    pages[page - 1] = '\0';
    query(1, pages + page - 3);
}

int main(int argc, char **argv)
{
    for (long id = argc > 1 ? strtol(argv[1], NULL, 10) : 0; id > 0; id--)
        request((int)id, 0);
    if (argc > 1)
        return 0;
    char text[400] = "SELECT count(*) FROM a";
    query(2, text);
    query(3, text);
    strcpy(text, "SELECT x::int < 5\nFROM \"café\"");
    query(7, text);
    memset(text, 'y', 199);
    strcpy(text + 199, "é and more");
    query(1, text);
    give_bad_pointers();
    request(-1, -1UL);
    current = "first";
    request(7, 3);
    current = "second";
    request(7, 3);
    private(1, argc + 40);
    private(2, argc + 41);
    ping(30);
    nest(20);
    return 0;
}
