#include "shell/query/loop_facts.h"

struct dep_place dep_place_of(const struct flow_row *row)
{
    struct dep_place place = { .block_bytes = row->block_bytes,
                               .size_bytes = row->size_bytes,
                               .is_spread = row->flags & FLOW_SPREAD };
    if (row->through >= THROUGH_LOCAL) {
        place.kind = PLACE_FRAME;
        place.number = row->owner;
        place.offset = row->depth_bytes;
    } else if (row->through != THROUGH_OTHER) {
        place.kind = row->through == THROUGH_HEAP ? PLACE_HEAP : PLACE_GLOBAL;
        place.number = row->through_number;
        place.offset = row->offset;
    }
    return place;
}

struct code loop_code_in(const struct profile *profile, uint32_t statement, uint32_t at_bytes)
{
    struct code code = profile_dep_statement(profile, statement)->start;
    code.offset += at_bytes;
    return code;
}

struct loop_fact loop_fact_of_row(const struct profile *profile, const struct flow_row *row,
                                  enum loop_role role)
{
    struct loop_fact fact = {
        dep_place_of(row),
        role,
        .kind = row->kind,
        .from = loop_code_in(profile, row->inner_from, row->from_bytes),
        .to = loop_code_in(profile, row->inner_to, row->to_bytes),
        .own_from =
            loop_code_in(profile, row->from, row->from == row->inner_from ? row->from_bytes : 0),
        .own_to = loop_code_in(profile, row->to, row->to == row->inner_to ? row->to_bytes : 0),
        .distance = row->distance,
        .count = row->count,
    };
    fact.place.is_spread = row->flags & FLOW_MOVES;
    return fact;
}
