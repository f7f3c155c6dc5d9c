/* Each label is an instruction to stop at or to step from. All have run before `warmed_up`. */
#include <unistd.h>

__attribute__((noinline)) static void warmed_up(void)
{
    __asm__ volatile("");
}

__attribute__((naked, used)) static void callee(void)
{
    __asm__("nop\n"
            "at_return: ret");
}

__attribute__((naked)) static void kinds(__attribute__((unused)) int has_sha)
{
    __asm__("nop\n"
            "at_plain: push %rdi\n"
            "at_call: call callee\n"
            "at_jump: jmp at_test\n"
            "ud2\n"
            "at_test: xor %eax, %eax\n"
            "at_taken: jz at_untaken\n"
            "ud2\n"
            "at_untaken: jnz at_test\n"
            "at_number: mov $110, %eax\n"
            "at_syscall: syscall\n"
            "at_x87: fld1\n"
            "fstp %st\n"
            "at_stub: call getppid@PLT\n"
            "at_end: pop %rdi\n"
            "test %edi, %edi\n"
            "jz at_last\n"
            "at_sha: sha1rnds4 $0, %xmm1, %xmm0\n"
            "at_second_sha: sha1rnds4 $0, %xmm1, %xmm0\n"
            "at_last: ret");
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int i = 0; i < 600; i++) {
        if (i == 300)
            warmed_up();
        kinds(argc > 1);
    }
    return getppid() < 0;
}
