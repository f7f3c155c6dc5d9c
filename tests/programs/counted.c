/* No libc, so that every instruction can be counted on paper. The faulting store does not run. */
__asm__(".text\n"
        ".globl _start\n"
        ".type _start, @function\n"
        "_start:\n" /* 1 + 3 * 10 + 1 = 32 */
        "  mov $10, %ebx\n"
        "1: call spin\n"
        "  dec %ebx\n"
        "  jnz 1b\n"
        "  call crash\n"
        ".size _start, . - _start\n"
        ".type spin, @function\n"
        "spin:\n" /* 10 * (1 + 2 * 100 + 1) = 2020 */
        "  mov $100, %ecx\n"
        "1: dec %ecx\n"
        "  jnz 1b\n"
        "  ret\n"
        ".size spin, . - spin\n"
        ".type crash, @function\n"
        "crash:\n" /* 3 */
        "  xor %eax, %eax\n"
        "  nop\n"
        "  nop\n"
        "  mov %eax, (%rax)\n"
        "  nop\n"
        "  ret\n"
        ".size crash, . - crash\n");
