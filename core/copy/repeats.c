#include "core/copy/repeats.h"

#include "core/copy/scan.h"
#include "core/ir/memory_use.h"
#include "core/valgrind/emit.h"

enum {
    LOAD_STRING = 0xac,
    COUNT_OFFSET = offsetof(VexGuestArchState, guest_RCX),
};

static bool is_repeated_load(const struct x86_instruction *instruction)
{
    return instruction->kind == X86_REPEATED && (instruction->opcode & ~1) == LOAD_STRING;
}

Int repeats_limit_block(Addr address, Int n_instructions)
{
    for (Int i = 0; i < n_instructions && n_instructions > 1; i++) {
        struct x86_instruction instruction = scan_instruction(address);
        if (is_repeated_load(&instruction))
            return i ? i : 1;
        if (instruction.kind != X86_PLAIN && instruction.kind != X86_FLOATING_STACK &&
            instruction.kind != X86_SPECIAL)
            break;
        address += instruction.length;
    }
    return n_instructions;
}

/* Makes it one turn of a loop, as VEX has for the others. */
static IRSB *repeat_load(const IRSB *in, Addr address)
{
    IRSB *out = deepCopyIRSBExceptStmts(in);
    IRExpr *count = NULL;
    for (Int i = 0; i < in->stmts_used; i++) {
        addStmtToIRSB(out, in->stmts[i]);
        if (in->stmts[i]->tag != Ist_IMark || in->stmts[i]->Ist.IMark.addr != address)
            continue;
        count = emit_get_word(out, COUNT_OFFSET);
        IRExpr *is_done = emit_value(out, Ity_I1, IRExpr_Binop(Iop_CmpEQ64, count, emit_word(0)));
        IRConst *next = IRConst_U64(address + in->stmts[i]->Ist.IMark.len);
        addStmtToIRSB(out, IRStmt_Exit(is_done, Ijk_Boring, next, in->offsIP));
    }
    addStmtToIRSB(out, IRStmt_Put(COUNT_OFFSET, emit_add_64(out, count, UINT64_MAX)));
    out->next = emit_word(address);
    return out;
}

static Addr last_address(const IRSB *block)
{
    for (Int i = block->stmts_used; i-- > 0;)
        if (block->stmts[i]->tag == Ist_IMark)
            return block->stmts[i]->Ist.IMark.addr;
    return 0;
}

/* Moves the write of %rcx behind the accesses. */
static void delay_count(IRSB *block, Addr address)
{
    /* VEX may have unrolled it. */
    bool is_inside = false;
    Int write = -1;
    for (Int i = 0; i < block->stmts_used; i++) {
        IRStmt *statement = block->stmts[i];
        if (statement->tag == Ist_IMark) {
            is_inside = statement->Ist.IMark.addr == address;
            write = -1;
        } else if (is_inside && statement->tag == Ist_Put &&
                   statement->Ist.Put.offset == COUNT_OFFSET) {
            write = i;
        } else if (write >= 0 && memory_use_of(block, statement).address) {
            IRStmt *count = block->stmts[write];
            for (; write < i; write++)
                block->stmts[write] = block->stmts[write + 1];
            block->stmts[write] = count;
        }
    }
}

IRSB *repeats_mend(IRSB *block)
{
    Addr address = last_address(block);
    struct x86_instruction instruction = scan_instruction(address);
    if (is_repeated_load(&instruction))
        return block->jumpkind == Ijk_Boring ? repeat_load(block, address) : block;
    if (instruction.kind == X86_REPEATED)
        delay_count(block, address);
    return block;
}
