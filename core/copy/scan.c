#include "core/copy/scan.h"

#include "core/arch/arch.h"
#include "core/code/changes.h"
#include "core/copy/blind_spots.h"
#include "core/copy/guards.h"
#include "core/copy/memory_shape.h"
#include "core/copy/pieces.h"
#include "core/ir/watching.h"
#include "core/x86/decode.h"

enum {
    /* Enough for a byte to count a block's instructions, and those of a stub. */
    MAX_BLOCK_STEPS = 100,
    MAX_STEPS_AHEAD = 20,
    BRANCH_TARGET_MARK = 0xfa1e0ff3,
    PAUSE = 0x90f3,
    /* ldmxcsr and stmxcsr, and the flushes of a cache line. */
    STATE_GROUP = 0xae,
};

static struct run run;

/* NULL unless the program may run it, and we may read it. */
static const NSegment *code_segment(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    bool is_clients = segment && (segment->kind == SkAnonC || segment->kind == SkFileC ||
                                  segment->kind == SkShmC);
    return is_clients && segment->hasX && segment->hasR ? segment : NULL;
}

static struct x86_instruction decode(Addr address, Addr end)
{
    return x86_decode((const uint8_t *)address, end - address);
}

struct x86_instruction scan_instruction(Addr address)
{
    const NSegment *segment = code_segment(address);
    return segment ? decode(address, segment->end + 1)
                   : (struct x86_instruction){ .kind = X86_UNKNOWN };
}

/* False for any stub but a plain PLT entry. */
static bool read_stub(struct step *step)
{
    struct range code = changes_rely_on_code_around(step->address);
    Addr address = step_target(step);
    if (address < code.start || address + X86_MAX_BYTES > code.end)
        return false;
    bool has_mark = *(const uint32_t *)address == BRANCH_TARGET_MARK;
    Addr jump_address = address + (has_mark ? sizeof(uint32_t) : 0);
    struct x86_instruction jump = decode(jump_address, code.end);
    step->n_stub_instructions = 1 + has_mark;
    step->stub_slot = jump_address + jump.length + (Addr)(Word)jump.displacement;
    return jump.kind == X86_JUMP_INDIRECT && jump.has_address && jump.base == X86_RIP &&
           !(jump.traits & X86_USES_FS) && !VG_(has_gdbserver_breakpoint)(address) &&
           !VG_(has_gdbserver_breakpoint)(jump_address) &&
           VG_(am_is_valid_for_client)(step->stub_slot, sizeof(Addr), VKI_PROT_READ);
}

static bool is_in_region(Addr address)
{
    const struct region *region = run.place.region;
    if (!region)
        return !code_map_find(address).region;
    Addr offset = run_place(&run, address).offset;
    return offset >= region->start && offset < region->end;
}

static bool is_stub(Addr address)
{
    if (run.place.region && is_in_region(address))
        return false;
    struct place place = code_map_find(address);
    return place_is_stub(&place);
}

/* Sets `is_logged`. False if only VEX can tell the step's accesses. */
static bool may_log(struct step *step)
{
    if (!(step->instruction.traits & X86_TOUCHES_MEMORY))
        return true;
    struct memory_shape shape = memory_shape_of(step->address, &step->instruction);
    if (shape.kind == SHAPE_UNKNOWN_TO_VEX)
        blind_spots_note(step->address);
    for (unsigned i = 0; i < shape.n_accesses; i++) {
        if (!scan_logs(step, &shape.accesses[i]))
            continue;
        unsigned size_bytes = shape.accesses[i].size_bytes;
        if (size_bytes & (size_bytes - 1) || size_bytes > 1 << MAX_LOGGED_SIZE_LOG2)
            return false;
        step->is_logged = true;
    }
    return shape.kind != SHAPE_IRREGULAR &&
           (!step->is_logged || scan_leaves_two(step->instruction.registers));
}

static bool may_copy(struct step *step)
{
    const struct x86_instruction *instruction = &step->instruction;
    if (instruction->kind >= X86_FLOATING_STACK || VG_(has_gdbserver_breakpoint)(step->address))
        return false;
    /* VEX lets another thread run. */
    if (instruction->length == sizeof(uint16_t) && *(const uint16_t *)step->address == PAUSE)
        return false;
    if (step_is_direct(step) && is_stub(step_target(step)) && !read_stub(step))
        return false;
    if (step_goes_on(step) && is_stub(step_end(step)))
        return false;
    return (!logs_accesses || may_log(step)) && (!watching_is_on() || guards_plan(step));
}

/* Bytes past a transfer are sure to be code only within a function of a file. */
static bool may_read_on(const struct step *step)
{
    if (step->instruction.kind == X86_PLAIN || step->instruction.kind == X86_REPEATED)
        return true;
    return step_goes_on(step) && run.place.region && !run.place.region->is_open_ended &&
           !run.needs_check;
}

/* It may rewrite what follows it. */
static bool writes_ahead(const struct step *step)
{
    const struct x86_instruction *instruction = &step->instruction;
    return run.needs_check && instruction->traits & X86_TOUCHES_MEMORY &&
           instruction->has_address && instruction->base == X86_RIP &&
           (uint32_t)instruction->displacement < MAX_BLOCK_STEPS * X86_MAX_BYTES;
}

/* Even beside x87 code. VEX knows only the rounding of MXCSR, and loses a turn of a `rep` that
 * faults. */
static bool must_copy(const struct x86_instruction *instruction)
{
    bool moves_mxcsr = instruction->kind == X86_PLAIN && instruction->map == 1 &&
                       instruction->opcode == STATE_GROUP && instruction->has_address;
    return moves_mxcsr || instruction->kind == X86_REPEATED;
}

