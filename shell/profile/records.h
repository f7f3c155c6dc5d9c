/* Adds the records of one segment to a profile. */
#pragma once

#include "shell/profile/cursor.h"
#include "shell/profile/profile.h"

struct record_reader {
    struct profile *profile;
    /* The one that the current segment ends in. */
    struct moment *moment;
    /* Numbers the heap sites by node and lane. */
    GHashTable *heap_sites;
};

void record_reader_init(struct record_reader *reader, struct profile *profile);
void record_reader_clear(struct record_reader *reader);

/* False if a record is malformed. The profile then has no moment for this segment. */
bool records_read_segment(struct record_reader *reader, struct cursor *segment);

/* For the readers of single records. A row is kept only if all of it was good, so that the tables
 * never refer to what is missing. */
bool records_keep(GArray *table, const void *row, const struct cursor *in);
/* Reads a node and a lane, and returns the number of that heap site. */
uint32_t records_heap_site(struct record_reader *reader, struct cursor *in);
/* Reads a function, an object and an address. */
struct code records_code(const struct profile *profile, struct cursor *in);
