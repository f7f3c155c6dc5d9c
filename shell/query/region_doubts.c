#include "shell/query/region_doubts.h"

struct doubter {
    const struct selection *selection;
    uint8_t *of_functions;
    uint8_t *of_frames;
    /* By frame: a shared body's; with DOUBT_SELF if the selection has only some of its contexts. */
    uint8_t *marks;
    /* For the body at hand, how many of its contexts lie under each. */
    guint *by_frame;
    guint *by_function;
    /* By function: the context that it last counted for. */
    uint32_t *seen;
};

static const GArray *shared_in(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    return profile->regrouped ? view_around(profile->regrouped->profile)->regrouping.shared : NULL;
}

bool doubts_has_regrouping(const struct selection *selection)
{
    return shared_in(selection) && shared_in(selection)->len;
}

#define FOR_EACH_FRAME_ABOVE(number, tree, node)                \
    for (uint32_t number = frame_of_node(tree, node); (number); \
         (number) = frame_at(tree, number).parent)

/* What lies above all of a body's contexts is exact. */
static void doubt_body(const struct doubter *doubter, const uint32_t *nodes, guint n_nodes)
{
    const struct frame_tree *tree = &doubter->selection->tree;
    guint n_selected = 0;
    for (guint i = 0; i < n_nodes; i++) {
        n_selected += frame_of_node(tree, nodes[i]) != 0;
        FOR_EACH_FRAME_ABOVE(number, tree, nodes[i])
        {
            uint32_t function = frame_at(tree, number).function;
            doubter->by_frame[number]++;
            doubter->by_function[function] += doubter->seen[function] != nodes[i];
            doubter->seen[function] = nodes[i];
        }
    }
    for (guint i = 0; i < n_nodes; i++) {
        FOR_EACH_FRAME_ABOVE(number, tree, nodes[i])
        {
            uint32_t function = frame_at(tree, number).function;
            doubter->of_frames[number] |= doubter->by_frame[number] < n_nodes ? DOUBT_INCLUSIVE : 0;
            doubter->of_functions[function] |=
                doubter->by_function[function] < n_nodes ? DOUBT_INCLUSIVE : 0;
        }
        uint32_t own = frame_of_node(tree, nodes[i]);
        if (own && doubter->by_frame[own] < n_nodes)
            doubter->marks[own] |= DOUBT_INCLUSIVE | (n_selected < n_nodes ? DOUBT_SELF : 0);
    }
    for (guint i = 0; i < n_nodes; i++) {
        FOR_EACH_FRAME_ABOVE(number, tree, nodes[i])
        {
            uint32_t function = frame_at(tree, number).function;
            doubter->by_frame[number] = doubter->by_function[function] = 0;
            doubter->seen[function] = 0;
        }
    }
}

void doubts_of_regrouping(const struct selection *selection, uint8_t *of_functions,
                          uint8_t *of_frames)
{
    if (!doubts_has_regrouping(selection))
        return;
    const struct frame_tree *tree = &selection->tree;
    g_autofree uint8_t *marks = g_new0(uint8_t, tree->n_frames);
    g_autofree guint *by_frame = g_new0(guint, tree->n_frames);
    g_autofree guint *by_function = g_new0(guint, selection->profile->functions->len);
    g_autofree uint32_t *seen = g_new0(uint32_t, selection->profile->functions->len);
    struct doubter doubter = { selection, of_functions, of_frames, marks,
                               by_frame,  by_function,  seen };
    const GArray *shared = shared_in(selection);
    const uint32_t *items = (const void *)shared->data;
    for (guint at = 0; at < shared->len; at += items[at] + 1)
        doubt_body(&doubter, items + at + 1, items[at]);
    for (uint32_t number = 1; number < tree->n_frames; number++) {
        struct frame frame = frame_at(tree, number);
        marks[number] |= marks[frame.parent];
        of_frames[number] |= marks[number] ? DOUBT_SELF | DOUBT_INCLUSIVE : 0;
        of_functions[frame.function] |=
            marks[number] & DOUBT_SELF ? DOUBT_SELF | DOUBT_INCLUSIVE : 0;
    }
}
