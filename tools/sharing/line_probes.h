/* Counts the running thread's accesses in its open sheets, under either engine.
 * A *tag* is the number of an instruction that makes accesses, or 0 for one that is ignored. */
#pragma once

#include "core/base/encoder.h"
#include "core/module.h"

/* Each thread has its strand attached in that slot. */
void line_probes_init(unsigned slot);

uint32_t line_probes_tag(Addr instruction);
/* Its function, object and address. */
void line_probes_encode_code(struct encoder *out, uint32_t tag);

/* The module's hooks. */
void line_probes_count_logged(const struct logged_access *first);
void line_probes_begin_superblock(const IRSB *in);
void line_probes_follow(IRSB *out, const IRStmt *statement);
void line_probes_add(IRSB *out, const struct memory_use *use);
