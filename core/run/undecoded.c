#include "core/run/undecoded.h"

#include "core/calls/running.h"
#include "core/code/code_map.h"
#include "core/valgrind/emit.h"
#include "core/valgrind/system.h"

enum {
    MAX_INSTRUCTION_BYTES = 15
};

struct instruction {
    Addr address;
    uint32_t function;
    uint8_t bytes[MAX_INSTRUCTION_BYTES];
    size_t n_bytes;
};

/* The last are kept: a program may try out instructions, and then die of another. */
static struct {
    struct instruction last[MAX_UNDECODED];
    unsigned count;
} undecoded;

void undecoded_note(Addr address)
{
    for (unsigned i = 0; i < undecoded.count; i++)
        if (undecoded.last[i].address == address)
            return;
    if (undecoded.count == MAX_UNDECODED)
        VG_(memmove)
    (undecoded.last, undecoded.last + 1, --undecoded.count * sizeof *undecoded.last);
    struct place place = code_map_find(address);
    const struct function *function = code_map_function(&place);
    struct instruction *instruction = &undecoded.last[undecoded.count++];
    *instruction =
        (struct instruction){ address,
                              function ? function->id : cell_function(running.stack->top->cell) };
    while (
        instruction->n_bytes < MAX_INSTRUCTION_BYTES &&
        client_read(address + instruction->n_bytes, instruction->bytes + instruction->n_bytes, 1))
        instruction->n_bytes++;
}

void undecoded_instrument(IRSB *out, const IRSB *in)
{
    if (in->jumpkind != Ijk_NoDecode)
        return;
    /* The last mark is that instruction's, and has no bit for Thumb in its address. */
    Int last = in->stmts_used - 1;
    while (last >= 0 && in->stmts[last]->tag != Ist_IMark)
        last--;
    if (last >= 0)
        emit_call(out, NULL, HELPER(undecoded_note),
                  mkIRExprVec_1(emit_word(in->stmts[last]->Ist.IMark.addr)));
}

void undecoded_save(struct segment *out)
{
    if (!undecoded.count)
        return;
    struct encoder *record = segment_begin_record(out, RECORD_UNDECODED);
    encode_number(record, undecoded.count);
    for (unsigned i = 0; i < undecoded.count; i++) {
        encode_number(record, undecoded.last[i].function);
        encode_bytes(record, undecoded.last[i].bytes, undecoded.last[i].n_bytes);
    }
    segment_end_record(out);
}
