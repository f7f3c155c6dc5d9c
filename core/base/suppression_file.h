/* Reads a file of suppressions, in place: Memcheck's entries and LeakSanitizer's lines, in any mix.
 * The tool checks a file with it at the start, and the host matches the entries. */
#pragma once

#include "core/base/platform.h"

enum {
    MAX_SUPPRESSIONS_BYTES = 16 << 20
};

/* Not terminated. */
struct text_span {
    const char *start;
    size_t length;
};

struct suppression_reader {
    const char *next;
    const char *end;
    /* The number of the line that was read last. */
    unsigned line;
    /* Once set, nothing more is read. */
    const char *problem;
};

enum suppression_style {
    SUPPRESSION_OF_MEMCHECK,
    SUPPRESSION_OF_SANITIZER,
    /* Of another tool, or of one of Memcheck's other errors. */
    SUPPRESSION_OF_NO_LEAK,
};

struct suppression_entry {
    enum suppression_style style;
    /* For a sanitizer, the pattern. */
    struct text_span name;
    unsigned line;
    /* A bit for each enum leak_kind. */
    unsigned kinds;
    /* For Memcheck: stands before the first frame. */
    struct suppression_reader frames;
};

struct suppression_frame {
    enum {
        FRAME_OF_FUNCTION,
        FRAME_OF_OBJECT,
        FRAME_OF_SOURCE,
        FRAME_ELLIPSIS,
    } kind;
    struct text_span glob;
    /* Of a source file; 0 for any. */
    unsigned line;
};

struct suppression_reader suppression_reader_of(const char *text, size_t size_bytes);
/* Both give false at the end, and when they set the reader's `problem`. */
bool suppression_next(struct suppression_reader *reader, struct suppression_entry *entry);
bool suppression_next_frame(struct suppression_reader *reader, struct suppression_frame *frame);

#define LEAK_KINDS_EXPECTED "all, none, or some of definite,indirect,possible,reachable"
/* Makes such a list a set of bits. */
bool suppression_parse_kinds(struct text_span list, unsigned *kinds);
