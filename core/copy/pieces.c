#include "core/copy/pieces.h"

#include "core/base/pool.h"
#include "core/copy/space.h"
#include "core/x86/assemble.h"

enum {
    PAGE_LOG2 = 12,
    N_PAGE_LISTS = 1 << 14,
    /* With more, and more than are in use, it pays to start again. */
    MAX_ENDED = 1 << 13,
    LINK_BYTES = 32,
    BYTES_PER_BUCKET = 8,
};

/* Leads the jumps to ended pieces on. */
struct forward {
    const void *host;
    const void *link;
};

static struct {
    /* Both in the order of their code. */
    struct pool all;
    struct pool hazards;
    /* The last for each address. */
    struct table by_address;
    uint32_t by_page[N_PAGE_LISTS];
    uint32_t n_ended;
} pieces = {
    .all = { "copy.piece", sizeof(struct piece) },
    .hazards = { "copy.hazard", sizeof(struct hazard) },
};

bool pieces_are_spoiled = true;

/* Neighbours are looked up together, so their buckets share lines of the cache. */
static size_t address_hash(Addr address)
{
    return hash_pair(address >> PAGE_LOG2, 0) + address / BYTES_PER_BUCKET;
}

static size_t piece_hash(const void *item)
{
    return address_hash(((const struct piece *)item)->address);
}

void pieces_clear(void)
{
    if (pieces.all.n_items)
        VG_(memset)(pieces.by_page, 0, sizeof pieces.by_page);
    pool_clear(&pieces.all);
    pool_clear(&pieces.hazards);
    table_clear(&pieces.by_address);
    table_init(&pieces.by_address, piece_hash);
    pieces.n_ended = 0;
    pieces_are_spoiled = false;
    space_clear(ZONE_HOT);
    space_clear(ZONE_COLD);
    space_clear(ZONE_DATA);
}

static inline struct piece *find_last(Addr address)
{
    TABLE_FOR_MATCHES (struct piece, piece, &pieces.by_address, address_hash(address))
        if (piece->address == address)
            return piece;
    return NULL;
}

struct piece *pieces_find(Addr address)
{
    struct piece *piece = find_last(address);
    return piece && !piece->has_ended ? piece : NULL;
}

static uint32_t *list_of(Addr page)
{
    return &pieces.by_page[page % N_PAGE_LISTS];
}

struct piece *pieces_add(Addr address, size_t size_bytes)
{
    INVARIANT(size_bytes <= 1U << PAGE_LOG2);
    struct piece *ended = pieces.n_ended ? find_last(address) : NULL;
    struct piece *piece = pool_add(&pieces.all);
    piece->address = address;
    piece->size_bytes = (uint16_t)size_bytes;
    piece->host = space_pack(space_next[ZONE_HOT]);
    if (ended) {
        table_remove(&pieces.by_address, ended);
        piece->forward = ended->forward;
        ((struct forward *)space_unpack(piece->forward))->host = space_next[ZONE_HOT];
    }
    table_add(&pieces.by_address, piece);
    uint32_t *list = list_of(piece_start(piece) >> PAGE_LOG2);
    piece->next_in_page = *list;
    *list = pieces.all.n_items;
    return piece;
}

void pieces_add_hazard(struct hazard hazard)
{
    *(struct hazard *)pool_add(&pieces.hazards) = hazard;
}

/* The last item whose code is not after `host`; else the first. */
static const void *search(const struct pool *pool, size_t host_offset, Addr host)
{
    uint32_t low = 0;
    for (uint32_t high = pool->n_items; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        const uint8_t *item = pool_at(pool, middle);
        *(*(const uint32_t *)(item + host_offset) <= host ? &low : &high) = middle;
    }
    return pool_at(pool, low);
}

const struct hazard *pieces_find_hazard(Addr host)
{
    if (!pieces.hazards.n_items)
        return NULL;
    const struct hazard *hazard = search(&pieces.hazards, offsetof(struct hazard, host), host);
    return hazard->host == host ? hazard : NULL;
}

const struct piece *pieces_holding(Addr host)
{
    return search(&pieces.all, offsetof(struct piece, host), host);
}

void pieces_put_link(uint8_t **at, struct link link)
{
    x86_put_with(at, X86_SET_32, x86_variable(&shared.subject), 0);
    uint32_t *subject = (uint32_t *)*at - 1;
    *subject =
        space_pack(x86_put_jump(at, logs_accesses ? routines_link_while_logging : routines_link));
    x86_put_bytes(at, &link, sizeof link);
}

/* Every piece is longer than the jump that this puts at its start. */
static void end_piece(struct piece *piece)
{
    piece->has_ended = true;
    pieces.n_ended++;
    if (!space_make_room(ZONE_COLD, LINK_BYTES) ||
        !space_make_room(ZONE_DATA, sizeof(struct forward)) ||
        (pieces.n_ended > MAX_ENDED && pieces.n_ended > pieces.all.n_items / 2)) {
        pieces_are_spoiled = true;
        return;
    }
    struct forward *forward = space_unpack(piece->forward);
    if (!forward) {
        forward = space_take(ZONE_DATA, sizeof *forward);
        piece->forward = space_pack(forward);
        forward->link = space_next[ZONE_COLD];
        pieces_put_link(&space_next[ZONE_COLD], (struct link){ piece->address });
    }
    forward->host = forward->link;
    uint8_t *start = space_unpack(piece->host);
    x86_put_unary(&start, X86_JUMP_THROUGH, x86_variable(&forward->host));
}

void pieces_discard(Addr start, Addr end)
{
    Addr first_page = (start >> PAGE_LOG2) - 1;
    Addr n_pages = ((end - 1) >> PAGE_LOG2) - first_page + 1;
    for (Addr i = 0; i < n_pages && i < N_PAGE_LISTS && !pieces_are_spoiled; i++) {
        for (uint32_t *number = list_of(first_page + i); *number;) {
            struct piece *piece = pool_at(&pieces.all, *number - 1);
            if (piece_start(piece) < end && piece_start(piece) + piece->size_bytes > start) {
                *number = piece->next_in_page;
                end_piece(piece);
            } else {
                number = &piece->next_in_page;
            }
        }
    }
}
