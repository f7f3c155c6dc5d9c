#include "core/copy/writer.h"

#include "core/code/basic_blocks.h"
#include "core/copy/borrowing.h"
#include "core/copy/guards.h"
#include "core/copy/logging.h"
#include "core/copy/parking.h"
#include "core/copy/space.h"
#include "core/copy/ticks.h"
#include "core/copy/transfers.h"
#include "core/copy/wide_vectors.h"
#include "core/ir/watching.h"

enum {
    /* In any zone. */
    MAX_RUN_BYTES = MAX_RUN_STEPS * 512,
    MAX_GUARDED_RUN_BYTES = MAX_RUN_STEPS * 2048,
    LONG_NOP = 0x1f,
    REPEAT_WHILE_NOT_EQUAL = 0xf2,
};

static uint8_t **const hot = &space_next[ZONE_HOT];

static bool make_room(void)
{
    size_t size_bytes = watching_is_on() ? MAX_GUARDED_RUN_BYTES : MAX_RUN_BYTES;
    for (enum zone zone = ZONE_HOT; zone <= ZONE_DATA; zone++)
        pieces_are_spoiled |= !space_make_room(zone, size_bytes);
    return !pieces_are_spoiled;
}

/* Our call has pushed an address of ours. */
static void put_entry(void)
{
    x86_put(hot, X86_MMX_STORE, MM_ADDRESS, x86_beside(RSP, 0));
    parking_put_usual(hot, (struct hazard[]){ parking_bare_state() });
}

/* Leaves in `into` what differs in the word at that offset from %rcx. */
static void put_comparison(enum mmx_register into, Addr start, Word offset, uint64_t mask)
{
    x86_put(hot, X86_MMX_LOAD, into, x86_beside(RCX, offset));
    uint64_t word = 0;
    __builtin_memcpy(&word, (const void *)(start + (Addr)offset), sizeof word);
    x86_put(hot, X86_MMX_XOR, into, x86_variable(space_add_constant(word)));
    if (~mask)
        x86_put(hot, X86_MMX_AND, into, x86_variable(space_add_constant(mask)));
}

static void put_check_of_bytes(const struct piece *piece)
{
    const Word word_bytes = sizeof(uint64_t);
    Addr start = piece_start(piece);
    Word size_bytes = piece->size_bytes;
    borrowing_put_spill(hot, SPILL_THIRD, RCX);
    x86_put_constant(hot, RCX, start);
    Word n_spare = size_bytes < word_bytes ? word_bytes - size_bytes : 0;
    /* The next page may not be there. */
    if (start % VKI_PAGE_SIZE + sizeof(uint64_t) > VKI_PAGE_SIZE)
        put_comparison(MM_SCRATCH, start, -n_spare, UINT64_MAX << 8 * n_spare);
    else
        put_comparison(MM_SCRATCH, start, 0, UINT64_MAX >> 8 * n_spare);
    for (Word done = word_bytes; done < size_bytes; done += word_bytes) {
        Word last = size_bytes - word_bytes;
        put_comparison(MM_ADDRESS, start, done < last ? done : last, UINT64_MAX);
        x86_put(hot, X86_MMX_OR, MM_SCRATCH, x86_register(MM_ADDRESS));
    }
    x86_put(hot, X86_FROM_MMX, MM_SCRATCH, x86_register(RCX));
    uint8_t *is_same = x86_put_skip_if_rcx_is_zero(hot);
    x86_put_jump(hot, space_next[ZONE_COLD]);
    x86_land(is_same, *hot);
    borrowing_put_reload(hot, SPILL_THIRD, RCX);
    borrowing_put_reload(&space_next[ZONE_COLD], SPILL_THIRD, RCX);
    pieces_put_link(&space_next[ZONE_COLD],
                    (struct link){ piece->address, .purpose = LINK_RENEWS });
}

