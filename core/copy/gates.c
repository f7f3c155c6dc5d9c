#include "core/copy/gates.h"

#include "core/copy/space.h"

uint32_t routines_gates[N_HASHED];
struct label routines_labels[N_HASHED];

void gates_clear(void)
{
    platform_zero_pages(routines_gates, sizeof routines_gates);
    platform_zero_pages(routines_labels, sizeof routines_labels);
}

/* It may take twice its size. */
static struct gate *take_gate(void)
{
    space_take(ZONE_DATA, -(Addr)space_next[ZONE_DATA] % sizeof(struct gate));
    return space_take(ZONE_DATA, sizeof(struct gate));
}

struct gate *gates_add(struct call_site *site)
{
    struct gate *gate = take_gate();
    *gate = (struct gate){ .edge = NO_EDGE, .origin = space_pack(gate), .site = site };
    return gate;
}

static uint32_t *place_of(const struct gate *origin, Addr target)
{
    return &routines_gates[((uint32_t)target + 8 * space_pack(origin)) * GATE_HASH_FACTOR /
                           N_HASHED];
}

struct gate *gates_claim(struct gate *origin, Addr target)
{
    if (origin->is_direct || (origin->is_guarded && origin->target == target))
        return origin;
    struct gate *gate = origin;
    if (!origin->is_guarded || origin->edge != NO_EDGE) {
        uint32_t *place = place_of(origin, target);
        gate = space_unpack(*place);
        if (gate && gate->origin == origin->origin && gate->target == target)
            return gate;
        if (!gate && !space_make_room(ZONE_DATA, 2 * sizeof *gate))
            return NULL;
        gate = gate ? gate : take_gate();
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

void gates_add_label(const struct gate *gate, Addr target, const void *host)
{
    uint64_t key = target + gates_salt(gate);
    routines_labels[key % N_HASHED] = (struct label){ key, host };
}
