/* Each CPU's ways to call and return that Valgrind takes for something else, and the reverse.
 * `odd` calls its argument twice. `odd_exit` calls it once if its second argument is not 0. */
#include "program.h"

#define FUNCTION(name, code)                                                        \
    __asm__(".pushsection .text\n.balign 4\n" MODE ".globl " #name "\n.type " #name \
            ",%function\n" #name ":\n" code "\n.size " #name ",.-" #name "\n.popsection")

/* clang-format off */
#if defined(__x86_64__)
#define MODE
FUNCTION(odd, "push %rdi; call 1f; 1: nop; pop %rax; call *(%rsp);"
              "lea 2f(%rip),%rax; push %rax; ret; 2: call *(%rsp); pop %rax; pop %rcx; jmp *%rcx");
FUNCTION(odd_exit, "test %esi,%esi; jnz 1f; rep ret; 1: push %rdi; ret");
#elif defined(__i386__)
#define MODE
FUNCTION(odd, "call 1f; 1: nop; pop %eax; add $2f-1b,%eax; push %eax; ret;"
              "2: sub $12,%esp; call *16(%esp); call *16(%esp); add $12,%esp; pop %ecx; jmp *%ecx");
FUNCTION(odd_exit, "cmpl $0,8(%esp); jnz 1f; rep ret; 1: push 4(%esp); ret");
#elif defined(__aarch64__)
#define MODE
FUNCTION(odd, "stp x0,x30,[sp,-16]!; b 1f; nop; 1: blr x0; adr x1,2f; ret x1;"
              "2: ldr x0,[sp]; blr x0; ldp x0,x1,[sp],16; br x1");
FUNCTION(odd_exit, "cbnz w1,1f; mov x2,x30; ret x2; 1: br x0");
#elif defined(__thumb__)
#define MODE ".syntax unified\n.thumb\n.thumb_func\n"
FUNCTION(odd, "push {lr}; push {r0}; blx r0; ldr r0,[sp]; cmp r0,#0; it ne; blxne r0;"
              "pop {r0}; ldr.w pc,[sp],#4");
FUNCTION(odd_exit, "push {r4,lr}; cmp r1,#0; it eq; popeq {r4,pc}; blx r0; pop {r4}; pop {r3}; bx r3");
#elif defined(__arm__)
#define MODE ".syntax unified\n.arm\n"
FUNCTION(odd, "push {lr}; push {r0}; mov lr,pc; bx r0; pop {r0}; cmp r0,#0; ldreq pc,[sp],#4;"
              "push {r0}; blxne r0; pop {r0}; cmp r0,r0; ldreq pc,[sp],#4");
FUNCTION(odd_exit, "cmp r1,#0; moveq pc,lr; mov ip,sp; push {r4,fp,ip,lr}; blx r0; ldm sp,{r4,fp,sp,pc}");
#elif defined(__powerpc__)
#define MODE
#ifdef __powerpc64__
#define ENTER "mflr 0; std 0,16(1); stdu 1,-48(1); std 3,32(1);"
#define CALLEE "ld 12,32(1);"
#define LEAVE "addi 1,1,48; ld 0,16(1);"
#else
#define ENTER "mflr 0; stw 0,4(1); stwu 1,-48(1); stw 3,32(1);"
#define CALLEE "lwz 12,32(1);"
#define LEAVE "addi 1,1,48; lwz 0,4(1);"
#endif
FUNCTION(odd, ENTER "bl 1f; 1: bcl 20,31,2f; .long 0; 2: bl 3f; .long 0; 3:" CALLEE "mtlr 12; blrl;"
              CALLEE "mtctr 12; cmpwi 12,0; beqctrl; bnectrl;" LEAVE "mtctr 0; bctr");
FUNCTION(odd_exit, "cmpwi 4,0; beqlr; mr 12,3; mtctr 3; bctr");
#endif
/* clang-format on */

void odd(void (*callee)(void));
void odd_exit(void (*callee)(void), int calls);

volatile int sink;

NI void called(void)
{
    sink++;
}
NI void went_on(void)
{
    sink++;
}

int main(void)
{
    for (int i = 0; i < 6; i++) {
        odd(called);
        went_on();
        odd_exit(called, i % 2);
        went_on();
    }
    return 0;
}
