#include "core/copy/wide_vectors.h"

#include "core/copy/scan.h"
#include "core/copy/second_shadow.h"
#include "core/valgrind/engine.h"

#include <cpuid.h>

enum {
    YMM_BYTES = 32,
    /* In XCR0: the masks, the upper halves and the further registers. */
    WIDE_COMPONENTS = 0xe0,
};

struct wide_state {
    uint8_t vectors[2 * N_VEX_VECTORS][2 * YMM_BYTES];
    uint64_t masks[8];
};

static struct {
    unsigned slot;
    bool is_offered;
    bool is_used;
} wide;

static void start(unsigned slot)
{
    wide.slot = slot;
    if (!engine_is_copying())
        return;
    uint32_t components = 0;
    __asm__("xgetbv" : "=a"(components) : "c"(0) : "rdx");
    unsigned features = 0;
    unsigned ignored = 0;
    __get_cpuid_count(7, 0, &ignored, &features, &ignored, &ignored);
    wide.is_offered = (components & WIDE_COMPONENTS) == WIDE_COMPONENTS && features & bit_AVX512BW;
}

void wide_vectors_begin(void)
{
    wide.is_used = wide.is_offered;
}

/* The thread's. A stack that interrupts another keeps a copy of what it found. */
static struct wide_state *running_state(void)
{
    void **state = &running.thread->attached[wide.slot];
    if (!*state)
        *state = platform_alloc("copy.vectors", sizeof(struct wide_state));
    void **saved = &running.stack->attached[wide.slot];
    if (running.stack->interrupted && !*saved) {
        *saved = platform_alloc("copy.vectors", sizeof(struct wide_state));
        VG_(memcpy)(*saved, *state, sizeof(struct wide_state));
    }
    return *state;
}

#define EACH_VECTOR \
    ".irp n, "      \
    "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
#define EACH_MASK ".irp n, 0,1,2,3,4,5,6,7\n"

bool wide_vectors_load(struct machine *machine)
{
    if (!wide.is_used)
        return false;
    struct wide_state *state = running_state();
    struct second_shadow *shadow = second_shadow_of(machine);
    for (size_t i = 0; i < N_VEX_VECTORS; i++) {
        __builtin_memcpy(state->vectors[i], &machine->guest.guest_YMM0 + i, YMM_BYTES);
        if (shadow->is_narrowed[i])
            __builtin_memset(state->vectors[i] + YMM_BYTES, 0, YMM_BYTES);
    }
    __asm__ volatile(EACH_VECTOR "vmovdqu64 64*\\n(%0), %%zmm\\n\n.endr\n" /**/
                     EACH_MASK "kmovq 8*\\n(%1), %%k\\n\n.endr"
                     :
                     : "r"(state->vectors), "r"(state->masks)
                     : "memory", VECTOR_CLOBBERS);
    return true;
}

void wide_vectors_store(void)
{
    if (!wide.is_used)
        return;
    struct wide_state *state = running_state();
    __asm__ volatile(EACH_VECTOR "vmovdqu64 %%zmm\\n, 64*\\n(%0)\n.endr\n" /**/
                     EACH_MASK "kmovq %%k\\n, 8*\\n(%1)\n.endr"
                     :
                     : "r"(state->vectors), "r"(state->masks)
                     : "memory");
}

static void thread_ended(struct thread *thread)
{
    platform_free(thread->attached[wide.slot]);
}

/* One that still has `interrupted` was given up, and nothing goes back from it. */
static void stack_ended(struct stack *stack)
{
    void *saved = stack->attached[wide.slot];
    if (saved && !stack->interrupted && running.thread) {
        platform_free(running.thread->attached[wide.slot]);
        running.thread->attached[wide.slot] = saved;
    } else {
        platform_free(saved);
    }
}

IRSB *wide_vectors_follow(IRSB *block)
{
    if (!wide.is_offered)
        return block;
    IRSB *out = deepCopyIRSBExceptStmts(block);
    Addr address = 0;
    for (Int i = 0; i < block->stmts_used; i++) {
        IRStmt *statement = block->stmts[i];
        addStmtToIRSB(out, statement);
        if (statement->tag == Ist_IMark)
            address = statement->Ist.IMark.addr;
        if (statement->tag != Ist_Put)
            continue;
        size_t number =
            ((size_t)statement->Ist.Put.offset - offsetof(VexGuestArchState, guest_YMM0)) /
            YMM_BYTES;
        if (number < N_VEX_VECTORS && scan_instruction(address).encoding == X86_VEX)
            addStmtToIRSB(out, IRStmt_Put(SECOND_SHADOW_OFFSET(is_narrowed) + (Int)number,
                                          IRExpr_Const(IRConst_U8(true))));
    }
    return out;
}

const struct module wide_vectors_module = {
    .start = start,
    .thread_ended = thread_ended,
    .stack_ended = stack_ended,
};
