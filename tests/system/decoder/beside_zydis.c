/* Compares all that the decoder says with Zydis. */
#include "tests/system/decoder/samples.h"

#include <Zydis/Zydis.h>
#include <string.h>

enum {
    ARITHMETIC_FLAGS = ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_AF | ZYDIS_CPUFLAG_ZF |
                       ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF,
};

static ZydisDecodedInstruction theirs;
static ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];

/* `names` has a space around each. */
static bool is_among(const char *name, const char *names)
{
    size_t length = strlen(name);
    for (const char *at = names; (at = strstr(at + 1, name));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static bool is_named(const char *names)
{
    return is_among(ZydisMnemonicGetString(theirs.mnemonic), names);
}

static bool is_in_category(const char *names)
{
    return is_among(ZydisCategoryGetString(theirs.meta.category), names);
}

static bool names_class(ZydisRegisterClass class)
{
    for (int i = 0; i < theirs.operand_count; i++)
        if (operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
            ZydisRegisterGetClass(operands[i].reg.value) == class)
            return true;
    return false;
}

static bool has_prefix(unsigned first, unsigned last, int n_prefixes)
{
    for (int i = 0; i < n_prefixes; i++)
        if (theirs.raw.prefixes[i].value >= first && theirs.raw.prefixes[i].value <= last)
            return true;
    return false;
}

static bool has(unsigned prefix)
{
    return has_prefix(prefix, prefix, theirs.raw.prefix_count);
}

static unsigned number_of(ZydisRegister name)
{
    if (name == ZYDIS_REGISTER_RIP || name == ZYDIS_REGISTER_EIP)
        return X86_RIP;
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15 ? whole - ZYDIS_REGISTER_RAX
                                                                      : X86_NO_REGISTER;
}

static const ZydisDecodedOperand *find_address(void)
{
    for (int i = 0; i < theirs.operand_count; i++)
        if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
            operands[i].encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM)
            return &operands[i];
    return NULL;
}

static bool is_special(void)
{
    if (is_named(" rdtscp rdsspd rdsspq endbr32 endbr64 clflush "))
        return false;
    return theirs.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED || names_class(ZYDIS_REGCLASS_SEGMENT) ||
           theirs.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
           is_in_category(" SYSCALL SYSRET INTERRUPT IO IOSTRINGOP XSAVE XSAVEOPT RDWRFSGS PKU CET "
                          "VTX SGX AMX_TILE KEYLOCKER KEYLOCKER_WIDE UINTR WAITPKG PT ENQCMD "
                          "TSX_LDTRK CLZERO RDPRU PCONFIG ") ||
           (is_in_category(" SYSTEM ") && !is_named(" rdtsc ")) ||
           is_named(" cpuid ud0 ud1 ud2 iret iretd iretq cli sti pushf pushfq popf popfq loop "
                    "loope loopne jrcxz jecxz xbegin xend xabort xtest fxsave fxsave64 fxrstor "
                    "fxrstor64 monitor mwait monitorx mwaitx mcommit ");
}

static enum x86_kind kind_of_transfer(void)
{
    bool is_direct = theirs.raw.imm[0].is_relative;
    switch (theirs.meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return X86_BRANCH;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return is_direct ? X86_JUMP : X86_JUMP_INDIRECT;
    case ZYDIS_CATEGORY_CALL:
        return is_direct ? X86_CALL : X86_CALL_INDIRECT;
    case ZYDIS_CATEGORY_RET:
        return theirs.operand_count_visible ? X86_SPECIAL : X86_RETURN;
    default:
        return X86_PLAIN;
    }
}

static enum x86_kind expected_kind(void)
{
    bool has_address = theirs.attributes & ZYDIS_ATTRIB_HAS_MODRM && theirs.raw.modrm.mod != 3;
    bool is_relative = has_address && theirs.raw.modrm.mod == 0 && theirs.raw.modrm.rm == 5;
    if (is_special() || has(0x65) || has_prefix(0x40, 0x4f, theirs.raw.prefix_count - 1) ||
        (has(0x67) && is_relative))
        return X86_SPECIAL;
    enum x86_kind transfer = kind_of_transfer();
    if (transfer != X86_PLAIN)
        return (has(0x66) && !theirs.raw.rex.W) || (has(0x67) && has_address) ? X86_SPECIAL
                                                                              : transfer;
    if (is_in_category(" STRINGOP ") && (has(0xf2) || has(0xf3)))
        return has(0x67) ? X86_SPECIAL : X86_REPEATED;
    /* These two count as MMX's even with a memory operand in place of the register. */
    bool uses_stack = names_class(ZYDIS_REGCLASS_MMX) || is_in_category(" X87_ALU FCMOV ") ||
                      is_named(" cvtpi2ps cvtpi2pd emms femms ");
    return uses_stack ? X86_FLOATING_STACK : X86_PLAIN;
}

static void check_address(const struct x86_instruction *ours)
{
    const ZydisDecodedOperand *address = find_address();
    bool has_modrm = theirs.attributes & ZYDIS_ATTRIB_HAS_MODRM;
    EXPECT(ours->modrm_at == (has_modrm ? theirs.raw.modrm.offset : 0));
    EXPECT(ours->has_address == (address != NULL));
    if (theirs.raw.imm[0].is_relative && ours->kind != X86_SPECIAL) {
        EXPECT(ours->displacement == theirs.raw.imm[0].value.s);
        EXPECT(ours->displacement_at == theirs.raw.imm[0].offset);
    }
    if (ours->kind == X86_JUMP_INDIRECT || ours->kind == X86_CALL_INDIRECT)
        EXPECT(address || ours->base == number_of(operands[0].reg.value));
    if (!address)
        return;
    bool gathers = address->mem.type == ZYDIS_MEMOP_TYPE_VSIB;
    /* Zydis 4.0 takes %r13d for a base there, where the manuals have none. */
    bool has_no_base =
        theirs.raw.modrm.mod == 0 && theirs.raw.modrm.rm == 4 && theirs.raw.sib.base == 5;
    EXPECT(ours->base == (has_no_base ? X86_NO_REGISTER : number_of(address->mem.base)));
    EXPECT(!!(ours->traits & X86_GATHERS) == gathers);
    EXPECT(ours->index == (gathers ? ZydisRegisterGetId(address->mem.index) & 15U
                                   : number_of(address->mem.index)));
    EXPECT(ours->index == X86_NO_REGISTER || 1 << ours->scale_log2 == address->mem.scale);
    EXPECT(ours->displacement == theirs.raw.disp.value);
    EXPECT(ours->displacement_at == theirs.raw.disp.offset);
}

static void check_registers(const struct x86_instruction *ours)
{
    unsigned used = 0;
    for (int i = 0; i < theirs.operand_count; i++) {
        const ZydisDecodedOperand *operand = &operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            used |= 1U << number_of(operand->reg.value);
        else if (operand == find_address())
            used |= 1U << ours->base | (ours->traits & X86_GATHERS ? 0 : 1U << ours->index);
        else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            used |= 1U << number_of(operand->mem.base) | 1U << number_of(operand->mem.index);
    }
    used &= 0xffff;
    if (is_named(" xlat "))
        used |= 1;
    if (is_in_category(" WIDENOP NOP ") || is_named(" pause "))
        return;
    EXPECT(!(used & ~ours->registers));
    EXPECT(ours->registers == used || ours->traits & X86_MAY_FAULT);
}

static void check_traits(const struct x86_instruction *ours)
{
    const ZydisAccessedFlags *flags = theirs.cpu_flags;
    unsigned defined = (flags->modified | flags->set_0 | flags->set_1) & ARITHMETIC_FLAGS;
    bool uses_flags = (defined | flags->undefined | flags->tested) & ARITHMETIC_FLAGS;
    if (is_named(" and or xor test "))
        defined |= ZYDIS_CPUFLAG_AF;
    /* Zydis 4.0 overlooks that these clear four flags. */
    if (is_named(" vptest vtestps vtestpd "))
        defined = ARITHMETIC_FLAGS;
    bool overwrites = defined == ARITHMETIC_FLAGS && !(flags->tested & ARITHMETIC_FLAGS) &&
                      ours->kind != X86_REPEATED;
    EXPECT(!!(ours->traits & X86_OVERWRITES_FLAGS) == overwrites);
    EXPECT(!!(ours->traits & X86_IGNORES_FLAGS) == !uses_flags);

    bool touches_memory = false;
    for (int i = 0; i < theirs.operand_count; i++)
        touches_memory |= operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY;
    touches_memory &=
        !is_in_category(" WIDENOP NOP PREFETCH PREFETCHWT1 CLDEMOTE ") && !is_named(" lea ");
    EXPECT(!!(ours->traits & X86_TOUCHES_MEMORY) == touches_memory);
    EXPECT(ours->traits & X86_MAY_FAULT ||
           !(touches_memory || is_named(" div idiv ") ||
             theirs.meta.exception_class == ZYDIS_EXCEPTION_CLASS_SSE2 ||
             theirs.meta.exception_class == ZYDIS_EXCEPTION_CLASS_SSE3 ||
             theirs.meta.exception_class == ZYDIS_EXCEPTION_CLASS_AVX2 ||
             theirs.meta.exception_class == ZYDIS_EXCEPTION_CLASS_AVX3));
    EXPECT(!!(ours->traits & X86_USES_AVX512) ==
           (ours->encoding == X86_EVEX || names_class(ZYDIS_REGCLASS_MASK)));
    EXPECT(!!(ours->traits & X86_USES_FS) == has(0x64));
    EXPECT(!!(ours->traits & X86_SHORT_ADDRESS) == has(0x67));
}

/* AMD's XOP, FMA4's companions in it, and 3DNow; VIA's PadLock; Intel's Knights Corner. */
static bool is_given_up(void)
{
    return theirs.encoding == ZYDIS_INSTRUCTION_ENCODING_XOP ||
           theirs.encoding == ZYDIS_INSTRUCTION_ENCODING_3DNOW ||
           theirs.encoding == ZYDIS_INSTRUCTION_ENCODING_MVEX || is_in_category(" PADLOCK ") ||
           strncmp(ZydisISAExtGetString(theirs.meta.isa_ext), "KNC", 3) == 0;
}

bool check_sample(const uint8_t *bytes, const struct x86_instruction *ours)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MPX, false);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, SAMPLE_BYTES, &theirs, operands))) {
        EXPECT(ours->kind == X86_UNKNOWN || ours->traits & X86_MAY_FAULT);
        EXPECT(ours->kind == X86_PLAIN || ours->kind >= X86_FLOATING_STACK);
        return false;
    }
    if (is_given_up() || ours->length == X86_REQUEST_BYTES)
        return false;
    EXPECT(ours->kind == expected_kind());
    if (ours->kind == X86_UNKNOWN)
        return true;
    EXPECT(ours->length == theirs.length);
    EXPECT(ours->map == theirs.opcode_map && ours->opcode == theirs.opcode);
    EXPECT(ours->prefix_end ==
           theirs.raw.prefix_count - !!(theirs.attributes & ZYDIS_ATTRIB_HAS_REX));
    check_address(ours);
    if (ours->kind < X86_FLOATING_STACK) {
        check_registers(ours);
        check_traits(ours);
    }
    return true;
}
