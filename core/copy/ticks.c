#include "core/copy/ticks.h"

#include "core/copy/borrowing.h"
#include "core/copy/parking.h"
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
    unsigned number = n_instructions + (unsigned)MM_SMALL_LESS;
    if (number < MM_SMALL)
        x86_put(at, X86_MMX_SUBTRACT, MM_PROGRESS, x86_register(MM_MINUS_ONE));
    else
        x86_put(at, X86_MMX_ADD, MM_PROGRESS,
                number < N_MMX_REGISTERS ? x86_register(number) : ticks_number(n_instructions));
}

/* Sets the zero flag if the count is to tick. A narrow load would wait for the store. */
static void put_increment(uint8_t **at, struct x86_operand counter, bool has_register)
{
    struct x86_operand count = has_register ? x86_register(R10) : counter;
    if (has_register)
        x86_put(at, X86_LOAD, R10, counter);
    x86_put_unary(at, X86_INCREMENT, count);
    if (has_register)
        x86_put(at, X86_STORE, R10, counter);
    if (ticks_often)
        x86_put_with(at, X86_TEST_BYTE, count, -1);
    else if (has_register)
        x86_put(at, X86_TEST_16, R10, count);
    else
        x86_put_with(at, X86_COMPARE_16_WITH_BYTE, count, 0);
}

static void put_with_tick(struct x86_operand counter, bool keeps_flags, struct hazard *state)
{
    uint8_t **hot = &space_next[ZONE_HOT];
    uint8_t **cold = &space_next[ZONE_COLD];
    parking_put_advance(hot, state);
    if (keeps_flags)
        borrowing_put_save_of_flags(hot);
    put_increment(hot, counter, state->spilled[SPILL_SECOND] == R10);
    x86_put_branch(hot, X86_IF_ZERO, *cold);
    if (keeps_flags) {
        borrowing_put_restore_of_flags(hot);
        borrowing_put_restore_of_flags(cold);
    }
    struct hazard stop = *state;
    parking_put_bare(cold, &stop);
    /* The next instruction may be a hazard too. */
    stop.host = space_pack(*hot) - 1;
    pieces_add_hazard(stop);
    x86_put_with(cold, X86_SET_32, x86_variable(&shared.subject), (int32_t)stop.host);
    x86_put_with(cold, X86_SET_32, x86_variable(&shared.next), (int32_t)space_pack(*hot));
    uint32_t *next = (uint32_t *)*cold - 1;
    x86_put_jump(cold, routines_tick);
    if (state->spilled[SPILL_FIRST] != R11 || state->spilled[SPILL_SECOND] != R10 ||
        state->is_logging != logs_accesses) {
        *next = space_pack(*cold);
        parking_put_return_to(cold, state);
        x86_put_jump(cold, *hot);
    }
}

void ticks_put_count(uint32_t block, bool may_change_flags, bool ticks, struct hazard *state)
{
    uint8_t **hot = &space_next[ZONE_HOT];
    struct x86_operand counter = ticks_counter(block);
    if (ticks) {
        put_with_tick(counter, !may_change_flags, state);
    } else if (may_change_flags) {
        x86_put_unary(hot, X86_INCREMENT, counter);
    } else {
        x86_put(hot, X86_LOAD, R10, counter);
        x86_put(hot, X86_LOAD_ADDRESS, R10, x86_beside(R10, 1));
        x86_put(hot, X86_STORE, R10, counter);
    }
}
