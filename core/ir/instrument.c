#include "core/ir/instrument.h"

#include "core/arch/arch.h"
#include "core/calls/running.h"
#include "core/code/basic_blocks.h"
#include "core/code/changes.h"
#include "core/ir/exits.h"
#include "core/ir/guesses.h"
#include "core/ir/memory_use.h"
#include "core/ir/origins.h"
#include "core/ir/pruning.h"
#include "core/ir/retry.h"
#include "core/ir/stepping.h"
#include "core/ir/watching.h"
#include "core/ir/way_out.h"
#include "core/run/scheduler.h"
#include "core/run/switches.h"
#include "core/run/undecoded.h"
#include "core/valgrind/emit.h"

struct basic_block_scan {
    uint8_t lengths[MAX_BLOCK_INSTRUCTIONS];
    uint32_t n_instructions;
    uint32_t n_marks;
    bool may_fault;
};

void instrument_init(void)
{
    /* Chasing hides direct calls, and keeps the marks of instructions that it made conditional. */
    VG_(clo_vex_control).guest_chase = False;
}

static bool is_branch(const IRStmt *statement)
{
    return statement->tag == Ist_Exit && exits_is_branch(statement->Ist.Exit.jk);
}

static bool is_in_same_region(const struct translation *translation, Addr address)
{
    const struct region *region = translation->place.region;
    if (!region)
        return !code_map_find(address).region;
    Addr offset = translation->place.offset + (address - translation->address);
    return offset >= region->start && offset < region->end;
}

/* The block that starts with the current instruction, whose mark is statement `first`. */
static void scan_block(const struct translation *translation, Int first, uint32_t max_marks,
                       struct basic_block_scan *scan)
{
    const IRSB *in = translation->in;
    Addr expected = translation->address;
    scan->n_instructions = scan->n_marks = 0;
    scan->may_fault = false;
    for (Int i = first; i < in->stmts_used && !is_branch(in->stmts[i]); i++) {
        const IRStmt *statement = in->stmts[i];
        scan->may_fault |= memory_use_may_fault(statement);
        if (watching_ends_block(i))
            max_marks = scan->n_marks;
        if (statement->tag != Ist_IMark)
            continue;
        if (scan->n_marks == max_marks || statement->Ist.IMark.addr != expected ||
            !is_in_same_region(translation, expected))
            break;
        uint32_t length = statement->Ist.IMark.len;
        uint32_t fused_bytes = ARCH_FUSED_BYTES(expected, length);
        if (fused_bytes)
            scan->lengths[scan->n_instructions++] = (uint8_t)fused_bytes;
        scan->lengths[scan->n_instructions++] = (uint8_t)(length - fused_bytes);
        scan->n_marks++;
        expected += length;
    }
}

static void count_block(struct translation *translation, const struct basic_block_scan *scan)
{
    translation->n_unreported = scan->n_instructions;
    if (place_is_stub(&translation->place)) {
        counting_add_stub(translation->out, scan->n_instructions);
        exits_report_progress(translation);
        return;
    }
    translation->block = basic_blocks_intern(&translation->place, translation->function,
                                             scan->lengths, scan->n_instructions);
    counting_add_block(translation->out, translation->block, scan->may_fault);
}

/* The code may run on into another function with no jump at all. */
static void start_block(struct translation *translation, Addr address, Addr mode)
{
    if (translation->address && !is_in_same_region(translation, address))
        exits_instrument(translation, Ijk_Boring, emit_word(address + translation->mode), NULL);
    exits_report_progress(translation);
    if (translation->address)
        addStmtToIRSB(translation->out,
                      IRStmt_Put(translation->in->offsIP, emit_word(address + mode)));
    watching_add_stop(translation->out, address + mode);
    translation->address = translation->block_address = address;
    translation->place = code_map_find(address);
    translation->function = running_owner_of(&translation->place, translation->function);
}

/* A bit for each slot. */
static unsigned find_instrumenters(void)
{
    unsigned slots = 0;
    for (unsigned slot = 0; modules[slot]; slot++)
        slots |= (unsigned)switches_is_instrumenting(slot) << slot;
    return slots;
}

static void let_analyses_begin(const IRSB *in, unsigned slots)
{
    origins_begin(in);
    for (; slots; slots &= slots - 1)
        if (modules[__builtin_ctz(slots)]->begin_superblock)
            modules[__builtin_ctz(slots)]->begin_superblock(in);
}

static void let_analyses_see(IRSB *out, const IRStmt *statement, unsigned slots)
{
    origins_follow(statement);
    struct memory_use use = memory_use_follow(out, statement);
    for (; slots; slots &= slots - 1) {
        const struct module *analysis = modules[__builtin_ctz(slots)];
        if (analysis->instrument)
            analysis->instrument(out, statement);
        if (analysis->instrument_access && use.address)
            analysis->instrument_access(out, &use);
    }
}

