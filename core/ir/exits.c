#include "core/ir/exits.h"

#include "core/arch/arch.h"
#include "core/ir/flow.h"
#include "core/valgrind/emit.h"

bool exits_is_branch(IRJumpKind kind)
{
    return kind == Ijk_Boring || kind == Ijk_Call || kind == Ijk_Ret;
}

void exits_report_progress(struct translation *translation)
{
    if (translation->n_unreported)
        counting_add_progress(translation->out, translation->n_unreported,
                              translation->address + translation->mode);
    translation->n_unreported = 0;
}

#ifdef ARCH_STATE_REGISTER
static UWord read_state_register(void)
{
    UWord value = 0;
    __asm__("mov %0, " ARCH_STATE_REGISTER : "=r"(value));
    return value;
}

static IRExpr *emit_machine(IRSB *out)
{
    IRTemp machine = newIRTemp(out->tyenv, WORD_TYPE);
    emit_call(out, NULL, HELPER(read_state_register), mkIRExprVec_0())->tmp = machine;
    return IRExpr_RdTmp(machine);
}
#else
#define emit_machine(out) IRExpr_GSPTR()
#endif

/* `second` may be NULL. */
static void call_helper(struct translation *translation, IRExpr *guard, const char *name,
                        void *helper, IRExpr *first, IRExpr *second)
{
    if (guard)
        exits_report_progress(translation);
    IRExpr *n_instructions = emit_word(translation->n_unreported);
    translation->n_unreported = 0;
    IRExpr *machine = emit_machine(translation->out);
    IRExpr **arguments = second ? mkIRExprVec_4(machine, n_instructions, first, second)
                                : mkIRExprVec_3(machine, n_instructions, first);
    IRDirty *call = emit_call(translation->out, guard, name, helper, arguments);
    /* It reads guest registers too, but every one of them is up to date at an exit. */
    call->nFxState = 1;
    call->fxState[0] = (__typeof__(call->fxState[0])){ .fx = Ifx_Modify,
                                                       .offset = REGISTER_OFFSET(progress),
                                                       .size = sizeof(struct registers) };
}

static struct instruction current_instruction(const struct translation *translation)
{
    return (struct instruction){ translation->address, translation->mode };
}

/* As a jump to the next instruction would name it. */
static Addr successor_of(const struct translation *translation)
{
    return translation->next_address + translation->mode;
}

static struct call_site *site_here(const struct translation *translation, enum call_site_kind kind)
{
    return routes_site(&translation->place, translation->next_address - translation->address,
                       translation->function, kind, successor_of(translation));
}

static void instrument_direct(struct translation *translation, enum call_site_kind kind,
                              IRExpr *target, IRExpr *guard)
{
    struct place place = code_map_find(constant_word(target));
    if (place_is_stub(&place)) {
        /* Only a stub reads this, and every way into one sets it, so it needs no guard. */
        struct call_site *site = routes_add_stub_counter(site_here(translation, kind));
        addStmtToIRSB(translation->out, IRStmt_Put(REGISTER_OFFSET(stub_site), emit_pointer(site)));
    } else if (kind == SITE_CALL) {
        /* A call of the next instruction only fetches the program counter. */
        if (constant_word(target) == successor_of(translation) && !place_is_entry(&place))
            return;
        struct route *route = routes_find(site_here(translation, kind), constant_word(target));
        call_helper(translation, guard, HELPER(flow_call), emit_pointer(route), NULL);
    } else {
        const struct function *function = code_map_function(&place);
        if (function && function != translation->function)
            call_helper(translation, guard, HELPER(flow_jump),
                        emit_pointer(site_here(translation, kind)), target);
    }
}

/* Most indirect jumps are switches and computed gotos, and never reach the helper. */
static void instrument_indirect_jump(struct translation *translation, IRExpr *target)
{
    const struct region *region = translation->place.region;
    IRExpr *leaves_region = NULL;
    if (region && !ARCH_RETURNS_BY_JUMP) {
        Addr start = translation->address - (translation->place.offset - region->start);
        IRExpr *distance = emit_word_op(translation->out, WORD_OP(Sub, ), target, emit_word(start));
        leaves_region = emit_value(
            translation->out, Ity_I1,
            IRExpr_Binop(WORD_OP(CmpLE, U), emit_word(region->end - region->start), distance));
    }
    call_helper(translation, leaves_region, HELPER(flow_jump),
                emit_pointer(site_here(translation, SITE_INDIRECT_JUMP)), target);
}

static void instrument_stub_exit(struct translation *translation, enum transfer transfer,
                                 IRExpr *target, IRExpr *guard)
{
    if (target->tag == Iex_Const) {
        struct place place = code_map_find(constant_word(target));
        if (place_is_stub(&place))
            return;
    }
    enum stub_exit exit = arch_stub_exit(current_instruction(translation), transfer);
    if (exit == STUB_ENTERS_RESOLVER)
        call_helper(translation, guard, HELPER(flow_enter_resolver), target, NULL);
    else if (exit == STUB_GOES_ON)
        call_helper(translation, guard, HELPER(flow_leave_stub), target, NULL);
}

static void instrument_transfer(struct translation *translation, enum transfer transfer,
                                IRExpr *target, IRExpr *guard)
{
    if (place_is_stub(&translation->place))
        instrument_stub_exit(translation, transfer, target, guard);
    else if (transfer == TRANSFER_RETURN)
        call_helper(translation, guard, HELPER(flow_return), target, NULL);
    else if (target->tag == Iex_Const)
        instrument_direct(translation, transfer == TRANSFER_CALL ? SITE_CALL : SITE_DIRECT_JUMP,
                          target, guard);
    else if (transfer == TRANSFER_CALL)
        call_helper(translation, guard, HELPER(flow_call_indirect),
                    emit_pointer(site_here(translation, SITE_CALL)), target);
    else
        instrument_indirect_jump(translation, target);
}

static enum transfer transfer_of(const struct translation *translation, IRJumpKind kind,
                                 const IRExpr *target)
{
    /* The way past a conditional call or return can have any kind. */
    if (kind != Ijk_Call && target->tag == Iex_Const &&
        constant_word(target) == successor_of(translation))
        return TRANSFER_JUMP;
    enum transfer marked = kind == Ijk_Call  ? TRANSFER_CALL
                           : kind == Ijk_Ret ? TRANSFER_RETURN
                                             : TRANSFER_JUMP;
    return arch_transfer(current_instruction(translation), marked);
}

void exits_instrument(struct translation *translation, IRJumpKind kind, IRExpr *target,
                      IRExpr *guard)
{
    if (exits_is_branch(kind))
        instrument_transfer(translation, transfer_of(translation, kind, target), target, guard);
    exits_report_progress(translation);
}
