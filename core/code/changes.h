/* Code from a file may change too: once it is made writable, or through another view of a shared
 * mapping. Valgrind checks only code that has no file, and ends only the translations of the very
 * pages that go. This module sees to the rest. */
#pragma once

#include "core/base/range_set.h"
#include "core/valgrind/api.h"

void changes_init(void);

/* Has VEX check code such as that at `address` each time that it runs, or not. True if the
 * translation in hand was made the other way. */
bool changes_choose_checks(Addr address);

/* Whether its code may change with no notice. */
bool changes_need_check(const NSegment *segment);

/* The code that the translation of `address` may rely on, for it ends when any of that can change.
 * It may be none. */
struct range changes_rely_on_code_around(Addr address);

/* What was mapped there is gone. */
void changes_note_unmap(Addr start, Addr end);
/* For one that succeeded. */
void changes_note_syscall(UInt number, const UWord *arguments, UWord result);

/* All translations of [start, end). Not for a helper, nor during a translation. */
void changes_discard(Addr start, Addr end);
