#include "tools/accesses/access_ir.h"

#include "core/ir/emit.h"
#include "core/ir/origins.h"
#include "tools/accesses/accesses.h"

static void add_call(IRSB *out, bool is_write, IRExpr *address, Int size_bytes, IRExpr *guard)
{
    if (origins_of(address) != ORIGIN_ANYWHERE)
        return;
    void *helper = is_write ? (void *)accesses_write : (void *)accesses_read;
    IRDirty *call = unsafeIRDirty_0_N(0, is_write ? "accesses_write" : "accesses_read",
                                      VG_(fnptr_to_fnentry)(helper),
                                      mkIRExprVec_2(address, emit_word((UWord)size_bytes)));
    if (guard)
        call->guard = guard;
    addStmtToIRSB(out, IRStmt_Dirty(call));
}

static Int size_of(const IRSB *out, const IRExpr *value)
{
    return sizeofIRType(typeOfIRExpr(out->tyenv, value));
}

static void add_guarded_load(IRSB *out, const IRLoadG *load)
{
    IRType widened = Ity_INVALID;
    IRType loaded = Ity_INVALID;
    typeOfIRLoadGOp(load->cvt, &widened, &loaded);
    add_call(out, false, load->addr, sizeofIRType(loaded), load->guard);
}

/* VEX spells an atomic update as a load and then a swap. That is one read, as on the CPU. */
static void add_swap(IRSB *out, const IRCAS *swap, bool was_read)
{
    Int size_bytes = size_of(out, swap->dataLo) * (swap->dataHi ? 2 : 1);
    if (!was_read)
        add_call(out, false, swap->addr, size_bytes, NULL);
    add_call(out, true, swap->addr, size_bytes, NULL);
}

static void add_helper(IRSB *out, const IRDirty *helper)
{
    if (helper->mFx == Ifx_Read || helper->mFx == Ifx_Modify)
        add_call(out, false, helper->mAddr, helper->mSize, helper->guard);
    if (helper->mFx == Ifx_Write || helper->mFx == Ifx_Modify)
        add_call(out, true, helper->mAddr, helper->mSize, helper->guard);
}

void access_ir_instrument(IRSB *out, const IRStmt *statement)
{
    static const IRExpr *loaded_from;
    const IRExpr *value = statement->tag == Ist_WrTmp ? statement->Ist.WrTmp.data : NULL;
    if (value && value->tag == Iex_Load) {
        loaded_from = value->Iex.Load.addr;
        add_call(out, false, value->Iex.Load.addr, sizeofIRType(value->Iex.Load.ty), NULL);
    } else if (statement->tag == Ist_IMark) {
        loaded_from = NULL;
    } else if (statement->tag == Ist_Store) {
        add_call(out, true, statement->Ist.Store.addr, size_of(out, statement->Ist.Store.data),
                 NULL);
    } else if (statement->tag == Ist_LoadG) {
        add_guarded_load(out, statement->Ist.LoadG.details);
    } else if (statement->tag == Ist_StoreG) {
        const IRStoreG *store = statement->Ist.StoreG.details;
        add_call(out, true, store->addr, size_of(out, store->data), store->guard);
    } else if (statement->tag == Ist_CAS) {
        const IRCAS *swap = statement->Ist.CAS.details;
        add_swap(out, swap, loaded_from && eqIRAtom(loaded_from, swap->addr));
    } else if (statement->tag == Ist_LLSC) {
        IRExpr *stored = statement->Ist.LLSC.storedata;
        add_call(out, stored != NULL, statement->Ist.LLSC.addr,
                 stored ? size_of(out, stored)
                        : sizeofIRType(typeOfIRTemp(out->tyenv, statement->Ist.LLSC.result)),
                 NULL);
    } else if (statement->tag == Ist_Dirty) {
        add_helper(out, statement->Ist.Dirty.details);
    }
}
