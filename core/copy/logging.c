#include "core/copy/logging.h"

#include "core/copy/memory_shape.h"
#include "core/copy/parking.h"
#include "core/copy/space.h"

enum {
    /* A tick calls C for this many, while they are still in the cache. */
    BATCH_ACCESSES = 1024,
    /* So that a hazard can count them, and a full log faults in the page after it. */
    MAX_UNCOUNTED_ENTRIES = 200,
};

/* Those that stay unused for as many of the block's accesses as can be. */
static unsigned spare_from(const struct step *first, const struct step *end)
{
    unsigned used = 0;
    unsigned spare = 0;
    for (const struct step *step = first; step < end; step++) {
        used |= step->instruction.registers;
        if (!scan_leaves_two(used))
            break;
        if (step->is_logged || !(used & PARKED_REGISTERS))
            spare = ~used;
    }
    return spare;
}

/* `retry` is the state before the step's first; `is_alone` says that it has no other. */
static void put_entry(const struct step *step, const struct shape_access *access, unsigned kind,
                      bool is_alone, struct hazard *state, struct hazard retry)
{
    uint8_t **at = &space_next[ZONE_HOT];
    unsigned address = access->base;
    kind |= shape_access_may_be_in_heap(access) ? 0 : LOGGED_FIXED;
    if (shape_access_is_constant(access)) {
        address = state->spilled[SPILL_SECOND];
        x86_put_constant(at, address, (uint64_t)access->displacement);
    } else if (access->displacement || access->index != X86_NO_REGISTER) {
        address = state->spilled[SPILL_SECOND];
        x86_put(at, X86_LOAD_ADDRESS, address,
                x86_memory(access->base, access->index, access->scale_log2, access->displacement));
    }
    retry.host = space_pack(*at);
    pieces_add_hazard(retry);
    x86_put(at, X86_STORE, address, parking_next_entry(state, 0));
    kind |= logged_size_code((unsigned)__builtin_ctz(access->size_bytes));
    state->has_bare_entry = !kind && is_alone;
    if (!state->has_bare_entry)
        x86_put_with(at, X86_SET_BYTE, parking_next_entry(state, sizeof(struct logged_access) - 1),
                     (int32_t)kind);
    if (tags_accesses)
        x86_put_with(at, X86_SET_32, parking_next_entry(state, LOGGED_TAG_DISTANCE),
                     (int32_t)tags_accesses(step->address));
    state->n_logged++;
}

void logging_put(const struct step *step, const struct step *end, struct hazard *state)
{
    uint8_t **at = &space_next[ZONE_HOT];
    if (!state->is_logging || state->spilled[SPILL_SECOND] == X86_NO_REGISTER)
        parking_put_span(at, spare_from(step, end), state);
    if (state->n_logged > MAX_UNCOUNTED_ENTRIES)
        parking_put_advance(at, state);
    struct hazard retry = *state;
    struct memory_shape shape = memory_shape_of(step->address, &step->instruction);
    bool is_alone = step->instruction.kind == X86_PLAIN && shape.n_accesses == 1 &&
                    !shape.accesses[0].is_written;
    for (unsigned i = 0; i < shape.n_accesses; i++) {
        if (!scan_logs(step, &shape.accesses[i]))
            continue;
        if (shape.accesses[i].is_read)
            put_entry(step, &shape.accesses[i], 0, is_alone, state, retry);
        if (shape.accesses[i].is_written)
            put_entry(step, &shape.accesses[i], LOGGED_WRITE, false, state, retry);
    }
}

void logging_put_string_starts(const struct step *step, struct hazard *state)
{
    struct hazard retry = *state;
    struct memory_shape shape = memory_shape_of(step->address, &step->instruction);
    for (const struct shape_access *access = shape.accesses;
         access < shape.accesses + shape.n_accesses; access++) {
        if (!shape_access_may_be_in_heap(access))
            continue;
        put_entry(step, access, LOGGED_REPEATED | (access->is_written ? LOGGED_WRITE : 0), false,
                  state, retry);
        /* So that a full log faults before the instruction. */
        put_entry(step, access, 0, false, state, retry);
    }
}

void logging_put_string_ends(const struct step *step, struct hazard *state)
{
    uint8_t **at = &space_next[ZONE_HOT];
    struct memory_shape shape = memory_shape_of(step->address, &step->instruction);
    state->n_logged = 0;
    for (unsigned i = 0; i < shape.n_accesses; i++) {
        if (!shape_access_may_be_in_heap(&shape.accesses[i]))
            continue;
        x86_put(at, X86_STORE, shape.accesses[i].base,
                parking_next_entry(state, sizeof(struct logged_access)));
        state->n_logged += 2;
    }
    parking_put_advance(at, state);
}

void logging_end_strings(unsigned n_entries, int64_t n_steps_up)
{
    for (struct logged_access *start = shared.log - n_entries; start < shared.log; start += 2)
        *(Addr *)&start[1] = start->address + ((Addr)n_steps_up << logged_size_log2(start->kind));
}

void logging_reset(void)
{
    shared.first_logged = shared.log = (struct logged_access *)space_log() + 1;
    shared.log_limit = shared.log + BATCH_ACCESSES;
}

void logging_pass_on(const struct logged_access *first, const struct logged_access *end)
{
    struct logged_access *mark = (struct logged_access *)end;
    /* A full log has no room for the mark, but there is some before any entry. */
    if (RARELY_TRUE(logging_is_overflow((Addr)mark))) {
        size_t size_bytes = (size_t)(end - first) * sizeof *first;
        uint8_t *tags = (uint8_t *)first + LOGGED_TAG_DISTANCE;
        VG_(memmove)((void *)(first - 1), first, size_bytes);
        if (tags_accesses)
            VG_(memmove)(tags - sizeof *first, tags, size_bytes);
        first--;
        mark--;
    }
    struct logged_access hidden = *mark;
    *mark = (struct logged_access){ .kind = LOGGED_END };
    FOR_EACH_MODULE (each, see_accesses)
        (*each)->see_accesses(first);
    *mark = hidden;
}

bool logging_is_overflow(Addr address)
{
    return address - (Addr)(space_log() + SPACE_LOG_BYTES) < VKI_PAGE_SIZE;
}
