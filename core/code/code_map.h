/* Which file and which function hold the code at an address.
 * Objects and functions outlive their mappings, so a library that is loaded again has the same. */
#pragma once

#include "core/base/table.h"
#include "core/code/regions.h"
#include "core/module.h"
#include "core/record/segment.h"

struct object {
    uint32_t id;
    char *path;
    struct build_id build_id;
    uint64_t size_bytes;
    uint64_t modified_ns;
    struct regions regions;
    /* Where it is, or has been. */
    struct placement *placements;
};

struct function {
    struct table_link link;
    uint32_t id;
    const struct object *object;
    Addr offset;
    /* Its raw symbols, best first, and then NULL. */
    const char *const *names;
    /* What each module takes it for; one with a role here is told of its calls. */
    uint8_t roles[MAX_MODULES];
    /* A bit for each of those. */
    uint32_t role_slots;
};

struct place {
    const struct object *object;
    /* The address as linked; as run where there is no file. */
    Addr offset;
    /* NULL in a gap. */
    struct region *region;
};

/* They are told when an object's code goes away, and when code that has no object does. */
void code_map_init(void (*unmapped)(Addr start, Addr end), void (*replaced)(Addr start, Addr end));
/* To save memory: from now on, a file is not read as soon as it is mapped. */
void code_map_read_on_demand(void);

struct place code_map_find(Addr address);
/* The address as run less the address as linked, where it was last placed anew. */
Addr code_map_bias(const struct object *object);
bool place_is_stub(const struct place *place);
bool place_is_entry(const struct place *place);

/* The function that holds the place; NULL where only the way into the code can tell. */
struct function *code_map_function(const struct place *place);
/* The same for code that `running` has come to without a call, which makes unknown code its own. */
struct function *code_map_owner(const struct place *place, struct function *running);
/* The same where nothing tells who is running: unknown code is the last function's before it. */
struct function *code_map_nearest(const struct place *place);
/* The same for the target of a call, which makes unknown code a function. */
struct function *code_map_callee(const struct place *place);

const struct object *code_map_object_by_id(uint32_t id);
uint32_t code_map_count_objects(void);
struct function *code_map_function_by_id(uint32_t id);
uint32_t code_map_count_functions(void);
/* Asks the modules again for their roles. */
void code_map_reassign_roles(void);

void code_map_save(struct segment *out);