static void let_analyses_enter(const struct translation *translation, unsigned slots)
{
    for (; slots; slots &= slots - 1)
        if (modules[__builtin_ctz(slots)]->begin_instruction)
            modules[__builtin_ctz(slots)]->begin_instruction(translation);
}

static void let_analyses_leave(const struct translation *translation, Int index, unsigned slots)
{
    if (!slots || !translation->address)
        return;
    struct way_out way = way_out_at(translation, index);
    for (; slots; slots &= slots - 1)
        if (modules[__builtin_ctz(slots)]->leave_block)
            modules[__builtin_ctz(slots)]->leave_block(translation, &way);
}

/* NULL if VEX has made the block under the right settings. */
static IRSB *retry_if_unfit(const IRSB *in, const VgCallbackClosure *closure, bool is_stepwise,
                            bool has_probes)
{
    IRSB *retry = stepping_prepare(in, closure, is_stepwise);
    if (changes_choose_checks(closure->readdr) && !retry)
        retry = retry_block(in, closure);
    return retry ? retry : retry_if_too_long(in, closure, has_probes);
}

/* Adds what goes before a statement within an instruction. */
static void instrument_statement(struct translation *translation, Int index, unsigned instrumenters)
{
    IRStmt *statement = translation->in->stmts[index];
    watching_add_check(translation->out, index, translation->address);
    if (!is_branch(statement))
        return;
    let_analyses_leave(translation, index, instrumenters);
    exits_instrument(translation, statement->Ist.Exit.jk, IRExpr_Const(statement->Ist.Exit.dst),
                     statement->Ist.Exit.guard);
}

IRSB *instrument_superblock(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                            const VexGuestExtents *extents, const VexArchInfo *host,
                            IRType guest_word, IRType host_word)
{
    (void)host;
    /* Valgrind only wants to show it, for --profile-flags. */
    if (closure->tid == VG_INVALID_THREADID)
        return in;
    if (switches_counting_has_ended)
        return changes_choose_checks(closure->readdr) ? retry_block(in, closure) : in;
    bool is_stepwise =
        VG_(instrument_for_gdbserver_if_needed)(in, layout, extents, guest_word, host_word) != in;
    unsigned instrumenters = find_instrumenters();
    IRSB *retry = retry_if_unfit(in, closure, is_stepwise, instrumenters || watching_is_on());
    if (retry)
        return retry;
    if (!is_stepwise && !watching_is_on())
        pruning_drop_dead_writes(in, extents->base[0]);
    /* Code is translated just before it first runs, so the stack says whose it is. */
    scheduler_prepare(closure->tid);
    struct translation translation = {
        .out = deepCopyIRSBExceptStmts(in),
        .in = in,
        .function = code_map_function_by_id(cell_function(running.stack->top->cell)),
    };

    watching_begin(in, is_stepwise, instrumenters);
    if (instrumenters)
        let_analyses_begin(in, instrumenters);
    uint32_t n_left_in_block = 0;
    for (Int i = 0; i < in->stmts_used; i++) {
        IRStmt *statement = in->stmts[i];
        if (instrumenters && (translation.address || statement->tag == Ist_IMark))
            let_analyses_see(translation.out, statement, instrumenters);
        if (statement->tag != Ist_IMark) {
            if (translation.address)
                instrument_statement(&translation, i, instrumenters);
            addStmtToIRSB(translation.out, statement);
            continue;
        }
        Addr address = statement->Ist.IMark.addr;
        if (n_left_in_block) {
            translation.place.offset += address - translation.address;
            translation.address = address;
            addStmtToIRSB(translation.out, statement);
        } else {
            let_analyses_leave(&translation, i, instrumenters);
            start_block(&translation, address, statement->Ist.IMark.delta);
            if (is_stepwise)
                stepping_add_mark(translation.out, statement, place_is_entry(&translation.place));
            else
                addStmtToIRSB(translation.out, statement);
            struct basic_block_scan scan;
            scan_block(&translation, i, is_stepwise ? 1 : MAX_BLOCK_INSTRUCTIONS / 2, &scan);
            count_block(&translation, &scan);
            n_left_in_block = scan.n_marks;
        }
        n_left_in_block--;
        translation.next_address = address + statement->Ist.IMark.len;
        translation.mode = statement->Ist.IMark.delta;
        let_analyses_enter(&translation, instrumenters);
    }
    undecoded_instrument(translation.out, in);
    let_analyses_leave(&translation, in->stmts_used, instrumenters);
    exits_instrument(&translation, in->jumpkind, in->next, NULL);
    if (is_stepwise)
        return stepping_follow_exits(translation.out);
    guesses_add_exit(translation.out, in);
    return translation.out;
}
