#include "core/ir/guesses.h"

#include "core/calls/running.h"
#include "core/code/code_map.h"
#include "core/valgrind/emit.h"
#include "core/valgrind/system.h"

/* Another file's mapping may reach past its end, where a read would raise SIGBUS. */
static bool is_in_own_file(Addr address)
{
    const NSegment *code = VG_(am_find_nsegment)(VG_(get_IP)(running.thread->tid));
    const NSegment *data = VG_(am_find_nsegment)(address);
    return code && data && data->ino == code->ino && data->dev == code->dev;
}

/* As for a call through the GOT. 0 unless the temporary is loaded from a fixed address. */
static Addr loaded_value(const IRSB *in, IRTemp temporary)
{
    for (Int i = in->stmts_used; i-- > 0;) {
        const IRStmt *statement = in->stmts[i];
        if (statement->tag != Ist_WrTmp || statement->Ist.WrTmp.tmp != temporary)
            continue;
        const IRExpr *data = statement->Ist.WrTmp.data;
        Addr value = 0;
        if (data->tag == Iex_Load && data->Iex.Load.addr->tag == Iex_Const &&
            is_in_own_file(constant_word(data->Iex.Load.addr)))
            client_read(constant_word(data->Iex.Load.addr), &value, sizeof value);
        return value;
    }
    return 0;
}

static Addr likely_target(const IRSB *in)
{
    if (in->jumpkind == Ijk_Ret)
        return running.stack->top->return_address;
    if (in->jumpkind != Ijk_Call && in->jumpkind != Ijk_Boring)
        return 0;
    Addr target = loaded_value(in, in->next->Iex.RdTmp.tmp);
    if (!target)
        return 0;
    /* It is not bound yet. */
    struct place place = code_map_find(target);
    return place_is_stub(&place) ? 0 : target;
}

void guesses_add_exit(IRSB *out, const IRSB *in)
{
    Addr target = in->next->tag == Iex_RdTmp ? likely_target(in) : 0;
    if (!target)
        return;
    IRExpr *guess = emit_word(target);
    IRExpr *is_right = emit_value(out, Ity_I1, IRExpr_Binop(WORD_OP(CmpEQ, ), in->next, guess));
    addStmtToIRSB(out, IRStmt_Exit(is_right, Ijk_Boring, guess->Iex.Const.con, in->offsIP));
}