static void put_plain(const struct step *step, struct hazard state)
{
    const struct x86_instruction *instruction = &step->instruction;
    const uint8_t *bytes = (const uint8_t *)step->address;
    bool is_far = instruction->has_address && instruction->base == X86_RIP &&
                  !space_reaches(step_target(step));
    if (instruction->traits & X86_USES_AVX512)
        wide_vectors_begin();
    if (is_far) {
        state.spilled[SPILL_THIRD] = (uint8_t)x86_spare_base(bytes, instruction);
        borrowing_put_spill(hot, SPILL_THIRD, state.spilled[SPILL_THIRD]);
        x86_put_constant(hot, state.spilled[SPILL_THIRD], step_target(step));
    }
    state.host = space_pack(*hot);
    if (instruction->traits & X86_MAY_FAULT)
        pieces_add_hazard(state);
    if (!is_far) {
        x86_put_moved(hot, bytes, instruction);
        return;
    }
    x86_put_rebased(hot, bytes, instruction, state.spilled[SPILL_THIRD]);
    borrowing_put_reload(hot, SPILL_THIRD, state.spilled[SPILL_THIRD]);
}

/* The condition on which it has ended before its count; or -1 if it compares nothing. */
static int early_end_of(const struct step *step)
{
    const struct x86_instruction *instruction = &step->instruction;
    bool compares = (instruction->opcode & 0xf6) == 0xa6;
    bool is_while_unequal = false;
    for (unsigned i = 0; i < instruction->prefix_end; i++)
        is_while_unequal |= ((const uint8_t *)step->address)[i] == REPEAT_WHILE_NOT_EQUAL;
    return !compares ? -1 : is_while_unequal ? X86_IF_ZERO : X86_IF_NOT_ZERO;
}

/* As under VEX, it counts once for each turn, and once more for finding the count used up. */
static void put_repeated(const struct step *step, uint32_t block, struct hazard state)
{
    if (step->is_logged)
        logging_put_string_starts(step, &state);
    x86_put(hot, X86_TO_MMX, MM_SCRATCH, x86_register(RCX));
    uint8_t *is_empty = x86_put_skip_if_rcx_is_zero(hot);
    state.host = space_pack(*hot);
    state.is_repeating = true;
    pieces_add_hazard(state);
    x86_put_bytes(hot, (const void *)step->address, step->instruction.length);
    int condition = early_end_of(step);
    uint8_t *is_early = condition < 0 ? NULL : x86_put_skip_if(hot, (unsigned)condition);
    x86_land(is_empty, *hot);
    x86_put(hot, X86_MMX_SUBTRACT, MM_SCRATCH, x86_register(MM_MINUS_ONE));
    if (is_early)
        x86_land(is_early, *hot);
    x86_put(hot, X86_TO_MMX, MM_ADDRESS, x86_register(RCX));
    x86_put(hot, X86_MMX_SUBTRACT, MM_SCRATCH, x86_register(MM_ADDRESS));
    x86_put(hot, X86_MMX_ADD, MM_PROGRESS, x86_register(MM_SCRATCH));
    x86_put(hot, X86_MMX_ADD, MM_SCRATCH, ticks_counter(block));
    x86_put(hot, X86_MMX_STORE, MM_SCRATCH, ticks_counter(block));
    if (step->is_logged)
        logging_put_string_ends(step, &state);
}

/* A stub that the block calls has instructions of no length at the call, so it needs no counter. */
static void describe(struct piece *piece, const struct place *place,
                     const struct function *function, const struct step *first,
                     const struct step *end)
{
    uint8_t lengths[MAX_BLOCK_INSTRUCTIONS];
    uint8_t n_instructions = 0;
    for (const struct step *step = first; step < end; step++) {
        for (unsigned i = 0; step->instruction.kind == X86_CALL && i < step->n_stub_instructions;
             i++)
            lengths[n_instructions++] = 0;
        lengths[n_instructions++] = step->instruction.length;
    }
    piece->n_instructions = n_instructions;
    piece->block = basic_blocks_intern(place, function, lengths, n_instructions);
}

/* Padding aligns nothing here. */
static bool is_idle(const struct x86_instruction *instruction)
{
    return instruction->encoding == X86_LEGACY && instruction->map == 1 &&
           instruction->opcode == LONG_NOP && !(instruction->traits & X86_MAY_FAULT);
}

