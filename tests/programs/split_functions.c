/* What compilers cut up or run together: cold and partial copies, computed gotos, switches, and a
 * call that never returns as a function's last instruction. */
#include "program.h"
#include <setjmp.h>
#include <stdlib.h>

volatile int sink;
static jmp_buf escape;

NI __attribute__((cold)) void rarely(void)
{
    sink++;
}
NI void often(void)
{
    sink++;
}

NI void split_cold(int n)
{
    for (int i = 0; i < n; i++) {
        if (i % 10 == sink % 1) {
            rarely();
            sink *= 3;
            rarely();
        }
        often();
    }
    sink = 0;
}

/* gcc inlines the test, and keeps the rest as `.part.0`. */
void split_part(int n)
{
    if (__builtin_expect(n != 3, 1))
        return;
#define FOUR(statement) statement, statement, statement, statement
    FOUR(FOUR(FOUR(often())));
    sink = 0;
}

NI void uses_part(void)
{
    for (volatile int i = 0; i < 5; i++) {
        split_part(i);
        split_part(i + 1);
    }
}

NI void interpret(const volatile unsigned char *code)
{
    static const void *const operations[] = { &&add, &&call, &&stop };
    goto *operations[*code++];
add:
    sink++;
    goto *operations[*code++];
call:
    often();
    goto *operations[*code++];
stop:
    sink = 0;
}

NI _Noreturn void give_up(void)
{
    longjmp(escape, 1);
}
NI void ends_in_call(void)
{
    sink++;
    give_up();
}
NI void next_in_memory(void)
{
    sink--;
}

NI _Noreturn void finish(void)
{
    exit(0);
}

int main(void)
{
    split_cold(100);
    uses_part();
    interpret((const unsigned char[]){ 0, 1, 0, 0, 1, 1, 0, 2 });
    for (volatile int i = 0; i < 3; i++) {
        if (!setjmp(escape))
            ends_in_call();
        next_in_memory();
    }
    finish();
}
