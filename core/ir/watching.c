#include "core/ir/watching.h"

#include "core/base/array.h"
#include "core/base/range_set.h"
#include "core/code/changes.h"
#include "core/ir/exits.h"
#include "core/ir/memory_use.h"
#include "core/run/switches.h"
#include "core/valgrind/emit.h"
#include "core/valgrind/precision.h"

enum {
    /* Generated code tests each. More watchpoints share them. */
    MAX_WINDOWS = 4,
    /* The wider a guard, the more instructions come under suspicion that never hit. */
    MAX_GUARDED_BYTES = 256,
};

static struct {
    struct watched *points;
    size_t n_points;
    size_t capacity;
    /* What translations test. gdb removes its watchpoints at each stop, so these outlast them. */
    struct watched windows[MAX_WINDOWS + 1];
    size_t n_windows;
    unsigned kinds;
    bool has_lost_a_point;
    /* The instructions that have come upon a window. */
    struct range_set suspects;
    /* The thread has hit one, and must leave its block. */
    UWord is_hit;
    ThreadId hitter;
} watching;

/* How a statement's access is tested. */
struct test {
    enum {
        NO_TEST,
        BY_CALL,
        BY_GUARD,
    } method;
    /* The index of the statement that it goes before. */
    Int place;
    /* A guard is widened to cover later accesses too, and may then start below the address. */
    struct memory_use use;
    Word lead_bytes;
};

/* A temporary, as another one plus a constant. */
struct derivation {
    IRTemp base;
    UWord offset;
    /* The index of the statement that sets it. */
    Int place;
    /* Of a base: the latest guard of an address that derives from it, or NULL. */
    struct test *guard;
};

/* Of the translation in hand. */
static struct {
    const IRSB *in;
    /* By statement, and by temporary. */
    struct test *tests;
    struct derivation *derivations;
    bool is_stepwise;
    /* Whether anything may have been hit since the last stop, or before the translation. */
    bool may_have_hit;
} translated;

static void join_nearest_windows(void)
{
    struct watched *windows = watching.windows;
    struct watched best = { 0, (Addr)-1, 0 };
    size_t kept = 0;
    size_t dropped = 0;
    for (size_t i = 0; i < watching.n_windows; i++) {
        for (size_t j = i + 1; j < watching.n_windows; j++) {
            struct watched both = { VG_MIN(windows[i].start, windows[j].start),
                                    VG_MAX(windows[i].end, windows[j].end),
                                    windows[i].kinds | windows[j].kinds };
            if (both.end - both.start > best.end - best.start)
                continue;
            best = both;
            kept = i;
            dropped = j;
        }
    }
    windows[kept] = best;
    windows[dropped] = windows[--watching.n_windows];
}

static void make_windows(void)
{
    bool was_on = watching_is_on();
    watching.n_windows = watching.kinds = 0;
    for (size_t i = 0; i < watching.n_points; i++) {
        watching.kinds |= watching.points[i].kinds;
        watching.windows[watching.n_windows++] = watching.points[i];
        if (watching.n_windows > MAX_WINDOWS)
            join_nearest_windows();
    }
    watching.windows[watching.n_windows].kinds = 0;
    range_set_remove(&watching.suspects, 0, (Addr)-1, NULL);
    if (was_on != watching_is_on())
        precision_require_exact(!was_on);
    changes_discard(VKI_PAGE_SIZE, (Addr)-1);
}

static bool holds(const struct watched *outer, const struct watched *inner)
{
    return outer->start <= inner->start && inner->end <= outer->end &&
           !(inner->kinds & ~outer->kinds);
}

static Bool set_point(PointKind kind, Bool is_inserted, Addr address, SizeT size_bytes)
{
    struct watched point = { address, address + size_bytes,
                             (kind != write_watchpoint) * WATCHED_READS |
                                 (kind != read_watchpoint) * WATCHED_WRITES };
    for (size_t i = 0; i < watching.n_points; i++) {
        if (holds(&watching.points[i], &point) && holds(&point, &watching.points[i])) {
            watching.points[i--] = watching.points[--watching.n_points];
            watching.has_lost_a_point = true;
        }
    }
    if (!is_inserted || switches_counting_has_ended || point.end <= point.start)
        return !is_inserted;
    watching.points = array_reserve("watching", watching.points, sizeof point, &watching.capacity,
                                    watching.n_points + 1);
    watching.points[watching.n_points++] = point;
    for (size_t i = 0; i < watching.n_windows; i++)
        if (holds(&watching.windows[i], &point))
            return True;
    make_windows();
    return True;
}