static void put_block(const struct piece *piece, const struct step *first, const struct step *end)
{
    struct hazard state = parking_usual_state();
    if (first->instruction.kind == X86_REPEATED) {
        put_repeated(first, piece->block, state);
        return;
    }
    bool is_left_to_call = transfers_is_real_call(end - 1);
    state.is_timed = !is_left_to_call;
    if (state.is_timed)
        ticks_put_clock(hot, piece->n_instructions);
    const struct step *free_at = first;
    while (free_at < end && !step_frees_flags(free_at))
        free_at++;
    bool is_left_to_return = free_at == end && end[-1].instruction.kind == X86_RETURN;
    const struct step *counted_at = is_left_to_call || is_left_to_return ? NULL
                                    : free_at < end                      ? free_at
                                                                         : first;
    for (const struct step *step = first; step < end; step++) {
        state.offset_bytes = (uint16_t)(step->address - first->address);
        if (step == counted_at) {
            state.is_counted = true;
            ticks_put_count(piece->block, free_at < end, first->ticks, &state);
        }
        if (is_idle(&step->instruction))
            continue;
        parking_put_fetch(hot, step->instruction.registers, &state);
        if (step->is_guarded)
            guards_put(step, &state);
        guards_put_flags_back(step->instruction.kind == X86_PLAIN ? step->instruction.traits : 0,
                              &state);
        if (step->is_logged)
            logging_put(step, end, &state);
        if (step->instruction.kind == X86_PLAIN)
            put_plain(step, state);
        else
            transfers_put(step, piece, state);
        state.has_saved_flags &= !(step->instruction.traits & X86_OVERWRITES_FLAGS);
    }
    guards_put_flags_back(0, &state);
    if (end[-1].instruction.kind == X86_PLAIN)
        parking_put_usual(hot, &state);
}

static void put_run(const struct run *run, Addr address)
{
    struct function *function = running_owner_of(
        &run->place, code_map_function_by_id(cell_function(running.stack->top->cell)));
    transfers_begin(run, function);
    const struct step *last = run->steps + run->n_steps - 1;
    for (const struct step *first = run->steps, *end = first; first <= last; first = end) {
        do
            end++;
        while (end <= last && !end->starts_block);
        struct piece *piece = pieces_add(first == run->steps ? address : first->address,
                                         step_end(end - 1) - first->address);
        struct place place = run_place(run, first->address);
        describe(piece, &place, function, first, end);
        if (run->needs_check)
            put_check_of_bytes(piece);
        put_block(piece, first, end);
    }
    transfers_end(last, address & PIECE_SINGLE);
    /* The banks may have moved. */
    running_publish(&shared.machine->ours);
}

static struct piece *make_piece(Addr address, bool is_called)
{
    if (!make_room())
        return NULL;
    const struct run *run = scan_run(address);
    uint8_t *entry = is_called ? *hot : NULL;
    if (is_called)
        put_entry();
    if (run->n_steps) {
        put_run(run, address);
    } else {
        pieces_add(address, 1);
        pieces_put_link(hot, (struct link){ run->steps[0].address, .purpose = LINK_LEAVES });
    }
    struct piece *piece = pieces_find(address);
    piece->entry = space_pack(entry);
    return piece;
}

const struct piece *writer_piece(Addr address)
{
    const struct piece *piece = pieces_find(address);
    return piece ? piece : make_piece(address, false);
}

const struct piece *writer_callee(Addr address)
{
    struct piece *piece = pieces_find(address);
    if (!piece)
        return make_piece(address, true);
    if (!piece->entry) {
        if (!make_room())
            return NULL;
        piece->entry = space_pack(*hot);
        put_entry();
        x86_put_jump(hot, space_unpack(piece->host));
    }
    return piece;
}

void writer_link(uint8_t *jump_end, Addr target)
{
    bool is_last = jump_end == *hot && x86_is_jump(jump_end - X86_JUMP_BYTES);
    if (is_last && !pieces_find(target) && make_room()) {
        *hot -= X86_JUMP_BYTES;
        make_piece(target, false);
        return;
    }
    const struct piece *piece = writer_piece(target);
    if (piece)
        x86_aim(jump_end, space_unpack(piece->host));
}
