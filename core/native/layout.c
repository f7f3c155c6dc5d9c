#include "core/native/layout.h"

#include "core/base/array.h"

enum {
    /* More than Valgrind takes for one translation. */
    MAX_BYTES = 1 << 16
};

struct link {
    uint8_t *end;
    const uint8_t *target;
};

static struct {
    const VexTranslateArgs *request;
    uint8_t *next[2];
    bool has_ended;
    struct link *links;
    size_t n_links;
    size_t links_capacity;
    uint8_t aside[MAX_BYTES];
} layout;

void layout_begin(const VexTranslateArgs *request)
{
    INVARIANT(request->host_bytes_size <= MAX_BYTES);
    layout.request = request;
    layout.next[LAYOUT_USUAL] = request->host_bytes;
    layout.next[LAYOUT_ASIDE] = layout.aside;
    layout.n_links = 0;
    layout.has_ended = false;
}

const VexTranslateArgs *layout_request(void)
{
    return layout.request;
}

Int layout_size(void)
{
    return (Int)((layout.next[LAYOUT_USUAL] - layout.request->host_bytes) +
                 (layout.next[LAYOUT_ASIDE] - layout.aside));
}

uint8_t *layout_next(enum layout_part part)
{
    return layout.next[part];
}

void layout_advance(enum layout_part part, uint8_t *end)
{
    layout.next[part] = end;
    INVARIANT(layout_size() + 2 * LAYOUT_MAX_PIECE_BYTES < layout.request->host_bytes_size);
}

void layout_end(void)
{
    layout.has_ended = true;
}

bool layout_has_ended(void)
{
    return layout.has_ended;
}

void layout_link(uint8_t *end, const uint8_t *target)
{
    layout.links = array_reserve("layout.links", layout.links, sizeof *layout.links,
                                 &layout.links_capacity, layout.n_links + 1);
    layout.links[layout.n_links++] = (struct link){ end, target };
}

static UWord when_joined(const uint8_t *at)
{
    UWord offset = (UWord)at - (UWord)layout.aside;
    return offset < MAX_BYTES ? (UWord)layout.next[LAYOUT_USUAL] + offset : (UWord)at;
}

void layout_finish(void)
{
    for (const struct link *link = layout.links; link < layout.links + layout.n_links; link++)
        PUT_32(link->end - sizeof(int32_t), "", when_joined(link->target) - when_joined(link->end));
    VG_(memcpy)
    (layout.next[LAYOUT_USUAL], layout.aside, (SizeT)(layout.next[LAYOUT_ASIDE] - layout.aside));
    *layout.request->host_bytes_used = layout_size();
}
