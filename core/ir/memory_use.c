#include "core/ir/memory_use.h"

/* The address that the current instruction has just read, or NULL. */
static const IRExpr *loaded_from;

static Int size_of(const IRSB *block, const IRExpr *value)
{
    return sizeofIRType(typeOfIRExpr(block->tyenv, value));
}

static struct memory_use use_by_guarded_load(const IRLoadG *load)
{
    IRType widened = Ity_INVALID;
    IRType loaded = Ity_INVALID;
    typeOfIRLoadGOp(load->cvt, &widened, &loaded);
    return (struct memory_use){ load->addr, sizeofIRType(loaded), true, false, load->guard };
}

static struct memory_use use_by_swap(const IRSB *block, const IRCAS *swap)
{
    return (struct memory_use){ swap->addr, size_of(block, swap->dataLo) * (swap->dataHi ? 2 : 1),
                                true, true, .is_swap = true };
}

static struct memory_use use_by_reservation(const IRSB *block, const IRStmt *statement)
{
    IRExpr *stored = statement->Ist.LLSC.storedata;
    IRExpr *value = stored ? stored : IRExpr_RdTmp(statement->Ist.LLSC.result);
    return (struct memory_use){ statement->Ist.LLSC.addr, size_of(block, value), !stored, stored };
}

static struct memory_use use_by_helper(const IRDirty *helper)
{
    return (struct memory_use){ helper->mAddr, helper->mSize, helper->mFx != Ifx_Write,
                                helper->mFx != Ifx_Read, helper->guard };
}

struct memory_use memory_use_of(const IRSB *block, const IRStmt *statement)
{
    switch (statement->tag) {
    case Ist_WrTmp: {
        const IRExpr *value = statement->Ist.WrTmp.data;
        return value->tag == Iex_Load
                   ? (struct memory_use){ value->Iex.Load.addr, sizeofIRType(value->Iex.Load.ty),
                                          true }
                   : (struct memory_use){ NULL };
    }
    case Ist_Store:
        return (struct memory_use){ statement->Ist.Store.addr,
                                    size_of(block, statement->Ist.Store.data), false, true };
    case Ist_StoreG: {
        const IRStoreG *store = statement->Ist.StoreG.details;
        return (struct memory_use){ store->addr, size_of(block, store->data), false, true,
                                    store->guard };
    }
    case Ist_LoadG:
        return use_by_guarded_load(statement->Ist.LoadG.details);
    case Ist_CAS:
        return use_by_swap(block, statement->Ist.CAS.details);
    case Ist_LLSC:
        return use_by_reservation(block, statement);
    case Ist_Dirty:
        return use_by_helper(statement->Ist.Dirty.details);
    default:
        return (struct memory_use){ NULL };
    }
}

struct memory_use memory_use_follow(const IRSB *block, const IRStmt *statement)
{
    struct memory_use use = memory_use_of(block, statement);
    /* VEX spells an atomic update as a load and then a swap. That is one read, as on the CPU. */
    if (statement->tag == Ist_CAS && loaded_from && eqIRAtom(loaded_from, use.address))
        use.is_read = false;
    if (statement->tag == Ist_IMark || use.address)
        loaded_from = statement->tag == Ist_WrTmp ? use.address : NULL;
    return use;
}

static bool is_division(const IRExpr *value)
{
    return value->tag == Iex_Binop && value->Iex.Binop.op >= Iop_DivU32 &&
           value->Iex.Binop.op <= Iop_DivModU32to32;
}

bool memory_use_may_fault(const IRStmt *statement)
{
    switch (statement->tag) {
    case Ist_WrTmp:
        return statement->Ist.WrTmp.data->tag == Iex_Load || is_division(statement->Ist.WrTmp.data);
    case Ist_NoOp:
    case Ist_IMark:
    case Ist_AbiHint:
    case Ist_Put:
    case Ist_PutI:
        return false;
    default:
        return true;
    }
}
