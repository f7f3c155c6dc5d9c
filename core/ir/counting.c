#include "core/ir/counting.h"

#include "core/calls/routes.h"
#include "core/valgrind/emit.h"

/* Whether the code so far may have left something in `open_block`. */
static bool is_block_open;

static void add_to_counter(IRSB *out, IRExpr *offset, uint64_t amount)
{
    IRExpr *base = emit_get_word(out, REGISTER_OFFSET(counters));
    /* An address that is used once folds into its load or store. */
    IRExpr *load_address = emit_word_op(out, WORD_OP(Add, ), base, offset);
    IRExpr *old = emit_value(out, Ity_I64, IRExpr_Load(HOST_ORDER, Ity_I64, load_address));
    IRExpr *sum = emit_add_64(out, old, amount);
    IRExpr *store_address = emit_word_op(out, WORD_OP(Add, ), base, offset);
    addStmtToIRSB(out, IRStmt_Store(HOST_ORDER, store_address, sum));
}

static void set_open_block(IRSB *out, uint32_t value)
{
    addStmtToIRSB(out, IRStmt_Put(REGISTER_OFFSET(open_block), IRExpr_Const(IRConst_U32(value))));
}

void counting_allow_stop(IRSB *out)
{
    is_block_open = true;
    set_open_block(out, STOPPED_BETWEEN_INSTRUCTIONS);
}

void counting_add_block(IRSB *out, uint32_t block, bool may_fault)
{
    is_block_open |= may_fault;
    if (may_fault)
        set_open_block(out, block + 1);
    add_to_counter(out, emit_word(block * sizeof(uint64_t)), 1);
}

void counting_add_stub(IRSB *out, uint32_t n_instructions)
{
    IRExpr *field =
        emit_word_op(out, WORD_OP(Add, ), emit_get_word(out, REGISTER_OFFSET(stub_site)),
                                  emit_word(offsetof(struct call_site, stub_counter_offset)));
    add_to_counter(out, emit_value(out, WORD_TYPE, IRExpr_Load(HOST_ORDER, WORD_TYPE, field)),
                   n_instructions);
}

void counting_add_progress(IRSB *out, uint32_t n_instructions, Addr ip)
{
    /* VEX would put a load off until its use, but not past this write. */
    if (is_block_open)
        addStmtToIRSB(out, IRStmt_Put(out->offsIP, emit_word(ip)));
    is_block_open = false;
    IRExpr *before = emit_value(out, Ity_I32, IRExpr_Get(REGISTER_OFFSET(n_instructions), Ity_I32));
    IRExpr *wide = emit_value(out, Ity_I64, IRExpr_Unop(Iop_32Uto64, before));
    addStmtToIRSB(out,
                  IRStmt_Put(REGISTER_OFFSET(progress), emit_add_64(out, wide, n_instructions)));
}
