#include "core/copy/logging.h"

#include "core/copy/borrowing.h"
#include "core/copy/memory_shape.h"
#include "core/copy/space.h"

enum {
    /* A tick calls C for this many, while they are still in the cache. */
    BATCH_ACCESSES = 1024,
    /* So that a hazard can count them, and a full log faults in the page after it. */
    MAX_UNCOUNTED_ENTRIES = 200,
    USUAL_REGISTERS = 1 << R11 | 1 << R10,
};

struct hazard logging_free_state(void)
{
    return (struct hazard){ .spilled = { X86_NO_REGISTER, X86_NO_REGISTER, X86_NO_REGISTER } };
}

struct hazard logging_usual_state(void)
{
    struct hazard state = logging_free_state();
    if (logs_accesses) {
        state.is_logging = true;
        state.spilled[LOGGING_POINTER] = R11;
        state.spilled[LOGGING_ADDRESS] = R10;
    }
    return state;
}

static unsigned borrowed_in(const struct hazard *state)
{
    return state->is_logging
               ? 1U << state->spilled[LOGGING_POINTER] | 1U << state->spilled[LOGGING_ADDRESS]
               : 0;
}

static struct x86_operand next_entry(const struct hazard *state, size_t offset)
{
    return x86_beside(state->spilled[LOGGING_POINTER],
                      (int64_t)(state->n_logged * sizeof(struct logged_access) + offset));
}

void logging_put_advance(uint8_t **at, struct hazard *state)
{
    if (state->n_logged)
        x86_put(at, X86_LOAD_ADDRESS, state->spilled[LOGGING_POINTER], next_entry(state, 0));
    state->n_logged = 0;
}

void logging_put_release(uint8_t **at, struct hazard *state)
{
    if (!state->is_logging)
        return;
    logging_put_advance(at, state);
    x86_put(at, X86_STORE, state->spilled[LOGGING_POINTER], x86_variable(&shared.log));
    for (unsigned i = LOGGING_POINTER; i <= LOGGING_ADDRESS; i++) {
        borrowing_put_reload(at, i, state->spilled[i]);
        state->spilled[i] = X86_NO_REGISTER;
    }
    state->is_logging = false;
}

void logging_put_span(uint8_t **at, const struct hazard *state)
{
    if (!state->is_logging)
        return;
    for (unsigned i = LOGGING_POINTER; i <= LOGGING_ADDRESS; i++)
        borrowing_put_spill(at, i, state->spilled[i]);
    x86_put(at, X86_LOAD, state->spilled[LOGGING_POINTER], x86_variable(&shared.log));
}

/* It takes those of `spare` that programs use least. */
static void open_span(uint8_t **at, unsigned spare, struct hazard *state)
{
    static const uint8_t order[] = { R11, R10, R9,  R8,  R15, R14, R13, RCX,
                                     RSI, RDI, RDX, R12, RBP, RBX, RAX };
    const uint8_t *number = order;
    for (unsigned i = LOGGING_POINTER; i <= LOGGING_ADDRESS; i++) {
        while (!(spare >> *number & 1))
            number++;
        state->spilled[i] = *number++;
    }
    state->is_logging = true;
    logging_put_span(at, state);
}

void logging_put_usual(uint8_t **at, struct hazard *state)
{
    if (logs_accesses && borrowed_in(state) != USUAL_REGISTERS) {
        logging_put_release(at, state);
        open_span(at, USUAL_REGISTERS, state);
    }
    logging_put_advance(at, state);
}

/* Those that stay unused for as many of the block's accesses as can be. */
static unsigned spare_from(const struct step *first, const struct step *end)
{
    unsigned used = 0;
    unsigned spare = 0;
    for (const struct step *step = first; step < end; step++) {
        used |= step->instruction.registers;
        if (!scan_leaves_two(used))
            break;
        if (step->is_logged || !(used & USUAL_REGISTERS))
            spare = ~used;
    }
    return spare;
}

/* `retry` is the state before the step's first. */
static void put_entry(uint8_t **at, const struct shape_access *access, bool is_write,
                      struct hazard *state, struct hazard retry)
{
    unsigned address = access->base;
    if (access->displacement || access->index != X86_NO_REGISTER) {
        address = state->spilled[LOGGING_ADDRESS];
        x86_put(at, X86_LOAD_ADDRESS, address,
                x86_memory(access->base, access->index, access->scale_log2, access->displacement));
    }
    retry.host = space_pack(*at);
    pieces_add_hazard(retry);
    x86_put(at, X86_STORE, address, next_entry(state, 0));
    x86_put_with(at, X86_SET_BYTE, next_entry(state, sizeof(struct logged_access) - 1),
                 __builtin_ctz(access->size_bytes) | (is_write ? LOGGED_WRITE : 0));
    state->n_logged++;
}

void logging_put(const struct step *step, const struct step *end, struct hazard *state)
{
    uint8_t **at = &space_next[ZONE_HOT];
    if (step->instruction.registers & borrowed_in(state))
        logging_put_release(at, state);
    if (!step->is_logged)
        return;
    if (!state->is_logging)
        open_span(at, spare_from(step, end), state);
    if (state->n_logged > MAX_UNCOUNTED_ENTRIES)
        logging_put_advance(at, state);
    struct hazard retry = *state;
    struct memory_shape shape = memory_shape_of(step->address, &step->instruction);
    for (unsigned i = 0; i < shape.n_accesses; i++) {
        if (shape.accesses[i].is_read)
            put_entry(at, &shape.accesses[i], false, state, retry);
        if (shape.accesses[i].is_written)
            put_entry(at, &shape.accesses[i], true, state, retry);
    }
}

void logging_reset(void)
{
    shared.first_logged = shared.log = (struct logged_access *)space_log();
    shared.log_limit = shared.log + BATCH_ACCESSES;
}

void logging_pass_on(const struct logged_access *first, const struct logged_access *end)
{
    FOR_EACH_MODULE (each, see_accesses)
        (*each)->see_accesses(first, (size_t)(end - first));
}

bool logging_is_overflow(Addr address)
{
    return address - (Addr)(space_log() + SPACE_LOG_BYTES) < VKI_PAGE_SIZE;
}