/* The gdbserver stops at the next instruction that it sees, and tells gdb of the address. */
static void on_access(Addr address, UWord size_bytes, UWord kinds)
{
    for (const struct watched *point = watching.points;
         point < watching.points + watching.n_points && !watching.is_hit; point++) {
        if (!(point->kinds & kinds) || address >= point->end ||
            address + size_bytes <= point->start)
            continue;
        VG_(set_watchpoint_stop_address)(VG_MAX(address, point->start));
        valgrind_set_single_stepping(True);
        watching.is_hit = true;
        watching.hitter = VG_(get_running_tid)();
    }
}

/* In a block that the gdbserver sees, the stop has come by the next access. */
static void on_stepwise_access(Addr address, UWord size_bytes, UWord kinds)
{
    watching.is_hit = false;
    on_access(address, size_bytes, kinds);
}

static bool is_idle(const struct watched *window)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < watching.n_points; i++)
        kinds |= holds(window, &watching.points[i]) ? watching.points[i].kinds : 0;
    return kinds != window->kinds;
}

static void note_suspect(void)
{
    Addr address = 0;
    VG_(get_shadow_regs_area)
    (running.thread->tid, (UChar *)&address, 1, offsetof(struct registers, left_before),
     sizeof address);
    if (!address)
        return;
    range_set_add(&watching.suspects, (struct range){ address, address + 1 }, 0);
    changes_discard(address, address + 1);
}

/* Else memcpy, having hit once, would be left to VEX for good. */
static void acquit_suspects(void)
{
    for (size_t i = 0; i < watching.suspects.n_items; i++)
        changes_discard(watching.suspects.items[i].start, watching.suspects.items[i].end);
    range_set_remove(&watching.suspects, 0, (Addr)-1, NULL);
}

static void stopped(void)
{
    if (watching_is_on() && running.thread)
        note_suspect();
    if (watching.is_hit) {
        VG_(helperc_invalidate_if_not_gdbserved)(VG_(get_IP)(watching.hitter));
        acquit_suspects();
    }
    watching.is_hit = false;
    bool has_idle_window = false;
    for (size_t i = 0; watching.has_lost_a_point && i < watching.n_windows; i++)
        has_idle_window |= is_idle(&watching.windows[i]);
    watching.has_lost_a_point = false;
    if (has_idle_window)
        make_windows();
}

const struct module watching_module = { .stopped = stopped };

void watching_register(void)
{
    VG_(needs_watchpoint)(set_point);
}

bool watching_is_on(void)
{
    return watching.n_windows != 0;
}

const struct watched *watching_windows(void)
{
    return watching.windows;
}

bool watching_suspects(Addr address)
{
    size_t index = range_set_seek(&watching.suspects, address);
    return index < watching.suspects.n_items && watching.suspects.items[index].start <= address;
}

static unsigned kinds_of(const struct memory_use *use)
{
    return !use->address ? 0 : use->is_read * WATCHED_READS | use->is_written * WATCHED_WRITES;
}

static bool may_touch(const struct memory_use *use, const struct watched *window)
{
    if (!(window->kinds & kinds_of(use)))
        return false;
    if (use->address->tag != Iex_Const)
        return true;
    Addr address = constant_word(use->address);
    return address < window->end && address + (Addr)use->size_bytes > window->start;
}

static bool may_touch_any(const struct memory_use *use)
{
    for (size_t i = 0; i < watching.n_windows; i++)
        if (may_touch(use, &watching.windows[i]))
            return true;
    return false;
}

static bool is_branch(const IRStmt *statement)
{
    return statement->tag == Ist_Exit && exits_is_branch(statement->Ist.Exit.jk);
}

/* Whether the instruction can start again after this statement. */
static bool leaves_no_trace(const IRStmt *statement)
{
    return statement->tag == Ist_WrTmp || statement->tag == Ist_NoOp ||
           (statement->tag == Ist_Exit && !is_branch(statement));
}

