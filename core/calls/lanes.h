/* A lane is what costs are filed under besides their context: a thread, with the labels (open
 * events) that it carries. Work while collection is off has lanes too, which are never saved. */
#pragma once

#include "core/base/table.h"
#include "core/record/segment.h"

enum {
    MAX_LANE_LABELS = 13,
    MAX_LANES = 1 << 16,
};

struct lane_key {
    uint32_t thread;
    uint16_t is_collecting;
    /* The thread holds a lock. The file does not tell such a lane from its twin. */
    uint16_t is_holding;
    uint32_t n_labels;
    /* Ascending, then zeros. */
    uint32_t labels[MAX_LANE_LABELS];
};

struct lane {
    struct table_link link;
    struct lane_key key;
    uint32_t id;
    /* Where its costs per line are counted. */
    unsigned bank;
};

/* Whether any lane has `is_holding`. */
extern bool lanes_any_holds;

void lanes_init(void);
/* Sets a bank aside, if one is left, for such lanes to share when there are no others. */
void lanes_keep_bank_for_holders(void);
/* As if MAX_LANES and MAX_BANKS were reached. */
void lanes_close(void);

/* Past either limit a label is left out, and that is tallied. The first returns false then. */
bool lane_key_add_label(struct lane_key *key, uint32_t label);
const struct lane *lanes_find(const struct lane_key *key);

uint32_t lanes_count(void);
const struct lane *lanes_at(uint32_t id);
bool lanes_is_collecting(uint32_t id);
void lanes_save(struct segment *out);
