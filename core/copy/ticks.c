#include "core/copy/ticks.h"

#include "core/copy/routines.h"
#include "core/copy/space.h"

static uint64_t numbers[UINT8_MAX + 1];

void ticks_init(void)
{
    for (size_t i = 0; i < N_ITEMS(numbers); i++)
        numbers[i] = i;
}

/* An operand relative to %rip is a byte shorter than an absolute one, so counters are named as if
 * they lay where the code does. */
Addr ticks_base_of(const uint64_t *counters)
{
    return (Addr)counters - space_start();
}

struct x86_operand ticks_counter(uint32_t block)
{
    struct x86_operand counter = x86_variable((const uint64_t *)space_start() + block);
    counter.segment = X86_GS;
    return counter;
}

struct x86_operand ticks_number(uint8_t value)
{
    return x86_variable(&numbers[value]);
}

void ticks_put_clock(uint8_t **at, uint8_t n_instructions)
{
    if (n_instructions > 2) {
        x86_put(at, X86_MMX_ADD, MM_CLOCK, ticks_number(n_instructions));
        return;
    }
    for (unsigned i = 0; i < n_instructions; i++)
        x86_put(at, X86_MMX_SUBTRACT, MM_CLOCK, x86_register(MM_MINUS_ONE));
}

static void put_tick(struct hazard state)
{
    uint8_t **cold = &space_next[ZONE_COLD];
    state.host = space_pack(space_next[ZONE_HOT]);
    pieces_add_hazard(state);
    x86_put_with(cold, X86_SET_32, x86_variable(&shared.next), (int32_t)state.host);
    x86_put_jump(cold, routines_tick);
}

static void put_with_flags(struct x86_operand counter, bool ticks, struct hazard state)
{
    x86_put_unary(&space_next[ZONE_HOT], ticks ? X86_INCREMENT_BYTE : X86_INCREMENT, counter);
    if (!ticks)
        return;
    x86_put_branch(&space_next[ZONE_HOT], X86_IF_ZERO, space_next[ZONE_COLD]);
    x86_put_with(&space_next[ZONE_COLD], X86_ADD_NUMBER, counter, UINT8_MAX + 1);
    put_tick(state);
}

static void put_without_flags(struct x86_operand counter, bool ticks, struct hazard state)
{
    uint8_t **hot = &space_next[ZONE_HOT];
    x86_put(hot, X86_MMX_LOAD, MM_SCRATCH, counter);
    x86_put(hot, X86_MMX_SUBTRACT, MM_SCRATCH, x86_register(MM_MINUS_ONE));
    x86_put(hot, X86_MMX_STORE, MM_SCRATCH, counter);
    if (!ticks)
        return;
    x86_put(hot, X86_TO_MMX, MM_SPILL, x86_register(RCX));
    x86_put(hot, X86_FROM_MMX, MM_SCRATCH, x86_register(RCX));
    x86_put(hot, X86_LOAD_BYTE, RCX, x86_register(RCX));
    uint8_t *has_wrapped = x86_put_skip_if_rcx_is_zero(hot);
    uint8_t *has_not = x86_put_skip(hot);
    x86_land(has_wrapped, *hot);
    x86_put_jump(hot, space_next[ZONE_COLD]);
    x86_land(has_not, *hot);
    x86_put(hot, X86_FROM_MMX, MM_SPILL, x86_register(RCX));
    x86_put(&space_next[ZONE_COLD], X86_FROM_MMX, MM_SPILL, x86_register(RCX));
    put_tick(state);
}

void ticks_put_count(uint32_t block, bool may_change_flags, bool ticks, struct hazard state)
{
    if (may_change_flags)
        put_with_flags(ticks_counter(block), ticks, state);
    else
        put_without_flags(ticks_counter(block), ticks, state);
}
