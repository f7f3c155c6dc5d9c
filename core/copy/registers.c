#include "core/copy/registers.h"

#include "core/copy/routines.h"
#include "core/copy/second_shadow.h"
#include "core/copy/wide_vectors.h"
#include "core/valgrind/system.h"

#include <cpuid.h>

enum {
    /* The arithmetic ones, and the direction. VEX keeps the others. */
    LOADED_FLAGS = 0xcd5,
    /* In the place of the operation that VEX computes them from. */
    FLAGS_ARE_LOADED = 0xffff,
    FIRST_MXCSR = 0x1f80,
    ROUNDING_SHIFT = 13,
    ROUNDING_MASK = 3,
    /* In XCR0. */
    VECTOR_COMPONENTS = 6,
    AUXILIARY_CAPABILITIES_2 = 26,
    CAPABILITY_BASES = 2,
};

#define EACH_VECTOR ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"

static bool may_write_bases;

/* Valgrind's copy of this vector is its own idea of the CPU. */
static bool kernel_lets_write_bases(void)
{
    SysRes opened = VG_(open)("/proc/self/auxv", VKI_O_RDONLY, 0);
    if (sr_isError(opened))
        return false;
    UWord pairs[64][2];
    Int size_bytes = VG_(read)((Int)sr_Res(opened), pairs, sizeof pairs);
    VG_(close)((Int)sr_Res(opened));
    for (Int i = 0; i < size_bytes / (Int)sizeof *pairs; i++)
        if (pairs[i][0] == AUXILIARY_CAPABILITIES_2)
            return pairs[i][1] & CAPABILITY_BASES;
    return false;
}

static void set_guest_word(ThreadId tid, PtrdiffT offset, ULong value)
{
    VG_(set_shadow_regs_area)(tid, 0, offset, sizeof value, (const UChar *)&value);
}

/* The kernel starts a handler in the usual modes, and Valgrind in those that it interrupted. They
 * are in its frame by the time that it sets the handler's address. */
static void on_register_written(CorePart part, ThreadId tid, PtrdiffT offset, SizeT size_bytes)
{
    (void)size_bytes;
    if (part != Vg_CoreSignal || offset != offsetof(VexGuestArchState, guest_RIP))
        return;
    set_guest_word(tid, offsetof(VexGuestArchState, guest_DFLAG), 1);
    set_guest_word(tid, offsetof(VexGuestArchState, guest_SSEROUND), Irrm_NEAREST);
    set_guest_word(tid, offsetof(VexGuestArchState, guest_FPROUND), Irrm_NEAREST);
    const uint32_t no_changes = 0;
    PtrdiffT place = offsetof(struct second_shadow, mxcsr_changes);
    VG_(set_shadow_regs_area)(tid, 2, place, sizeof no_changes, (const UChar *)&no_changes);
}

const char *registers_init(void)
{
    if (VALGRIND_USES_AVX)
        return "livegrind is linked with a Valgrind that was compiled for AVX";
    unsigned basic = 0;
    unsigned extended = 0;
    unsigned ignored = 0;
    __get_cpuid(1, &ignored, &ignored, &basic, &ignored);
    __get_cpuid_count(7, 0, &ignored, &extended, &ignored, &ignored);
    uint32_t components = 0;
    if (basic & bit_OSXSAVE)
        __asm__("xgetbv" : "=a"(components) : "c"(0) : "rdx");
    if (!(basic & bit_AVX) || (components & VECTOR_COMPONENTS) != VECTOR_COMPONENTS ||
        !(extended & bit_BMI2))
        return "this CPU lacks AVX or BMI2";
    may_write_bases = kernel_lets_write_bases();
    VG_(track_post_reg_write)(on_register_written);
    return NULL;
}

bool registers_set_bases(struct bases *real, struct bases wanted)
{
    if (may_write_bases && real->fs != wanted.fs)
        __asm__ volatile("wrfsbase %0" : : "r"(wanted.fs));
    else if (real->fs != wanted.fs &&
             system_call(__NR_arch_prctl, VKI_ARCH_SET_FS, wanted.fs, 0, 0))
        return false;
    real->fs = wanted.fs;
    if (may_write_bases && real->gs != wanted.gs)
        __asm__ volatile("wrgsbase %0" : : "r"(wanted.gs));
    else if (real->gs != wanted.gs &&
             system_call(__NR_arch_prctl, VKI_ARCH_SET_GS, wanted.gs, 0, 0))
        return false;
    real->gs = wanted.gs;
    return true;
}

/* Some CPUs run SSE slowly once an upper half has been written, even with zeros. */
static void load_upper_halves(const VexGuestArchState *guest)
{
    const uint64_t(*words)[4] = (const void *)&guest->guest_YMM0;
    uint64_t any = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < N_VEX_VECTORS; i++)
        any |= words[i][2] | words[i][3];
    if (any)
        __asm__ volatile(EACH_VECTOR "vmovdqu 32*\\n(%0), %%ymm\\n\n.endr"
                         :
                         : "r"(words)
                         : "memory", VECTOR_CLOBBERS);
    else
        __asm__ volatile("vzeroupper");
}

static void set_mxcsr(uint32_t value)
{
    __asm__ volatile("ldmxcsr %0" : : "m"(value));
}

void registers_load(struct machine *machine)
{
    VexGuestArchState *guest = &machine->guest;
    struct second_shadow *shadow = second_shadow_of(machine);
    shared.flags = LibVEX_GuestAMD64_get_rflags(guest);
    guest->guest_CC_OP = FLAGS_ARE_LOADED;
    set_mxcsr((shadow->mxcsr_changes ^ FIRST_MXCSR) |
              (uint32_t)(guest->guest_SSEROUND & ROUNDING_MASK) << ROUNDING_SHIFT);
    if (!wide_vectors_load(machine))
        load_upper_halves(guest);
    __builtin_memset(shadow->is_narrowed, 0, sizeof shadow->is_narrowed);
}

void registers_store(struct machine *machine)
{
    VexGuestArchState *guest = &machine->guest;
    /* Else a call from gdb has returned, and the flags and modes from before it are back. */
    bool is_current = guest->guest_CC_OP == FLAGS_ARE_LOADED;
    if (LIKELY_TRUE(is_current))
        wide_vectors_store();
    uint32_t mxcsr = 0;
    __asm__ volatile(EACH_VECTOR "vextractf128 $1, %%ymm\\n, 32*\\n+16(%1)\n.endr\n"
                                 "vzeroupper; emms; stmxcsr %0"
                     : "=m"(mxcsr)
                     : "r"(&guest->guest_YMM0)
                     : "memory");
    set_mxcsr(FIRST_MXCSR);
    if (RARELY_TRUE(!is_current))
        return;
    guest->guest_SSEROUND = mxcsr >> ROUNDING_SHIFT & ROUNDING_MASK;
    second_shadow_of(machine)->mxcsr_changes =
        (mxcsr ^ FIRST_MXCSR) & ~((uint32_t)ROUNDING_MASK << ROUNDING_SHIFT);
    ULong identifies = guest->guest_IDFLAG;
    ULong checks_alignment = guest->guest_ACFLAG;
    LibVEX_GuestAMD64_put_rflags(shared.flags & LOADED_FLAGS, guest);
    guest->guest_IDFLAG = identifies;
    guest->guest_ACFLAG = checks_alignment;
}
