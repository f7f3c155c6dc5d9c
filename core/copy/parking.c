#include "core/copy/parking.h"

#include "core/copy/borrowing.h"

struct hazard parking_bare_state(void)
{
    return (struct hazard){ .spilled = { R11, R10, X86_NO_REGISTER } };
}

struct hazard parking_usual_state(void)
{
    struct hazard state = parking_bare_state();
    state.is_logging = logs_accesses;
    return state;
}

struct x86_operand parking_next_entry(const struct hazard *state, size_t offset)
{
    return x86_beside(state->spilled[SPILL_FIRST],
                      (int64_t)(state->n_logged * sizeof(struct logged_access) + offset));
}

void parking_put_advance(uint8_t **at, struct hazard *state)
{
    if (state->n_logged)
        x86_put(at, X86_LOAD_ADDRESS, state->spilled[SPILL_FIRST], parking_next_entry(state, 0));
    state->n_logged = 0;
}

static void end_span(uint8_t **at, struct hazard *state)
{
    parking_put_advance(at, state);
    if (state->is_logging)
        x86_put(at, X86_STORE, state->spilled[SPILL_FIRST], x86_variable(&shared.log));
    state->is_logging = false;
}

/* Either may be X86_NO_REGISTER. */
static void put_pair(uint8_t **at, uint8_t first, uint8_t second, bool logs, struct hazard *state)
{
    const uint8_t wanted[] = { first, second };
    bool is_first_kept = state->spilled[SPILL_FIRST] == first;
    if (!logs || !is_first_kept)
        end_span(at, state);
    for (enum spill spill = SPILL_FIRST; spill <= SPILL_SECOND; spill++)
        if (state->spilled[spill] != wanted[spill] && state->spilled[spill] != X86_NO_REGISTER)
            borrowing_put_reload(at, spill, state->spilled[spill]);
    for (enum spill spill = SPILL_FIRST; spill <= SPILL_SECOND; spill++) {
        if (state->spilled[spill] != wanted[spill] && wanted[spill] != X86_NO_REGISTER)
            borrowing_put_spill(at, spill, wanted[spill]);
        state->spilled[spill] = wanted[spill];
    }
    if (logs && !state->is_logging)
        x86_put(at, X86_LOAD, first, x86_variable(&shared.log));
    state->is_logging = logs;
}

void parking_put_usual(uint8_t **at, struct hazard *state)
{
    put_pair(at, R11, R10, logs_accesses, state);
    parking_put_advance(at, state);
}

void parking_put_bare(uint8_t **at, struct hazard *state)
{
    put_pair(at, R11, R10, false, state);
}

void parking_put_return_to(uint8_t **at, const struct hazard *state)
{
    put_pair(at, state->spilled[SPILL_FIRST], state->spilled[SPILL_SECOND], state->is_logging,
             (struct hazard[]){ parking_bare_state() });
}

static uint8_t unless_in(uint8_t number, unsigned registers)
{
    return registers >> number & 1 ? X86_NO_REGISTER : number;
}

void parking_put_fetch(uint8_t **at, unsigned registers, struct hazard *state)
{
    uint8_t first = unless_in(state->spilled[SPILL_FIRST], registers);
    uint8_t second = unless_in(state->spilled[SPILL_SECOND], registers);
    put_pair(at, first, second, state->is_logging && first != X86_NO_REGISTER, state);
}

/* It keeps what it has, and else takes those that programs use least. */
void parking_put_span(uint8_t **at, unsigned spare, struct hazard *state)
{
    static const uint8_t order[] = { R11, R10, R9,  R8,  R15, R14, R13, RCX,
                                     RSI, RDI, RDX, R12, RBP, RBX, RAX };
    uint8_t pair[] = { state->spilled[SPILL_FIRST], state->spilled[SPILL_SECOND] };
    spare &= ~(1U << pair[0] | 1U << pair[1]);
    const uint8_t *number = order;
    for (size_t i = 0; i < N_ITEMS(pair); i++) {
        while (pair[i] == X86_NO_REGISTER && !(spare >> *number & 1))
            number++;
        pair[i] = pair[i] == X86_NO_REGISTER ? *number++ : pair[i];
    }
    put_pair(at, pair[0], pair[1], true, state);
}
