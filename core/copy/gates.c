#include "core/copy/gates.h"

#include "core/copy/space.h"
#include "core/x86/assemble.h"

enum {
    LABEL_BYTES = 64
};

uint32_t routines_gates[N_HASHED];
const void *routines_jumps[N_HASHED];

static struct gate no_gate = { .edge = NO_EDGE };

/* The code that checks a key. It is kept, since another may take its place in the table. */
struct label {
    struct table_link link;
    uint64_t key;
    const void *code;
};

static struct table labels;

static size_t label_hash(const void *item)
{
    return hash_pair(((const struct label *)item)->key, 0);
}

void gates_clear(void)
{
    for (size_t i = 0; i < N_HASHED; i++) {
        routines_gates[i] = space_pack(&no_gate);
        routines_jumps[i] = routines_jump_missed;
    }
    table_clear(&labels);
    table_init(&labels, label_hash);
}

struct gate *gates_add(struct call_site *site)
{
    struct gate *gate = space_take(ZONE_DATA, sizeof *gate);
    *gate = (struct gate){ .edge = NO_EDGE, .origin = gate, .site = site };
    return gate;
}

__attribute__((target("sse4.2"))) static uint32_t *place_of(const struct gate *origin, Addr target)
{
    return &routines_gates[__builtin_ia32_crc32si((uint32_t)target, space_pack(origin)) % N_HASHED];
}

struct gate *gates_claim(struct gate *origin, Addr target)
{
    if (origin->is_direct || (origin->is_guarded && origin->target == target))
        return origin;
    struct gate *gate = origin;
    if (!origin->is_guarded || origin->edge != NO_EDGE) {
        uint32_t *place = place_of(origin, target);
        gate = space_unpack(*place);
        if (gate->origin == origin && gate->target == target)
            return gate;
        if (gate == &no_gate && !space_make_room(ZONE_DATA, sizeof *gate))
            return NULL;
        gate = gate == &no_gate ? space_take(ZONE_DATA, sizeof *gate) : gate;
        *gate = *origin;
        *place = space_pack(gate);
    }
    gate->target = target;
    gate->edge = NO_EDGE;
    gate->host = 0;
    return gate;
}

uint64_t gates_salt(const struct gate *gate)
{
    const struct region *region = gate->site->place.region;
    return hash_pair(region->start + gate->bias, region->end);
}

bool gates_stays_within(const struct gate *gate, Addr target)
{
    const struct region *region = gate->site->place.region;
    return region && !gate->is_direct && !gate->is_through_stub &&
           target - gate->bias - region->start < region->end - region->start;
}

/* The key is in %rcx. */
static void put_check(uint8_t **at, uint64_t key, uint32_t host)
{
    x86_put_constant(at, R11, -key);
    x86_put(at, X86_LOAD_ADDRESS, RCX, x86_memory(RCX, R11, 0, 0));
    uint8_t *is_right = x86_put_skip_if_rcx_is_zero(at);
    x86_put_jump(at, routines_jump_missed);
    x86_land(is_right, *at);
    x86_put(at, X86_FROM_MMX, MM_SPILL, x86_register(R11));
    x86_put(at, X86_FROM_MMX, MM_SECOND_SPILL, x86_register(RCX));
    x86_put_jump(at, space_unpack(host));
}

void gates_add_label(const struct gate *gate, Addr target, uint32_t host)
{
    uint64_t key = target + gates_salt(gate);
    TABLE_FOR_MATCHES (struct label, known, &labels, hash_pair(key, 0)) {
        if (known->key == key) {
            routines_jumps[key % N_HASHED] = known->code;
            return;
        }
    }
    if (!space_make_room(ZONE_HOT, LABEL_BYTES) ||
        !space_make_room(ZONE_DATA, sizeof(struct label)))
        return;
    struct label *label = space_take(ZONE_DATA, sizeof *label);
    *label = (struct label){ .key = key, .code = space_next[ZONE_HOT] };
    table_add(&labels, label);
    routines_jumps[key % N_HASHED] = label->code;
    put_check(&space_next[ZONE_HOT], key, host);
}
