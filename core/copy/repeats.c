#include "core/copy/repeats.h"

#include "core/copy/scan.h"
#include "core/ir/memory_use.h"

static Addr last_address(const IRSB *block)
{
    for (Int i = block->stmts_used; i-- > 0;)
        if (block->stmts[i]->tag == Ist_IMark)
            return block->stmts[i]->Ist.IMark.addr;
    return 0;
}

void repeats_delay_count(IRSB *block)
{
    Addr address = last_address(block);
    if (scan_instruction(address).kind != X86_REPEATED)
        return;
    /* VEX may have unrolled it. */
    bool is_inside = false;
    Int write = -1;
    for (Int i = 0; i < block->stmts_used; i++) {
        IRStmt *statement = block->stmts[i];
        if (statement->tag == Ist_IMark) {
            is_inside = statement->Ist.IMark.addr == address;
            write = -1;
        } else if (is_inside && statement->tag == Ist_Put &&
                   statement->Ist.Put.offset == offsetof(VexGuestArchState, guest_RCX)) {
            write = i;
        } else if (write >= 0 && memory_use_of(block, statement).address) {
            IRStmt *count = block->stmts[write];
            for (; write < i; write++)
                block->stmts[write] = block->stmts[write + 1];
            block->stmts[write] = count;
        }
    }
}
