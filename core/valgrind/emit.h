/* Shorthand for adding flat VEX IR to a block, for either word size. */
#pragma once

#include "core/valgrind/api.h"

#if VG_WORDSIZE == 8
#define WORD_TYPE Ity_I64
#define WORD_OP(name, suffix) Iop_##name##64##suffix
#else
#define WORD_TYPE Ity_I32
#define WORD_OP(name, suffix) Iop_##name##32##suffix
#endif

#if defined(VG_BIGENDIAN)
#define HOST_ORDER Iend_BE
#else
#define HOST_ORDER Iend_LE
#endif

static inline IRExpr *emit_word(UWord value)
{
    return mkIRExpr_HWord(value);
}

static inline IRExpr *emit_pointer(const void *pointer)
{
    return emit_word((UWord)pointer);
}

static inline UWord word_in_constant(const IRConst *constant)
{
    return constant->tag == Ico_U64 ? (UWord)constant->Ico.U64 : constant->Ico.U32;
}

static inline UWord constant_word(const IRExpr *expression)
{
    return word_in_constant(expression->Iex.Const.con);
}

/* Names `value` with a temporary, so that it can be an operand. */
static inline IRExpr *emit_value(IRSB *out, IRType type, IRExpr *value)
{
    IRTemp temporary = newIRTemp(out->tyenv, type);
    addStmtToIRSB(out, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}

static inline IRExpr *emit_get_word(IRSB *out, Int offset)
{
    return emit_value(out, WORD_TYPE, IRExpr_Get(offset, WORD_TYPE));
}

static inline IRExpr *emit_word_op(IRSB *out, IROp op, IRExpr *left, IRExpr *right)
{
    return emit_value(out, WORD_TYPE, IRExpr_Binop(op, left, right));
}

static inline IRExpr *emit_bit_as_word(IRSB *out, IRExpr *bit)
{
    return emit_value(out, WORD_TYPE, IRExpr_Unop(WORD_OP(1Uto, ), bit));
}

static inline IRExpr *emit_add_64(IRSB *out, IRExpr *value, uint64_t amount)
{
    return emit_value(out, Ity_I64,
                      IRExpr_Binop(Iop_Add64, value, IRExpr_Const(IRConst_U64(amount))));
}

#define HELPER(function) #function, (void *)(function)

/* Adds a call, which may be changed until the next statement is added. `guard` may be NULL. */
static inline IRDirty *emit_call(IRSB *out, IRExpr *guard, const char *name, void *helper,
                                 IRExpr **arguments)
{
    IRDirty *call = unsafeIRDirty_0_N(0, name, VG_(fnptr_to_fnentry)(helper), arguments);
    if (guard)
        call->guard = guard;
    addStmtToIRSB(out, IRStmt_Dirty(call));
    return call;
}
