/* Compares the sheets of threads that could run at once. Each pair is compared when the later of
 * the two closes, so the order in which the threads ran makes no difference. */
#pragma once

#include "tools/sharing/sheets.h"

/* Closes all the strand's sheets. Its epoch may go on. */
void conflicts_close(struct strand *strand);

/* What was done to that memory is nothing to its next use. */
void conflicts_end_memory(Addr start, Addr end);
/* The same for a block that is about to leave the heap. Its neighbours may yet meet it. */
void conflicts_end_block(struct freed_block block);
