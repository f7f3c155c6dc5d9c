#include "core/copy/copier.h"

#include "core/copy/blind_spots.h"
#include "core/copy/faults.h"
#include "core/copy/gates.h"
#include "core/copy/handlers.h"
#include "core/copy/postponed.h"
#include "core/copy/repeats.h"
#include "core/copy/scan.h"
#include "core/copy/short_stays.h"
#include "core/copy/space.h"
#include "core/copy/ticks.h"
#include "core/copy/wide_vectors.h"
#include "core/ir/instrument.h"
#include "core/ir/stepping.h"
#include "core/ir/watching.h"
#include "core/record/notes.h"
#include "core/run/scheduler.h"
#include "core/run/switches.h"
#include "core/valgrind/emit.h"
#include "core/valgrind/engine.h"
#include "core/valgrind/precision.h"

/* Any range as large is all the code there is. */
#define ALL_CODE_BYTES ((Addr)1 << 48)
/* What the gdbserver discards to stop at an address. */
#define BREAKPOINT_BYTES 2

static struct {
    unsigned slot;
    /* No analysis needs VEX. */
    bool is_wanted;
    /* The program's seccomp filter has refused what a thread needs. */
    bool is_forbidden;
    /* Of the translation that VEX is making. */
    bool takes_translation;
} copier;

/* Whatever changes that discards all translations. */
static void choose_mode(void)
{
    bool was_wanted = copier.is_wanted;
    copier.is_wanted = !switches_counting_has_ended && scheduler_promptness() != PROMPTNESS_EXACT &&
                       !copier.is_forbidden;
    logs_accesses = false;
    tags_accesses = NULL;
    for (unsigned slot = 0; modules[slot]; slot++) {
        if (switches_is_instrumenting(slot)) {
            copier.is_wanted &= modules[slot]->allows_copying;
            logs_accesses |= modules[slot]->see_accesses != NULL;
            tags_accesses = tags_accesses ? tags_accesses : modules[slot]->tag_accesses;
        }
    }
    ticks_often = logs_accesses || scheduler_promptness() == PROMPTNESS_CLOSE;
    /* So that a fault beside x87 code has its registers too. */
    if (copier.is_wanted != was_wanted)
        precision_allow_any_stop(copier.is_wanted);
}

static void start_afresh(void)
{
    pieces_clear();
    gates_clear();
    postponed_reset();
    contexts_generation++;
    choose_mode();
}

/* NULL if it cannot run copied code. */
static struct bases *bases_of_thread(void)
{
    struct bases *bases = running.thread->attached[copier.slot];
    if (LIKELY_TRUE(bases) || !faults_prepare_thread())
        return bases;
    bases = platform_alloc("copy.bases", sizeof *bases);
    /* It has its parent's. */
    *bases = (struct bases){ (Addr)-1, (Addr)-1 };
    return running.thread->attached[copier.slot] = bases;
}

static void give_up(void)
{
    notes_add("The program's seccomp filter forbids sigaltstack or arch_prctl, which the copying "
              "engine needs. From then on it ran as with --engine=portable: more slowly, with the "
              "same counts.");
    copier.is_forbidden = pieces_are_spoiled = true;
}

/* Non-zero if the translation that called it is out of date. */
static UWord run(struct machine *machine, Addr address)
{
    if (RARELY_TRUE(pieces_are_spoiled))
        start_afresh();
    if (RARELY_TRUE(short_stays_count_for_vex(address)))
        return true;
    struct bases *bases = bases_of_thread();
    uint64_t start_clock = running.clock + machine->ours.n_instructions;
    enum outcome outcome = bases ? handlers_run(machine, address, bases) : OUTCOME_FORBIDDEN;
    if (RARELY_TRUE(outcome == OUTCOME_FORBIDDEN))
        give_up();
    if (RARELY_TRUE(outcome != OUTCOME_RAN))
        return true;
    short_stays_note(address, running.clock - start_clock, machine->guest.guest_RIP);
    faults_pass_on(machine);
    if (RARELY_TRUE(running.pause))
        scheduler_pause_at_exit(machine, machine->guest.guest_RIP);
    return false;
}

/* `mark` is that of the first instruction. */
static IRSB *translate_as_call(const IRSB *in, IRStmt *mark, Addr piece_address, bool is_stepwise)
{
    IRSB *out = deepCopyIRSBExceptStmts(in);
    IRExpr *address = emit_word(mark->Ist.IMark.addr);
    struct place place = is_stepwise ? code_map_find(mark->Ist.IMark.addr) : (struct place){ 0 };
    watching_begin(out, is_stepwise, false);
    watching_add_stop(out, mark->Ist.IMark.addr);
    if (is_stepwise)
        stepping_add_mark(out, mark, place_is_entry(&place));
    else
        addStmtToIRSB(out, mark);
    IRDirty *call =
        emit_call(out, NULL, HELPER(run), mkIRExprVec_2(IRExpr_GSPTR(), emit_word(piece_address)));
    call->tmp = newIRTemp(out->tyenv, Ity_I64);
    call->nFxState = 1;
    call->fxState[0] =
        (__typeof__(call->fxState[0])){ .fx = Ifx_Modify,
                                        .offset = GUEST_REGISTERS,
                                        .size = sizeof(struct machine) - GUEST_REGISTERS };
    addStmtToIRSB(out, IRStmt_Put(offsetof(VexGuestArchState, guest_CMSTART), address));
    addStmtToIRSB(out, IRStmt_Put(offsetof(VexGuestArchState, guest_CMLEN), emit_word(1)));
    IRExpr *is_stale =
        emit_value(out, Ity_I1, IRExpr_Binop(Iop_CmpNE64, IRExpr_RdTmp(call->tmp), emit_word(0)));
    addStmtToIRSB(out, IRStmt_Exit(is_stale, Ijk_InvalICache, address->Iex.Const.con, in->offsIP));
    out->next = emit_get_word(out, in->offsIP);
    out->jumpkind = Ijk_Boring;
    return out;
}

