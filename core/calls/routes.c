#include "core/calls/routes.h"

#include "core/calls/route_pages.h"
#include "core/code/basic_blocks.h"

static struct {
    struct table routes_by_key;
    struct table sites_by_place;
    struct pool routes;
    struct pool sites;
} known = {
    .routes = { "routes.route", sizeof(struct route) },
    .sites = { "routes.site", sizeof(struct call_site) },
};

/* Spares the hot path a test for NULL. No pointer of the program's leads to its target, as even a
 * wild one could to -1. */
static struct route no_route = { .target = (Addr)&no_route };

static size_t site_hash(const void *item)
{
    const struct call_site *site = item;
    return hash_pair(site->place.offset, site->function->id);
}

static size_t route_hash(const void *item)
{
    const struct route *route = item;
    return hash_pair((uintptr_t)route->site, route->target);
}

void routes_init(void)
{
    table_init(&known.routes_by_key, route_hash);
    table_init(&known.sites_by_place, site_hash);
    for (uint32_t id = 0; id < N_PSEUDO_FUNCTIONS; id++)
        routes_add_stub_counter(routes_nominal_site(code_map_function_by_id(id)));
}

static struct call_site *site_for(const struct place *place, struct function *function,
                                  enum call_site_kind kind)
{
    TABLE_FOR_MATCHES (struct call_site, site, &known.sites_by_place,
                       hash_pair(place->offset, function->id))
        if (site->place.offset == place->offset && site->place.object == place->object &&
            site->function == function && site->kind == kind)
            return site;
    struct call_site *site = pool_add(&known.sites);
    *site = (struct call_site){ .last_route = &no_route,
                                .kind = kind,
                                .id = known.sites.n_items - 1,
                                .function = function,
                                .place = *place };
    table_add(&known.sites_by_place, site);
    return site;
}

struct call_site *routes_site(const struct place *place, Addr size_bytes, struct function *function,
                              enum call_site_kind kind, Addr successor)
{
    /* A call that ends its function would return into the next one, which must not go unseen. */
    bool is_last = place->region && place->offset + size_bytes >= place->region->end;
    Addr return_address = is_last ? 0 : successor;
    struct call_site *site = site_for(place, function, kind);
    /* It was rewritten in place, as an instruction of another length. */
    if (site->return_address && site->return_address != return_address &&
        place->object->id == NO_OBJECT)
        routes_forget_generated(place->offset, place->offset + 1);
    site->return_address = return_address;
    return site;
}

struct call_site *routes_nominal_site(struct function *function)
{
    struct place entry = { function->object, function->offset, NULL };
    return site_for(&entry, function, SITE_INDIRECT_JUMP);
}

struct call_site *routes_add_stub_counter(struct call_site *site)
{
    /* A block of one instruction, so that its count is a number of instructions. */
    static const uint8_t length = 0;
    if (!site->has_stub_counter)
        site->stub_counter_offset =
            basic_blocks_intern(&site->place, site->function, &length, 1) * sizeof(uint64_t);
    site->has_stub_counter = true;
    return site;
}

uint64_t routes_stand_in(uint64_t edge)
{
    const struct function *callee = code_map_function_by_id((uint32_t)edge);
    if (callee->object->id != NO_OBJECT || callee->id < N_PSEUDO_FUNCTIONS)
        return 0;
    const struct call_site *site = pool_at(&known.sites, (uint32_t)(edge >> 32));
    return edge_of(routes_nominal_site(site->function)->id, callee->id);
}

const struct call_site *routes_site_by_id(uint32_t id)
{
    return id < known.sites.n_items ? pool_at(&known.sites, id) : NULL;
}

const struct call_site *routes_site_of(const struct cell *cell)
{
    return pool_at(&known.sites, (uint32_t)(cell->edge >> 32));
}

