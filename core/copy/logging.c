#include "core/copy/logging.h"

#include "core/copy/borrowing.h"
#include "core/copy/memory_shape.h"
#include "core/copy/space.h"

enum {
    /* A tick calls C for this many, while they are still in the cache. */
    BATCH_ACCESSES = 1024,
    /* So that a hazard can count them, and a full log faults in the page after it. */
    MAX_SPAN_STEPS = 15,
};

/* Where the span's two registers are in a hazard's `spilled`. */
enum {
    POINTER = SPILL_SECOND,
    ADDRESS = SPILL_THIRD,
};

static const struct step *last_of_span;

/* Those that programs use least, and so wait for least. */
static uint8_t take_register(unsigned *spare)
{
    static const uint8_t order[] = { R11, R10, R9,  R8,  R15, R14, R13, RCX,
                                     RSI, RDI, RDX, R12, RBP, RBX, RAX };
    const uint8_t *number = order;
    while (!(*spare >> *number & 1))
        number++;
    *spare &= ~(1U << *number);
    return *number;
}

static void open_span(uint8_t **at, const struct step *first, const struct step *end,
                      struct hazard *state)
{
    unsigned used = 0;
    unsigned spare = 0;
    for (const struct step *step = first; step < end && step < first + MAX_SPAN_STEPS; step++) {
        used |= step->instruction.registers;
        if (!scan_leaves_two(used))
            break;
        if (step->is_logged) {
            spare = ~used;
            last_of_span = step;
        }
    }
    for (unsigned i = POINTER; i <= ADDRESS; i++) {
        state->spilled[i] = take_register(&spare);
        borrowing_put_spill(at, i, state->spilled[i]);
    }
    x86_put(at, X86_LOAD, state->spilled[POINTER], x86_variable(&shared.log));
}

static struct x86_operand next_entry(const struct hazard *state, size_t offset)
{
    return x86_beside(state->spilled[POINTER],
                      (int64_t)(state->n_logged * sizeof(struct logged_access) + offset));
}

static void close_span(uint8_t **at, struct hazard *state)
{
    x86_put(at, X86_LOAD_ADDRESS, state->spilled[POINTER], next_entry(state, 0));
    x86_put(at, X86_STORE, state->spilled[POINTER], x86_variable(&shared.log));
    for (unsigned i = POINTER; i <= ADDRESS; i++) {
        borrowing_put_reload(at, i, state->spilled[i]);
        state->spilled[i] = X86_NO_REGISTER;
    }
    state->n_logged = 0;
}

/* `retry` is the state before the step's first. */
static void put_entry(uint8_t **at, const struct shape_access *access, bool is_write,
                      struct hazard *state, struct hazard retry)
{
    unsigned address = access->base;
    if (access->displacement || access->index != X86_NO_REGISTER) {
        address = state->spilled[ADDRESS];
        x86_put(at, X86_LOAD_ADDRESS, address,
                x86_memory(access->base, access->index, access->scale_log2, access->displacement));
    }
    retry.host = space_pack(*at);
    pieces_add_hazard(retry);
    /* Its top byte falls on the next entry's kind, which is written later. */
    x86_put(at, X86_STORE, address, next_entry(state, 1));
    x86_put_with(at, X86_SET_BYTE, next_entry(state, 0),
                 __builtin_ctz(access->size_bytes) | (is_write ? LOGGED_WRITE : 0));
    state->n_logged++;
}

void logging_put(const struct step *step, const struct step *end, struct hazard *state)
{
    uint8_t **at = &space_next[ZONE_HOT];
    if (state->spilled[POINTER] == X86_NO_REGISTER)
        open_span(at, step, end, state);
    struct hazard retry = *state;
    struct memory_shape shape = memory_shape_of(step->address, &step->instruction);
    for (unsigned i = 0; i < shape.n_accesses; i++) {
        if (shape.accesses[i].is_read)
            put_entry(at, &shape.accesses[i], false, state, retry);
        if (shape.accesses[i].is_written)
            put_entry(at, &shape.accesses[i], true, state, retry);
    }
    if (step == last_of_span)
        close_span(at, state);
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
