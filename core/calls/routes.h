/* Finds, resolves and saves the call sites and their routes. */
#pragma once

#include "core/calls/route.h"

void routes_init(void);

/* For the instruction at `place`. `successor` is the next one, as a jump would name it. */
struct call_site *routes_site(const struct place *place, Addr size_bytes, struct function *function,
                              enum call_site_kind kind, Addr successor);
/* Stands in where a function is left by no site of ours. */
struct call_site *routes_nominal_site(struct function *function);
/* Returns the site, ready for a stub to count on. May move the banks. */
struct call_site *routes_add_stub_counter(struct call_site *site);

/* For contexts_init. */
uint64_t routes_stand_in(uint64_t edge);

/* NULL after the last. */
const struct call_site *routes_site_by_id(uint32_t id);
/* The site that a context was entered from. */
const struct call_site *routes_site_of(const struct cell *cell);

struct route *routes_look_up(struct call_site *site, Addr target);

static inline struct route *routes_find(struct call_site *site, Addr target)
{
    struct route *last = site->last_route;
    return LIKELY_TRUE(last->target == target) ? last : routes_look_up(site, target);
}

/* Decides the route's kind and callee.  */
void routes_resolve(struct route *route, bool is_from_stub);
/* Makes the routes into [start, end) unresolved again. */
void routes_forget(Addr start, Addr end);
/* The same where the code had no object. It costs only what it finds. */
void routes_forget_generated(Addr start, Addr end);
/* After a module has changed its mind about which functions it watches. */
void routes_reassign_roles(void);

void routes_save(struct segment *out);
