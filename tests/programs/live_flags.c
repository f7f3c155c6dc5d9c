/* Flags that are set in one block and read in a later one, past instructions that leave them alone.
 * Each case would go wrong if the flags were taken for dead. x86-64 only. */
#include "program.h"

/* The comparison of 1 with 2 sets the carry. The flags before it have none. */
#define CASE(name, between)                                                               \
    NI int name(void)                                                                     \
    {                                                                                     \
        long memory[64] = { 0 };                                                          \
        char has_carry = 0;                                                               \
        __asm__ volatile("sub $256, %%rsp; xor %%ecx, %%ecx; mov $1, %%edx; jz 1f; ud2\n" \
                         "1: cmp $2, %%edx; jmp 2f; ud2\n"                                \
                         "2:" between "; setc %0; add $256, %%rsp"                        \
                         : "=b"(has_carry)                                                \
                         : "S"(memory)                                                    \
                         : "rax", "rcx", "rdx", "r8", "xmm0", "memory", "cc");            \
        return has_carry;                                                                 \
    }

/* Every displacement and constant holds 0x31, which as an opcode would overwrite the flags. */
#define FOR_EACH_CASE(DO)                                                                         \
    DO(at_once, "")                                                                               \
    DO(with_carry_in, "mov $-1, %%eax; adc $0, %%eax")                                            \
    DO(with_borrow_in, "sbb %%eax, %%eax")                                                        \
    DO(increment, "inc %%eax")                                                                    \
    DO(complement, "not %%eax")                                                                   \
    DO(shift_by_count, "shl %%cl, %%eax")                                                         \
    DO(shift_by_zero, "shl $32, %%eax")                                                           \
    DO(rotate_through, "mov $0, %%eax; rcl $1, %%eax; rcr $1, %%eax")                             \
    DO(short_constant, "mov $0x3131, %%ax; movw $0x3131, 0x31(%%rsi)")                            \
    DO(constant, "mov $0x31313131, %%r8d; movq $0x31313131, 0x31(%%rsi,%%rcx)")                   \
    DO(long_constant, "movabs $0x3131313131313131, %%rax; movb $0x31, (%%rsi)")                   \
    DO(addresses, "lea 0x31313131(,%%rcx,2), %%rax; lea 0x31313131(%%rip), %%rax")                \
    DO(displacement, "lea 0x31313131(%%rsp), %%rax; movzbl 0x31(%%rsi), %%eax")                   \
    DO(vectors, "movdqu 0x31(%%rsi), %%xmm0; pxor %%xmm0, %%xmm0; nopw 0x31(%%rax,%%rax)")        \
    DO(jump, "jmp 3f; xor %%eax, %%eax; 3:")                                                      \
    DO(call, "jmp 4f; 3: ret; 4: call 3b")                                                        \
    DO(carried_over, "inc %%eax; jz 3f; 3: jz 5f; 5: test %%ecx, %%ecx; movaps (%%rsi), %%xmm0; " \
                     "dec %%eax; jz 4f; 4: cmc")                                                  \
    DO(saved, "pushf; xor %%eax, %%eax; popf")

FOR_EACH_CASE(CASE)

int main(void)
{
    int number = 0;
#define CHECK(name, between) \
    if (number++, !name())   \
        return number;
    FOR_EACH_CASE(CHECK)
    return 0;
}
