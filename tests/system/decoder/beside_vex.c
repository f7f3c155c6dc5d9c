/* Compares an instruction's memory shape, which comes from its form, with the addresses that VEX's
 * translation of the instruction itself computes. */
#include "core/copy/lone_instruction.h"
#include "core/copy/memory_shape.h"
#include "core/ir/memory_use.h"
#include "core/ir/origins.h"
#include "tests/system/decoder/samples.h"

#include <stdlib.h>
#include <string.h>

static VexGuestAMD64State guest;

void VG_(machine_get_VexArchInfo)(VexArch *arch, VexArchInfo *info)
{
    *arch = VexArchAMD64;
    LibVEX_default_VexArchInfo(info);
    info->endness = VexEndnessLE;
    info->hwcaps = VEX_HWCAPS_AMD64_SSE3 | VEX_HWCAPS_AMD64_SSSE3 | VEX_HWCAPS_AMD64_CX16 |
                   VEX_HWCAPS_AMD64_LZCNT | VEX_HWCAPS_AMD64_AVX | VEX_HWCAPS_AMD64_RDTSCP |
                   VEX_HWCAPS_AMD64_BMI | VEX_HWCAPS_AMD64_AVX2 | VEX_HWCAPS_AMD64_F16C;
}

void *VG_(memset)(void *start, Int byte, SizeT size_bytes)
{
    return memset(start, byte, size_bytes);
}

static void must_not_print(const HChar *text, SizeT size_bytes)
{
    (void)text;
    (void)size_bytes;
    abort();
}

__attribute__((constructor)) static void start_vex(void)
{
    VexControl control;
    LibVEX_default_VexControl(&control);
    LibVEX_Init(abort, must_not_print, 0, &control);
    for (size_t i = 0; i < sizeof guest; i++)
        ((uint8_t *)&guest)[i] = (uint8_t)random_word();
}

static bool evaluate(const IRSB *block, const IRExpr *value, uint64_t *result)
{
    uint64_t left = 0, right = 0;
    if (value->tag == Iex_Const) {
        const IRConst *constant = value->Iex.Const.con;
        *result = constant->tag == Ico_U8 ? constant->Ico.U8 : constant->Ico.U64;
        return true;
    }
    if (value->tag == Iex_Get) {
        memcpy(result, (uint8_t *)&guest + value->Iex.Get.offset, sizeof *result);
        return true;
    }
    for (Int i = 0; value->tag == Iex_RdTmp && i < block->stmts_used; i++) {
        const IRStmt *statement = block->stmts[i];
        if (statement->tag == Ist_WrTmp && statement->Ist.WrTmp.tmp == value->Iex.RdTmp.tmp)
            return evaluate(block, statement->Ist.WrTmp.data, result);
    }
    if (value->tag != Iex_Binop || !evaluate(block, value->Iex.Binop.arg1, &left) ||
        !evaluate(block, value->Iex.Binop.arg2, &right))
        return false;
    IROp op = value->Iex.Binop.op;
    *result = op == Iop_Add64   ? left + right
              : op == Iop_Sub64 ? left - right
                                : left << (right & 63);
    return op == Iop_Add64 || op == Iop_Sub64 || op == Iop_Shl64;
}

static uint64_t value_of(unsigned number)
{
    return number == X86_NO_REGISTER ? 0 : ((ULong *)&guest.guest_RAX)[number];
}

static void check_access(const struct shape_access *access, const IRSB *block,
                         const struct memory_use *use)
{
    uint64_t address = 0;
    EXPECT(evaluate(block, use->address, &address));
    EXPECT(address == value_of(access->base) + (value_of(access->index) << access->scale_log2) +
                          (uint64_t)access->displacement + access->adds_fs * guest.guest_FS_CONST);
    EXPECT(access->adds_fs ||
           shape_access_may_be_in_heap(access) == (origins_of(use->address) == ORIGIN_ANYWHERE));
    EXPECT(access->size_bytes == use->size_bytes);
    EXPECT(access->is_read == use->is_read && access->is_written == use->is_written);
    EXPECT(!use->guard || use->guard->tag == Iex_Const);
}

/* All else must be regular, or the engine would be slow for no reason. */
static bool may_be_irregular(const struct x86_instruction *instruction)
{
    unsigned code = instruction->map << 8U | instruction->opcode;
    bool tests_bit = (code & 0xfe7) == 0x1a3;
    bool is_masked = (code & 0xffc) == 0x22c || code == 0x28c || code == 0x28e;
    bool is_far = instruction->traits & X86_USES_FS &&
                  (instruction->base == X86_RIP || (code & 0xffc) == 0xa0);
    bool is_at_limit = instruction->displacement > INT32_MAX - 64;
    return instruction->kind == X86_SPECIAL || tests_bit || is_masked || is_far || is_at_limit ||
           code == 0xd7 || instruction->traits & (X86_GATHERS | X86_SHORT_ADDRESS);
}

/* VEX heeds it, and the CPU does not. */
static bool has_stray_rex(const uint8_t *bytes, const struct x86_instruction *instruction)
{
    for (unsigned i = 0; i < instruction->prefix_end; i++)
        if ((bytes[i] & 0xf0) == 0x40)
            return true;
    return false;
}

bool check_sample(const uint8_t *bytes, const struct x86_instruction *instruction)
{
    if (instruction->kind == X86_UNKNOWN || has_stray_rex(bytes, instruction))
        return false;
    VexControl control = vex_control;
    struct memory_shape shape = memory_shape_of((uintptr_t)bytes, instruction);
    bool is_known = memory_shape_is_known_to_vex((uintptr_t)bytes, instruction);
    EXPECT(memcmp(&control, &vex_control, sizeof control) == 0);
    EXPECT(vex_log_bytes == must_not_print && vex_failure_exit == abort);

    const IRSB *block = lone_instruction_translate(bytes);
    /* An invalid gather, such as one with a register twice, has a valid form. */
    if (!block && instruction->traits & X86_GATHERS)
        return false;
    /* Valgrind 3.19 asserts on rorx with a %rip-relative operand. */
    if (!block && instruction->map == 3 && instruction->opcode == 0xf0 &&
        instruction->base == X86_RIP)
        return false;
    EXPECT(is_known == (block != NULL));
    if (instruction->kind < X86_FLOATING_STACK && !(instruction->traits & X86_TOUCHES_MEMORY)) {
        EXPECT(shape.kind == SHAPE_REGULAR && shape.n_accesses == 0);
        return false;
    }
    EXPECT((shape.kind == SHAPE_UNKNOWN_TO_VEX) == !block);
    EXPECT(shape.kind != SHAPE_IRREGULAR || may_be_irregular(instruction));
    /* VEX sees that a constant address is misaligned, which the sample's place makes it. */
    if (!block || shape.kind != SHAPE_REGULAR || block->jumpkind == Ijk_SigSEGV)
        return false;
    unsigned n_accesses = 0;
    origins_begin(block);
    for (Int i = 0; i < block->stmts_used; i++) {
        origins_follow(block->stmts[i]);
        struct memory_use use = memory_use_follow(block, block->stmts[i]);
        if (use.address && n_accesses++ < shape.n_accesses)
            check_access(&shape.accesses[n_accesses - 1], block, &use);
    }
    EXPECT(n_accesses == shape.n_accesses);
    return n_accesses > 0;
}
