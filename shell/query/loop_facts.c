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