static struct derivation *derivation_of(const IRExpr *temporary)
{
    return &translated.derivations[temporary->Iex.RdTmp.tmp];
}

/* For the statements [start, end) of one instruction. False if a guard would come too late. */
static bool place_guards(Int start, Int end)
{
    Int first_trace = end;
    bool has_branched = false;
    for (Int i = start; i < end; i++) {
        const IRStmt *statement = translated.in->stmts[i];
        struct test *test = &translated.tests[i];
        if (first_trace == end && !leaves_no_trace(statement))
            first_trace = i;
        has_branched |= is_branch(statement);
        test->place = VG_MIN(i, first_trace);
        if (test->method && (has_branched || test->use.address->tag == Iex_Const ||
                             derivation_of(test->use.address)->place >= test->place))
            return false;
    }
    return true;
}

/* As for the fields of one structure, or a run of pushes. */
static bool widen(struct test *guard, const struct memory_use *use)
{
    Word distance =
        (Word)(derivation_of(use->address)->offset - derivation_of(guard->use.address)->offset);
    if (distance < -MAX_GUARDED_BYTES || distance > MAX_GUARDED_BYTES)
        return false;
    Word start = VG_MIN(-guard->lead_bytes, distance);
    Word end = VG_MAX(guard->use.size_bytes - guard->lead_bytes, distance + use->size_bytes);
    if (end - start > MAX_GUARDED_BYTES)
        return false;
    guard->lead_bytes = -start;
    guard->use.size_bytes = (Int)(end - start);
    guard->use.is_read |= use->is_read;
    guard->use.is_written |= use->is_written;
    return true;
}

static void use_guard(struct test *test)
{
    struct derivation *base = &translated.derivations[derivation_of(test->use.address)->base];
    test->method = base->guard && widen(base->guard, &test->use) ? NO_TEST : BY_GUARD;
    if (test->method)
        base->guard = test;
}

/* A stub's instructions are counted in a way that cannot be taken back. */
static bool may_leave_before(Addr address)
{
    struct place place = code_map_find(address);
    return !watching_suspects(address) && !place_is_stub(&place);
}

static void plan_instruction(Int mark, Int end, bool allows_guards)
{
    const IRSB *in = translated.in;
    bool has_guards = allows_guards && may_leave_before(in->stmts[mark]->Ist.IMark.addr) &&
                      place_guards(mark + 1, end);
    for (Int i = mark + 1; i < end; i++) {
        if (!has_guards)
            translated.tests[i].place = i;
        else if (translated.tests[i].method)
            use_guard(&translated.tests[i]);
    }
}

static void derive(IRTemp temporary, const IRExpr *value, Int place)
{
    struct derivation *made = &translated.derivations[temporary];
    made->place = place;
    if (value->tag != Iex_Binop || value->Iex.Binop.arg1->tag != Iex_RdTmp ||
        value->Iex.Binop.arg2->tag != Iex_Const)
        return;
    bool adds = value->Iex.Binop.op == WORD_OP(Add, );
    if (!adds && value->Iex.Binop.op != WORD_OP(Sub, ))
        return;
    const struct derivation *from = derivation_of(value->Iex.Binop.arg1);
    UWord step = constant_word(value->Iex.Binop.arg2);
    made->base = from->base;
    made->offset = from->offset + (adds ? step : -step);
}

static void plan(const IRSB *in, bool allows_guards)
{
    translated.tests = LibVEX_Alloc(sizeof(struct test) * (SizeT)in->stmts_used);
    translated.derivations = LibVEX_Alloc(sizeof(struct derivation) * (SizeT)in->tyenv->types_used);
    /* What a helper or a guarded load sets counts as set last. */
    for (Int i = 0; i < in->tyenv->types_used; i++)
        translated.derivations[i] = (struct derivation){ (IRTemp)i, .place = in->stmts_used };
    for (Int i = 0; i < in->stmts_used; i++) {
        const IRStmt *statement = in->stmts[i];
        struct memory_use use = memory_use_of(in, statement);
        translated.tests[i] = (struct test){ may_touch_any(&use) ? BY_CALL : NO_TEST, i, use };
        if (statement->tag == Ist_WrTmp)
            derive(statement->Ist.WrTmp.tmp, statement->Ist.WrTmp.data, i);
    }
    for (Int mark = -1, i = 0; i <= in->stmts_used; i++) {
        if (i < in->stmts_used && in->stmts[i]->tag != Ist_IMark)
            continue;
        if (mark >= 0)
            plan_instruction(mark, i, allows_guards);
        mark = i;
    }
}