/* How many instructions VEX may take from there. It stops at a transfer anyway. */
static Int count_for_vex(Addr address, Addr end)
{
    for (Int n_instructions = 0; n_instructions < MAX_BLOCK_STEPS; n_instructions++) {
        struct x86_instruction instruction = decode(address, end);
        if (must_copy(&instruction))
            return n_instructions;
        if (instruction.kind != X86_PLAIN && instruction.kind != X86_FLOATING_STACK)
            return n_instructions + 1;
        address += instruction.length;
    }
    return MAX_BLOCK_STEPS;
}

static void read_steps(Addr address, Addr end)
{
    size_t block_start = 0;
    size_t n_needed = 0;
    for (bool ends_block = true; run.n_steps < MAX_RUN_STEPS && address < end;) {
        struct step *step = &run.steps[run.n_steps];
        *step = (struct step){ address, decode(address, end) };
        step->starts_block = ends_block || step->instruction.kind == X86_REPEATED ||
                             run.n_steps - block_start == MAX_BLOCK_STEPS;
        block_start = step->starts_block ? run.n_steps : block_start;
        if (run.n_steps && (!is_in_region(address) || (step->starts_block && pieces_find(address))))
            return;
        if (step->instruction.kind == X86_FLOATING_STACK) {
            /* Else a loop would change engines at each turn. */
            run.n_steps = block_start > n_needed ? block_start : n_needed;
            run.n_for_vex = run.n_steps ? 1 : count_for_vex(run.steps[0].address, end);
            return;
        }
        if (!may_copy(step))
            return;
        run.n_steps++;
        n_needed = must_copy(&step->instruction) ? run.n_steps : n_needed;
        if (!may_read_on(step) || writes_ahead(step))
            return;
        ends_block = step->instruction.kind != X86_PLAIN;
        address = step_end(step);
    }
}

/* NULL if no instruction of the run begins there. */
static struct step *step_at(Addr address)
{
    size_t low = 0;
    for (size_t high = run.n_steps; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(run.steps[middle].address <= address ? &low : &high) = middle;
    }
    return run.steps[low].address == address ? &run.steps[low] : NULL;
}

/* So that loops and joins need no second copy. */
static void cut_at_labels(void)
{
    for (size_t i = 0; i < run.n_steps; i++) {
        struct step *label =
            step_is_direct(&run.steps[i]) ? step_at(step_target(&run.steps[i])) : NULL;
        if (label)
            label->starts_block = true;
    }
    for (size_t i = 1; i < run.n_steps; i++)
        if (run.steps[i].starts_block && pieces_find(run.steps[i].address))
            run.n_steps = i;
}

/* One that ends in a call leaves its counter to a routine. */
static bool ticks_cheaply(const struct step *step)
{
    bool frees_flags = false;
    do
        frees_flags |= step_frees_flags(step);
    while (++step < run.steps + run.n_steps && !step->starts_block);
    uint8_t last_kind = step[-1].instruction.kind;
    return frees_flags && last_kind != X86_CALL && last_kind != X86_CALL_INDIRECT;
}

/* Whether the code there runs straight into a call, a return or an indirect jump. Those look at the
 * clock anyway, or lead to no loop. */
static bool needs_no_tick(Addr address)
{
    struct range code = changes_rely_on_code_around(run.steps[0].address);
    for (unsigned i = 0; i < MAX_STEPS_AHEAD && address >= code.start && address < code.end; i++) {
        struct x86_instruction instruction = decode(address, code.end);
        if (instruction.kind != X86_PLAIN)
            return instruction.kind == X86_RETURN || instruction.kind == X86_JUMP_INDIRECT ||
                   instruction.kind == X86_CALL_INDIRECT ||
                   (instruction.kind == X86_CALL && instruction.displacement);
        address += instruction.length;
    }
    return false;
}

static void place_ticks(void)
{
    struct step *first = run.steps;
    for (struct step *step = first; step < run.steps + run.n_steps; step++) {
        first = step->starts_block ? step : first;
        uint8_t kind = step->instruction.kind;
        bool goes_back = (kind == X86_BRANCH || kind == X86_JUMP) &&
                         step_target(step) <= step->address &&
                         !(run.place.region && is_in_region(step_target(step)) &&
                           needs_no_tick(step_target(step)));
        struct step *head = goes_back ? step_at(step_target(step)) : NULL;
        if (head && !ticks_cheaply(first) && ticks_cheaply(head))
            head->ticks = true;
        else if (goes_back || kind == X86_JUMP_INDIRECT)
            first->ticks = true;
    }
}

const struct run *scan_run(Addr address)
{
    bool is_single = address & PIECE_SINGLE;
    address &= ~PIECE_SINGLE;
    const NSegment *segment = code_segment(address);
    run.n_steps = 0;
    run.needs_check = false;
    run.n_for_vex = 1;
    run.steps[0].address = address;
    if (!segment)
        return &run;
    Addr end = segment->end + 1;
    run.needs_check = changes_need_check(segment);
    VG_(am_set_segment_hasT)(address);
    run.place = code_map_find(address);
    if (is_single) {
        run.steps[0] = (struct step){ address, decode(address, end), .starts_block = true };
        run.n_steps = scan_runs_alone(&run.steps[0].instruction);
    } else if (place_is_stub(&run.place)) {
        run.n_for_vex = MAX_BLOCK_STEPS;
    } else if (VG_(redir_do_lookup)(address, NULL) == address) {
        read_steps(address, end);
        cut_at_labels();
        place_ticks();
    }
    return &run;
}
