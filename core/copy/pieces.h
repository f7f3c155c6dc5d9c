/* A piece is the copy of one basic block. This finds them by the program's address or by ours, and
 * ends them when their code goes. */
#pragma once

#include "core/copy/routines.h"

/* In an address: the piece runs that one instruction, and then leaves copied code. */
#define PIECE_SINGLE ((Addr)1 << 63)

struct piece {
    struct table_link link;
    Addr address;
    uint32_t host;
    /* Where a call enters it; 0 until one does. */
    uint32_t entry;
    uint32_t block;
    /* Numbered from 1: the next of those that begin in a like page. */
    uint32_t next_in_page;
    /* Once a piece for this address has ended: a word that leads to the current one. */
    uint32_t forward;
    uint16_t size_bytes;
    /* 0 where VEX runs the code. */
    uint8_t n_instructions;
    bool has_ended;
};

/* A place within a piece at which it may stop short, by a fault or at the end of a slice. */
struct hazard {
    uint32_t host;
    /* The instruction that has not run yet, from the piece's start. */
    uint16_t offset_bytes;
    /* Accesses that are in the log, beyond what the pointer says. */
    uint8_t n_logged;
    /* The block's counter has it; and MM_PROGRESS has all its instructions. */
    bool is_counted : 1;
    bool is_timed : 1;
    /* The first of `spilled` has the log's end; see parking.h. */
    bool is_logging : 1;
    /* It repeats a string instruction, and MM_SCRATCH has the first count. */
    bool is_repeating : 1;
    /* See guards.h. */
    bool has_saved_flags : 1;
    /* The log's last entry is a bare address, so a wild one would pass for some kind. */
    bool has_bare_entry : 1;
    /* By `enum spill`: the register that is there, or X86_NO_REGISTER. */
    uint8_t spilled[N_SPILLS];
};

enum link_purpose {
    LINK_GOES_ON,
    /* The target's code has changed. */
    LINK_RENEWS,
    /* VEX runs it. */
    LINK_LEAVES,
};

/* Follows the code that asks C for a piece. */
struct __attribute__((packed)) link {
    Addr target;
    /* The end of the jump to aim at it, or 0. */
    uint32_t jump_end;
    /* An `enum link_purpose`. */
    uint8_t purpose;
};

/* Set when none may run before pieces_clear. */
extern bool pieces_are_spoiled;

void pieces_clear(void);

/* NULL if there is none, or it has ended. */
struct piece *pieces_find(Addr address);
/* Its code comes next in the hot zone. */
struct piece *pieces_add(Addr address, size_t size_bytes);
void pieces_add_hazard(struct hazard hazard);
/* NULL if that is no such place. */
const struct hazard *pieces_find_hazard(Addr host);
const struct piece *pieces_holding(Addr host);

/* Writes the code that asks for a piece. */
void pieces_put_link(uint8_t **at, struct link link);
/* Ends those that have any code of [start, end). */
void pieces_discard(Addr start, Addr end);

static inline Addr piece_start(const struct piece *piece)
{
    return piece->address & ~PIECE_SINGLE;
}