struct route *routes_look_up(struct call_site *site, Addr target)
{
    TABLE_FOR_MATCHES (struct route, route, &known.routes_by_key,
                       hash_pair((uintptr_t)site, target))
        if (route->site == site && route->target == target)
            return site->last_route = route;
    struct route *route = pool_add(&known.routes);
    route->site = site;
    route->target = target;
    table_add(&known.routes_by_key, route);
    return site->last_route = route;
}

static bool is_part(const struct place *place)
{
    return place->region && place->region->kind == REGION_PART;
}

/* A call that is no new activation: of the function's own body, or of a label inside it. */
static bool calls_within(const struct call_site *site, const struct place *target)
{
    if (!target->region || code_map_function(target) != site->function)
        return false;
    return !place_is_entry(target) || (is_part(target) && !is_part(&site->place));
}

static enum route_kind kind_of(const struct call_site *site, const struct place *target,
                               bool is_from_stub)
{
    if (place_is_stub(target))
        return ROUTE_TO_STUB;
    /* A retpoline also serves a switch, a longjmp or a return. */
    if (is_from_stub && (site->kind == SITE_CALL || !target->region || place_is_entry(target)))
        return ROUTE_TO_ENTRY;
    if (site->kind == SITE_CALL)
        return calls_within(site, target) ? ROUTE_WITHIN : ROUTE_TO_ENTRY;
    if (code_map_function(target) == site->function)
        return ROUTE_WITHIN;
    return place_is_entry(target) ? ROUTE_TO_ENTRY : ROUTE_ELSEWHERE;
}

/* A call from outside shows that another function starts there. */
static void end_open_region(const struct call_site *site, struct place *target)
{
    if (site->kind != SITE_CALL || !target->region || !target->region->is_open_ended ||
        target->region == site->place.region || place_is_entry(target) || place_is_stub(target))
        return;
    target->region->end = target->offset;
    target->region = NULL;
}

void routes_resolve(struct route *route, bool is_from_stub)
{
    struct place target = code_map_find(route->target);
    if (route->site->place.object->id == NO_OBJECT)
        route_pages_add(route, ROUTE_END_SITE);
    route->is_to_generated = target.object->id == NO_OBJECT;
    if (route->is_to_generated)
        route_pages_add(route, ROUTE_END_TARGET);
    end_open_region(route->site, &target);
    route->kind = (uint8_t)kind_of(route->site, &target, is_from_stub);
    route->return_address = route->site->return_address;
    if (route->kind == ROUTE_TO_STUB)
        routes_add_stub_counter(route->site);
    if (route->kind != ROUTE_TO_ENTRY)
        return;
    const struct function *callee = code_map_callee(&target);
    route->edge = edge_of(route->site->id, callee->id);
    route->is_to_copy = target.region && target.region->kind != REGION_FUNCTION;
    route->has_role = callee->role_slots != 0;
}

static void forget(struct route *route)
{
    contexts_generation += route->last_from || route->has_role;
    route->kind = ROUTE_UNRESOLVED;
    route->last_from = NULL;
}

void routes_forget_generated(Addr start, Addr end)
{
    route_pages_take(start, end, forget);
}

void routes_forget(Addr start, Addr end)
{
    for (uint32_t i = 0; i < known.routes.n_items; i++) {
        struct route *route = pool_at(&known.routes, i);
        bool leaves_range = route->return_address > start && route->return_address <= end;
        if (leaves_range || (route->target >= start && route->target < end))
            forget(route);
    }
}

void routes_reassign_roles(void)
{
    code_map_reassign_roles();
    contexts_generation++;
    for (uint32_t i = 0; i < known.routes.n_items; i++) {
        struct route *route = pool_at(&known.routes, i);
        route->has_role = code_map_function_by_id((uint32_t)route->edge)->role_slots != 0;
        route->last_from = NULL;
    }
}

static void encode_site(struct encoder *out, const void *item)
{
    const struct call_site *site = item;
    encode_number(out, site->function->id);
    encode_number(out, site->place.object->id);
    encode_number(out, site->place.offset);
}

void routes_save(struct segment *out)
{
    segment_define(out, RECORD_CALL_SITES, &known.sites, encode_site);
}
