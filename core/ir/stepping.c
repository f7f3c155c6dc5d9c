#include "core/ir/stepping.h"

#include "core/arch/arch.h"
#include "core/calls/running.h"
#include "core/ir/exits.h"
#include "core/ir/retry.h"
#include "core/valgrind/emit.h"
#include "core/valgrind/precision.h"

IRSB *stepping_prepare(const IRSB *in, const VgCallbackClosure *closure, bool is_stepwise)
{
    static bool is_exact;
    if (is_stepwise == is_exact)
        return NULL;
    is_exact = is_stepwise;
    precision_require_exact(is_exact);
    return is_exact ? retry_block(in, closure) : NULL;
}

void stepping_add_mark(IRSB *out, IRStmt *mark, bool is_entry)
{
    counting_allow_stop(out);
    if (is_entry)
        addStmtToIRSB(
            out, IRStmt_Put(REGISTER_OFFSET(sp_before_stop), emit_get_word(out, ARCH_SP_OFFSET)));
    addStmtToIRSB(out, mark);
    if (!is_entry)
        return;
    /* Valgrind leaves the block only if gdb changes the program counter, and a call of the very
     * function that it stopped at does not. */
    IRExpr *was_called =
        emit_value(out, Ity_I1,
                   IRExpr_Binop(WORD_OP(CmpNE, ), emit_get_word(out, ARCH_SP_OFFSET),
                                        emit_get_word(out, REGISTER_OFFSET(sp_before_stop))));
    IRConst *again = emit_word(mark->Ist.IMark.addr + mark->Ist.IMark.delta)->Iex.Const.con;
    addStmtToIRSB(out, IRStmt_Exit(was_called, Ijk_Yield, again, out->offsIP));
}

static UWord steps_to(Addr target, UWord is_taken)
{
    if (!is_taken || !valgrind_single_stepping())
        return false;
    VG_(helperc_invalidate_if_not_gdbserved)(target);
    return true;
}

/* The usual jump may be chained to the very translation that the step discards. */
static void add_way_for_step(IRSB *out, IRJumpKind kind, IRConst *target, IRExpr *is_taken)
{
    IRDirty *call =
        emit_call(out, NULL, HELPER(steps_to), mkIRExprVec_2(IRExpr_Const(target), is_taken));
    call->tmp = newIRTemp(out->tyenv, WORD_TYPE);
    if (!exits_is_branch(kind))
        return;
    addStmtToIRSB(out, IRStmt_Put(offsetof(VexGuestArchState, guest_CMLEN), emit_word(0)));
    IRExpr *steps = emit_value(
        out, Ity_I1, IRExpr_Binop(WORD_OP(CmpNE, ), IRExpr_RdTmp(call->tmp), emit_word(0)));
    addStmtToIRSB(out, IRStmt_Exit(steps, Ijk_InvalICache, target, out->offsIP));
}

IRSB *stepping_follow_exits(const IRSB *block)
{
    IRSB *out = deepCopyIRSBExceptStmts(block);
    for (Int i = 0; i < block->stmts_used; i++) {
        IRStmt *statement = block->stmts[i];
        if (statement->tag == Ist_Exit && exits_is_branch(statement->Ist.Exit.jk))
            add_way_for_step(out, statement->Ist.Exit.jk, statement->Ist.Exit.dst,
                             emit_bit_as_word(out, statement->Ist.Exit.guard));
        addStmtToIRSB(out, statement);
    }
    if (block->next->tag == Iex_Const)
        add_way_for_step(out, block->jumpkind, block->next->Iex.Const.con, emit_word(true));
    return out;
}
