/* Places saves in the profile file.
 *
 * The header says where the sealed parts end and where the provisional tail is. New bytes go
 * only where the header points to nothing, and one small write of the header then takes them in.
 * So whenever the process dies or the disk fills, the file holds the last finished save.
 *
 * Functions return 0 or an errno. */
#pragma once

#include "core/record/segment.h"

/* What the header says. */
struct store_layout {
    uint64_t sealed_end;
    uint64_t tail_at;
    uint64_t tail_bytes;
    uint32_t n_tails;
};

struct store {
    /* The save that is being put together, as far as memory had no room for it. */
    struct store_spill {
        struct encoder_outlet outlet;
        uint64_t at;
        int error;
    } spill;
    /* Set once a seal has fit in neither memory nor the file. No later one could follow it. */
    int lasting_error;
    int fd;
    struct store_layout layout;
    /* How large the tail may grow by updates; 0 unless it holds the last save. */
    uint64_t max_tail_bytes;
    /* Sealed segments that the file has not taken yet. Every save tries them again. */
    struct encoder backlog;
};

/* Starts a store on the empty file `fd`, which stays the caller's to close. */
int store_init(struct store *store, int fd, uint32_t pid, uint64_t run);
void store_clear(struct store *store);

/* What a save that is no seal must be: whole if there is nothing to update, or once the updates
 * have outgrown what they update. So the file does not grow with time. */
static inline enum save_kind store_next_kind(const struct store *store)
{
    return store->layout.tail_bytes < store->max_tail_bytes ? SAVE_UPDATE : SAVE_WHOLE;
}

/* Lets the segment flow into the file while it is put together, if memory is short. */
void store_open_outlet(struct store *store, struct segment *segment);

/* Leaves the segment's bytes empty. Definitions that are set apart are sealed if it succeeds. */
int store_save(struct store *store, struct segment *segment);

/* Goes on in the empty file `fd`, with everything sealed so far. Failure changes nothing. */
int store_move(struct store *store, int fd);
