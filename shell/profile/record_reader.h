/* What the readers of single records share. */
#pragma once

#include "core/record/segment.h"
#include "shell/profile/profile.h"

struct record_reader {
    struct profile *profile;
    uint32_t version;
    /* The bytes are of the tail, and so are not kept for good. */
    bool is_in_tail;
    /* The one that the current segment ends in. */
    struct moment *moment;
    enum record_kind kind;
    /* Behind the profile's tables while a new tail repeats the definitions of an earlier one. */
    struct defined seen;
    /* Numbers the heap sites by node and lane. */
    GHashTable *heap_sites;
    GHashTable *pooled_lanes;
    GStringChunk *copies;
};

struct record_syntax {
    void (*read)(struct record_reader *reader, struct cursor *in);
    /* A record that is not a list of rows may gain fields at its end. */
    bool is_list;
};

typedef struct record_syntax record_syntaxes[N_RECORD_KINDS];
extern const record_syntaxes contention_records;
extern const record_syntaxes dep_records, memory_records, merged_records, meter_records;
extern const record_syntaxes team_records;

/* False if a record is malformed. `moment` is the one before, and becomes that at the end. */
bool records_read_part(struct record_reader *reader, struct cursor *part, struct moment *moment);

/* For the caller to free. */
char *cursor_string(struct cursor *in);
const char *cursor_interned(struct cursor *in);
/* Reads a number into each of the uint64_t that are pointed to, in order. */
#define CURSOR_NUMBERS(in, ...)                                                   \
    for (uint64_t **field = (uint64_t *[]){ __VA_ARGS__, NULL }; *field; field++) \
    (**field = cursor_number(in))

/* A row is kept only if all of it was good, so that the tables
 * never refer to what is missing. */
bool records_keep(GArray *table, const void *row, const struct cursor *in);
/* The same for a definition, which is kept only once. */
bool records_define(struct record_reader *reader, GArray *table, const void *row,
                    const struct cursor *in);
/* Reads a definition that is only a name. */
void records_define_name(struct record_reader *reader, GPtrArray *names, struct cursor *in);
/* As cursor_bytes, for bytes that must outlive the tail. */
struct cursor records_lasting_bytes(struct record_reader *reader, struct cursor *in);
/* Reads a node and a lane, and returns the number of that heap site. */
uint32_t records_heap_site(struct record_reader *reader, struct cursor *in);
/* Reads an object and an address. */
struct code records_place(const struct profile *profile, struct cursor *in, uint32_t function);
/* Reads a function, an object and an address. */
struct code records_code(const struct profile *profile, struct cursor *in);