void watching_begin(const IRSB *in, bool is_stepwise, bool has_analyses)
{
    translated.in = in;
    translated.is_stepwise = is_stepwise;
    translated.may_have_hit = true;
    translated.tests = NULL;
    if (watching_is_on() && !is_stepwise)
        plan(in, !has_analyses);
}

bool watching_ends_block(Int index)
{
    return translated.tests && translated.tests[index].method == BY_CALL;
}

static IRExpr *is_set(IRSB *out, const void *word)
{
    IRExpr *value =
        emit_value(out, WORD_TYPE, IRExpr_Load(HOST_ORDER, WORD_TYPE, emit_pointer(word)));
    return emit_value(out, Ity_I1, IRExpr_Binop(WORD_OP(CmpNE, ), value, emit_word(0)));
}

/* A hit by a jump, a call or a return is noticed in the translation that it leads to. */
void watching_add_stop(IRSB *out, Addr address)
{
    if (watching_is_on() && !translated.is_stepwise && translated.may_have_hit)
        addStmtToIRSB(out, IRStmt_Exit(is_set(out, &watching.is_hit), Ijk_Yield,
                                       emit_word(address)->Iex.Const.con, out->offsIP));
    translated.may_have_hit = false;
}

static IRExpr *touches(IRSB *out, const struct test *test, const struct watched *window)
{
    Addr first = window->start - (Addr)(test->use.size_bytes - 1);
    IRExpr *distance = emit_word_op(out, WORD_OP(Sub, ), test->use.address,
                                                 emit_word(first + (Addr)test->lead_bytes));
    return emit_value(out, Ity_I1,
                      IRExpr_Binop(WORD_OP(CmpLT, U), distance, emit_word(window->end - first)));
}

static void add_call(IRSB *out, const struct memory_use *use, IRExpr *guard)
{
    IRExpr *kinds = emit_word(kinds_of(use));
    if (use->guard)
        kinds = emit_value(out, WORD_TYPE, IRExpr_ITE(use->guard, kinds, emit_word(0)));
    IRExpr **arguments = mkIRExprVec_3(use->address, emit_word((UWord)use->size_bytes), kinds);
    IRDirty *call = translated.is_stepwise
                        ? emit_call(out, guard, HELPER(on_stepwise_access), arguments)
                        : emit_call(out, guard, HELPER(on_access), arguments);
    call->mFx = Ifx_Modify;
    call->mAddr = emit_pointer(&watching.is_hit);
    call->mSize = sizeof watching.is_hit;
    translated.may_have_hit = true;
}

/* The exit writes its target to a register of ours. The program counter is right as it is. */
static void add_guard(IRSB *out, IRExpr *is_touched, Addr instruction)
{
    addStmtToIRSB(out, IRStmt_Exit(is_touched, Ijk_Yield, emit_word(instruction)->Iex.Const.con,
                                   REGISTER_OFFSET(left_before)));
}

static void add_test(IRSB *out, const struct test *test, Addr instruction)
{
    for (size_t i = 0; i < watching.n_windows; i++) {
        if (!may_touch(&test->use, &watching.windows[i]))
            continue;
        IRExpr *is_touched = touches(out, test, &watching.windows[i]);
        if (test->method == BY_CALL)
            add_call(out, &test->use, is_touched);
        else
            add_guard(out, is_touched, instruction);
    }
}

void watching_add_check(IRSB *out, Int index, Addr instruction)
{
    const IRSB *in = translated.in;
    /* gdb may set a watchpoint in the middle of a block in which it has stopped. */
    if (translated.is_stepwise) {
        struct memory_use use = memory_use_of(out, in->stmts[index]);
        if (use.address)
            add_call(out, &use, is_set(out, &watching.n_points));
    }
    for (Int i = index; translated.tests && i < in->stmts_used && in->stmts[i]->tag != Ist_IMark;
         i++)
        if (translated.tests[i].method && translated.tests[i].place == index)
            add_test(out, &translated.tests[i], instruction);
}
