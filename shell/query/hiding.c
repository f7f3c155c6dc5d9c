#include "shell/query/hiding.h"

#include "shell/base/arrays.h"
#include "shell/base/pair_map.h"

/* The activations of one hidden function that are folded below one frame. A recursive call that it
 * makes does not say which of them made it, so the first stands for all. */
struct activations {
    uint32_t first;
    bool makes_folded_calls;
};

struct rival {
    uint32_t activations;
    uint32_t frame;
};

struct hider {
    struct hiding *hiding;
    uint32_t hidden_function;
    const bool *is_root;
    /* By frame. */
    bool *is_under;
    GHashTable *numbers;
    GArray *activations;
    /* The later activations that came by another call of kept code. */
    GArray *rivals;
};

static struct activations *activations_at(const struct hider *hider, uint32_t number)
{
    return &g_array_index(hider->activations, struct activations, number);
}

static uint32_t find_activations(const struct hider *hider, const struct frame_tree *from,
                                 uint32_t anchor, uint32_t function)
{
    uint32_t number = pair_map_number(hider->numbers, anchor, function);
    (void)ARRAY_ITEM(hider->activations, struct activations, number,
                     frame_at(from, anchor).function == function ? anchor : 0);
    return number;
}

static struct kept_call find_kept_call(const struct hider *hider, const struct frame_tree *from,
                                       struct frame frame)
{
    const struct hiding *hiding = hider->hiding;
    if (!frame.parent || !hiding->is_hidden[frame.caller])
        return (struct kept_call){ frame.caller, frame.call_site, !frame.is_inlined,
                                   hider->is_under[frame.parent] };
    uint32_t source = 0;
    if (frame_follows_gap(from, frame))
        source =
            activations_at(hider, find_activations(hider, from, frame.parent, frame.caller))->first;
    uint32_t parent = frame_at(from, frame.parent).function;
    if (!source && !hiding->is_hidden[parent])
        return (struct kept_call){ parent, PSEUDO_THREAD, true, hider->is_under[frame.parent] };
    struct kept_call call = hiding->calls[source ? source : frame.parent];
    call.has_left |= !frame.is_inlined;
    return call;
}

static void note_folded(const struct hider *hider, const struct frame_tree *from, uint32_t number)
{
    const struct hiding *hiding = hider->hiding;
    struct frame top = frame_at(from, number);
    bool has_kept_caller = !hiding->is_hidden[top.caller];
    while (frame_at(from, top.parent).is_inlined) {
        top = frame_at(from, top.parent);
        has_kept_caller |= !hiding->is_hidden[top.caller];
    }
    if (!has_kept_caller)
        activations_at(hider, find_activations(hider, from, top.parent, top.caller))
            ->makes_folded_calls = true;
    uint32_t function = frame_at(from, number).function;
    if (!hiding->is_hidden[function])
        return;
    struct rival rival = { find_activations(hider, from, top.parent, function), number };
    struct activations *activations = activations_at(hider, rival.activations);
    if (!activations->first)
        activations->first = number;
    else if (hiding->calls[activations->first].site != hiding->calls[number].site ||
             hiding->calls[activations->first].is_selected != hiding->calls[number].is_selected)
        g_array_append_val(hider->rivals, rival);
}

/* The function that gets a hidden frame's cost. */
static uint32_t owner_of(const struct hider *hider, uint32_t number)
{
    const struct kept_call *call = &hider->hiding->calls[number];
    return call->is_selected && !function_is_pseudo(call->caller) ? call->caller
                                                                  : hider->hidden_function;
}

static uint32_t hide_frame(struct frame_tree *to, uint32_t parent, const struct frame_tree *from,
                           uint32_t number, const void *context)
{
    const struct hider *hider = context;
    struct frame frame = frame_at(from, number);
    struct kept_call call = hider->hiding->calls[number] = find_kept_call(hider, from, frame);
    if (frame.is_folded)
        note_folded(hider, from, number);
    hider->is_under[number] =
        !hider->is_root || hider->is_under[frame.parent] || hider->is_root[frame.function];
    if (!hider->is_under[number])
        return 0;

    bool is_in_hidden = parent && frame_at(to, parent).function == hider->hidden_function;
    uint32_t above = is_in_hidden ? frame_at(to, parent).parent : parent;
    frame.caller = call.caller;
    frame.call_site = call.site;
    if (!hider->hiding->is_hidden[frame.function])
        return frame_tree_add(to, above, frame);
    if (owner_of(hider, number) == hider->hidden_function)
        return is_in_hidden ? parent
                            : frame_tree_add(to, above,
                                             (struct frame){ .function = hider->hidden_function,
                                                             call.site,
                                                             call.caller });
    uint32_t on_path = frame_at(to, above).function;
    if (above && on_path == call.caller)
        return above;
    /* The caller is in a gap, so it gets a frame for this. If it is inlined, it may have no other
     * on the path. */
    to->has_whole_stacks = false;
    bool is_folded = !above || !function_is_pseudo(on_path);
    return frame_tree_add(
        to, above,
        (struct frame){ .function = call.caller, PSEUDO_THREAD, on_path, is_folded, is_folded });
}

static void doubt_guesses(const struct hider *hider)
{
    const struct hiding *hiding = hider->hiding;
    FOR_EACH_ITEM (const struct rival, rival, hider->rivals) {
        const struct activations *activations = activations_at(hider, rival->activations);
        uint32_t chosen = owner_of(hider, activations->first);
        uint32_t other = owner_of(hider, rival->frame);
        uint8_t doubts = DOUBT_LINES | (chosen == other ? 0 : DOUBT_SELF | DOUBT_CALLS);
        if (!activations->makes_folded_calls)
            continue;
        hiding->doubts[chosen] |= doubts;
        hiding->doubts[other] |= doubts;
        /* Callers above the roots own no cost, but their calls of the roots are shown. */
        uint32_t chosen_caller = hiding->calls[activations->first].caller;
        uint32_t other_caller = hiding->calls[rival->frame].caller;
        if (chosen != other || chosen_caller != other_caller) {
            hiding->doubts[chosen_caller] |= DOUBT_CALLS;
            hiding->doubts[other_caller] |= DOUBT_CALLS;
        }
    }
}

void hiding_init(struct hiding *hiding, struct frame_tree *to, const struct profile_view *view,
                 bool *is_hidden, const bool *is_root)
{
    const struct frame_tree *from = &view->tree;
    *hiding = (struct hiding){ is_hidden, g_new0(uint8_t, view->profile.functions->len),
                               g_new0(struct kept_call, from->n_frames) };
    g_autofree bool *is_under = g_new0(bool, from->n_frames);
    g_autoptr(GHashTable) numbers = pair_map_new();
    g_autoptr(GArray) activations = g_array_new(FALSE, FALSE, sizeof(struct activations));
    g_autoptr(GArray) rivals = g_array_new(FALSE, FALSE, sizeof(struct rival));
    struct hider hider = { hiding,  view->hidden_function, is_root, is_under,
                           numbers, activations,           rivals };
    to->has_whole_stacks = !is_root;
    frame_tree_derive(to, from, hide_frame, &hider);
    doubt_guesses(&hider);
}

void hiding_clear(struct hiding *hiding)
{
    g_clear_pointer(&hiding->is_hidden, g_free);
    g_clear_pointer(&hiding->doubts, g_free);
    g_clear_pointer(&hiding->calls, g_free);
}
