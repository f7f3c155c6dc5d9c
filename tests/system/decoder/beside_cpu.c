/* Runs each instruction that is said not to fault, and checks what is said of flags and registers.
 * The manuals leave some flags undefined; this shows what the CPU at hand does. */
#include "tests/system/decoder/samples.h"

#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

enum {
    ARITHMETIC_FLAGS = 0x8d5,
    N_REGISTERS = 16,
};

struct state {
    uint64_t flags;
    uint64_t registers[N_REGISTERS];
};

extern struct state state;
extern uint8_t slot[16];
void run_slot(void);

/* The state is a page away from the code, so that writing it does not flush the pipeline. */
__asm__(".pushsection .changing, \"awx\"\n"
        ".macro each_register how\n"
        "    at = 8\n"
        "    .irp name, rax,rcx,rdx,rbx,rsp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15\n"
        "        .ifc \\how, load\n"
        "            mov state + at(%rip), %\\name\n"
        "        .else\n"
        "            mov %\\name, state + at(%rip)\n"
        "        .endif\n"
        "        at = at + 8\n"
        "    .endr\n"
        ".endm\n"
        "run_slot:\n"
        "    push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15\n"
        "    mov %rsp, own_stack(%rip)\n"
        "    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
        "        vmovdqu run_slot + \\n(%rip), %ymm\\n\n"
        "    .endr\n"
        "    push state(%rip); popf\n"
        "    each_register load\n"
        "slot: .fill 16, 1, 0x90\n"
        "    each_register store\n"
        "    mov own_stack(%rip), %rsp\n"
        "    pushf; pop state(%rip); cld; vzeroupper\n"
        "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx\n"
        "    ret\n"
        ".balign 4096\n"
        "state: .fill 17, 8, 0\n"
        "own_stack: .quad 0\n"
        ".popsection");

static sigjmp_buf after_fault;

static void on_fault(int number)
{
    siglongjmp(after_fault, number);
}

__attribute__((constructor)) static void catch_faults(void)
{
    static char stack[1 << 16];
    sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof stack }, NULL);
    struct sigaction action = { .sa_handler = on_fault, .sa_flags = SA_ONSTACK | SA_NODEFER };
    sigaction(SIGILL, &action, NULL);
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGFPE, &action, NULL);
}

static struct state run_from(struct state start)
{
    state = start;
    run_slot();
    state.flags &= ARITHMETIC_FLAGS;
    return state;
}

static void compare_runs(const struct x86_instruction *instruction)
{
    struct state first = { random_word() & ARITHMETIC_FLAGS };
    struct state second = { first.flags ^ ARITHMETIC_FLAGS };
    if (!(instruction->traits & (X86_OVERWRITES_FLAGS | X86_IGNORES_FLAGS)))
        second.flags = first.flags;
    for (int i = 0; i < N_REGISTERS; i++) {
        first.registers[i] = random_word() % 4 ? random_word() : 0;
        second.registers[i] = instruction->registers >> i & 1 ? first.registers[i] : random_word();
    }
    struct state after_first = run_from(first), after_second = run_from(second);
    if (instruction->traits & X86_IGNORES_FLAGS)
        EXPECT(after_first.flags == first.flags && after_second.flags == second.flags);
    else
        EXPECT(after_first.flags == after_second.flags);
    for (int i = 0; i < N_REGISTERS; i++) {
        if (instruction->registers >> i & 1)
            EXPECT(after_first.registers[i] == after_second.registers[i]);
        else
            EXPECT(after_second.registers[i] == second.registers[i]);
    }
}

bool check_sample(const uint8_t *bytes, const struct x86_instruction *instruction)
{
    if (instruction->kind != X86_PLAIN || instruction->traits & X86_MAY_FAULT)
        return false;
    memset(slot, 0x90, sizeof slot);
    memcpy(slot, bytes, instruction->length);
    if (sigsetjmp(after_fault, false))
        report_fault("it faults");
    else
        compare_runs(instruction);
    return true;
}
