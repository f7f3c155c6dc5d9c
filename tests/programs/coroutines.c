/* Two swapcontext coroutines on mmap'ed stacks, with no Valgrind annotations.
 * Right answer: main->resume 22, producer->make 10, producer->yield 10,
 *   consumer->use 10, consumer->yield 10, main->finish 1.  Resuming is not a call:
 *   no yield->producer, yield->consumer, resume->main, yield->resume, main->main.
 *   yield->swapcontext 20, resume->swapcontext 22; swapcontext calls neither of them.
 * Heap: peak 13000 B: 10000 B under producer, 3000 B under consumer. */
#include "program.h"
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

static ucontext_t home, co[2];
void *volatile kept[20];
volatile int n, sink;
NI void make(void)
{
    void *p = malloc(1000);
    kept[n++] = p;
}
NI void use(void)
{
    void *p = malloc(300);
    kept[n++] = p;
}
NI void finish(void)
{
    while (n)
        free(kept[--n]);
}
NI void yield(int me)
{
    swapcontext(&co[me], &home);
    sink++;
}
NI void resume(int who)
{
    swapcontext(&home, &co[who]);
    sink++;
}
NI void producer(void)
{
    for (int i = 0; i < 10; i++) {
        make();
        yield(0);
    }
}
NI void consumer(void)
{
    for (int i = 0; i < 10; i++) {
        use();
        yield(1);
    }
}
NI void prepare(ucontext_t *c, void (*fn)(void))
{
    getcontext(c);
    c->uc_stack.ss_size = 1 << 18;
    c->uc_stack.ss_sp =
        mmap(0, 1 << 18, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    c->uc_link = &home;
    makecontext(c, fn, 0);
}
int main(void)
{
    prepare(&co[0], producer);
    prepare(&co[1], consumer);
    for (int i = 0; i < 22; i++)
        resume(i & 1);
    finish();
    return 0;
}