static Int find_mark(const IRSB *in, Int index, Int step)
{
    while (in->stmts[index]->tag != Ist_IMark)
        index += step;
    return index;
}

/* What VEX cannot decode, the CPU may run. Its block then ends before it, unless it is the first.
 * True in that case. */
static bool rescue_undecoded(IRSB *in, VexGuestExtents *extents)
{
    if (in->jumpkind != Ijk_NoDecode || copier.is_forbidden)
        return false;
    Int last = find_mark(in, in->stmts_used - 1, -1);
    IRStmt *mark = in->stmts[last];
    struct x86_instruction instruction = scan_instruction(mark->Ist.IMark.addr);
    if (!scan_runs_alone(&instruction))
        return false;
    if (last != find_mark(in, 0, 1)) {
        in->stmts_used = last;
        in->jumpkind = Ijk_Boring;
        return false;
    }
    /* Valgrind finds breakpoints, and what to discard, by the extents. */
    mark->Ist.IMark.len = extents->len[0] = instruction.length;
    return true;
}

IRSB *copier_instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                        const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                        IRType host_word)
{
    if (!engine_is_copying() || closure->tid == VG_INVALID_THREADID)
        return instrument_superblock(closure, in, layout, extents, host, guest_word, host_word);
    bool is_rescued = rescue_undecoded(in, (VexGuestExtents *)extents);
    bool is_stepwise =
        VG_(instrument_for_gdbserver_if_needed)(in, layout, extents, guest_word, host_word) != in;
    Addr address = closure->readdr;
    if (copier.takes_translation && !is_stepwise)
        return translate_as_call(in, in->stmts[find_mark(in, 0, 1)], address, false);
    if (is_rescued) {
        blind_spots_note(address);
        return translate_as_call(in, in->stmts[find_mark(in, 0, 1)], address | PIECE_SINGLE,
                                 is_stepwise);
    }
    in = repeats_mend(in);
    return wide_vectors_follow(
        instrument_superblock(closure, in, layout, extents, host, guest_word, host_word));
}

VexTranslateResult translate(VexTranslateArgs *request) REPLACES("LibVEX_Translate");
VexTranslateResult translate_as_vex(VexTranslateArgs *request) __asm__("__real_LibVEX_Translate");

/* VEX reads no more than it is to run: its floating point is not quite the CPU's. */
VexTranslateResult translate(VexTranslateArgs *request)
{
    const VgCallbackClosure *closure = request->callback_opaque;
    if (!engine_is_copying())
        return translate_as_vex(request);
    if (pieces_are_spoiled)
        start_afresh();
    const struct run *run =
        copier.is_wanted && closure->readdr == closure->nraddr ? scan_run(closure->readdr) : NULL;
    Int n_kept = run ? short_stays_count_for_vex(closure->readdr) : 0;
    copier.takes_translation = run && run->n_steps && !n_kept;
    Int usual_instructions = vex_control.guest_max_insns;
    Int n_allowed = n_kept ? n_kept : run ? run->n_for_vex : usual_instructions;
    Int n_instructions =
        repeats_limit_block(closure->readdr, VG_MIN(n_allowed, usual_instructions));
    vex_control.guest_max_insns = n_instructions;
    request->sigill_diag = False;
    VexTranslateResult result = translate_as_vex(request);
    if (vex_control.guest_max_insns == n_instructions)
        vex_control.guest_max_insns = usual_instructions;
    return result;
}

static void discard_pieces(Addr start, ULong size_bytes)
{
    if (!engine_is_copying() || !size_bytes)
        return;
    /* A breakpoint in a PLT entry is in all its callers' pieces. */
    bool is_for_gdb = size_bytes == BREAKPOINT_BYTES && remote_connected();
    struct place place = is_for_gdb ? code_map_find(start) : (struct place){ 0 };
    if (size_bytes >= ALL_CODE_BYTES || place_is_stub(&place))
        pieces_are_spoiled = true;
    else
        pieces_discard(start, start + size_bytes);
}

typedef void discarder(Addr start, ULong size_bytes, const HChar *who);
discarder discard REPLACES("vgPlain_discard_translations");
discarder discard_translations __asm__("__real_vgPlain_discard_translations");
discarder discard_safely REPLACES("vgPlain_discard_translations_safely");
discarder discard_translations_safely __asm__("__real_vgPlain_discard_translations_safely");

void discard(Addr start, ULong size_bytes, const HChar *who)
{
    discard_pieces(start, size_bytes);
    discard_translations(start, size_bytes, who);
}

void discard_safely(Addr start, ULong size_bytes, const HChar *who)
{
    discard_pieces(start, size_bytes);
    discard_translations_safely(start, size_bytes, who);
}

static void start(unsigned slot)
{
    copier.slot = slot;
    if (!engine_is_copying())
        return;
    const char *obstacle = registers_init();
    if (obstacle || !space_open()) {
        engine_fall_back(obstacle ? obstacle : "there was no room for copied code");
        return;
    }
    ticks_init();
}

static void thread_ended(struct thread *thread)
{
    platform_free(thread->attached[copier.slot]);
}

const struct module copier_module = {
    .start = start,
    .thread_ended = thread_ended,
};
