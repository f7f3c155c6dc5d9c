#include "shell/query/growth.h"

#include "shell/profile/function_names.h"
#include "shell/profile/source.h"

#include <math.h>
#include <string.h>

enum {
    MIN_CONTAINERS = 4,
    /* Powers of two that they pass through. */
    MIN_CLASSES = 3,
    MAX_CLASS = 48,
    MAX_CALLS = 6,
};

/* This part of the containers may stop early, or go further. */
static const double stray_part = 0.1;

struct histogram {
    /* By the number of bits that the size takes. */
    double counts[N_SIZE_CLASSES];
    int lowest;
    int highest;
    double bytes;
    double n_blocks;
};

/* Sizes that only happen to rise are not enough: the code must say that it grows something. */
static bool is_named_for_growth(const struct profile *profile, uint32_t node)
{
    static const char *const words[] = { "realloc", "grow",    "expand", "resize", "reserve",
                                         "rehash",  "append",  "push",   "insert", "mutate",
                                         "extend",  "enlarge", "ensure", "emplace" };
    for (int i = 0; i < MAX_CALLS && node != ROOT_NODE;
         i++, node = profile_node(profile, node)->parent) {
        const struct node *call = profile_node(profile, node);
        g_autoptr(GString) names = g_string_new(names_function(profile, call->function));
        FOR_EACH_ITEM (const struct source_frame, frame, source_call_frames(profile, call->site))
            g_string_append(g_string_append_c(names, ' '), frame->function);
        g_string_ascii_down(names);
        for (size_t word = 0; word < G_N_ELEMENTS(words); word++)
            if (strstr(names->str, words[word]))
                return true;
    }
    return false;
}

/* Each step doubles the size, so each class counts the containers that got so far. */
static struct growth by_doubling(const struct histogram *sizes)
{
    const double *counts = sizes->counts;
    double n_containers = counts[sizes->lowest];
    double units = 0;
    int last = sizes->lowest;
    for (int i = sizes->lowest; i <= sizes->highest; i++) {
        if (i > sizes->lowest && counts[i] > counts[i - 1])
            return (struct growth){ 0 };
        last = counts[i] >= n_containers / 2 ? i : last;
        units += ldexp(counts[i], i - sizes->lowest);
    }
    /* They may end on either side of one step. */
    int spread = counts[last] >= (1 - stray_part) * n_containers ? last : last - 1;
    if (last - sizes->lowest + 1 < MIN_CLASSES ||
        counts[spread] < (1 - stray_part) * n_containers ||
        counts[spread + 2] > stray_part * n_containers)
        return (struct growth){ 0 };
    double first_bytes = sizes->bytes / units;
    double outgrown_bytes = 0;
    for (int i = sizes->lowest; i < last; i++)
        outgrown_bytes += ldexp(first_bytes * counts[i + 1], i - sizes->lowest);
    return (struct growth){ (uint64_t)n_containers,
                            (uint64_t)round(ldexp(first_bytes, last - sizes->lowest)),
                            (uint64_t)round(outgrown_bytes) };
}

static bool is_near(double value, double wanted, double part)
{
    return fabs(value - wanted) <= part * wanted;
}

/* Each step adds a half or so, so each container is in a class once or twice. */
static struct growth by_factor(const struct histogram *sizes)
{
    double n_containers = INFINITY;
    double n_steps = 0;
    bool rises_again = false;
    for (int i = sizes->lowest; i < sizes->highest; i++) {
        n_containers = MIN(n_containers, sizes->counts[i]);
        n_steps += sizes->counts[i];
        rises_again |= i > sizes->lowest && sizes->counts[i] > sizes->counts[i - 1];
    }
    for (int i = sizes->lowest; i <= sizes->highest; i++) {
        double times = sizes->counts[i] / n_containers;
        if (n_containers < 1 || times > 4 || !is_near(times, round(times), stray_part / 2))
            return (struct growth){ 0 };
    }
    double factor = exp2(n_containers * (sizes->highest - sizes->lowest) / n_steps);
    /* It is an estimate, and too little would cost another step. */
    double final_bytes =
        CLAMP((1 + stray_part) * sizes->bytes / n_containers * (factor - 1) / factor,
              ldexp(1, sizes->highest - 1), ldexp(1, sizes->highest));
    if (!rises_again || sizes->bytes < 2 * n_containers * final_bytes)
        return (struct growth){ 0 };
    return (struct growth){ (uint64_t)n_containers, (uint64_t)final_bytes,
                            (uint64_t)(sizes->bytes - n_containers * final_bytes) };
}

/* Each step adds the same, so the sizes are spread evenly up to the last. */
static struct growth by_even_steps(const struct histogram *sizes)
{
    double n_containers = sizes->counts[sizes->lowest];
    double n_steps = sizes->n_blocks / n_containers;
    double step_bytes = 2 * sizes->bytes / sizes->n_blocks / (n_steps + 1);
    double final_bytes = step_bytes * n_steps;
    double n_below = 0;
    for (int i = sizes->lowest; i <= sizes->highest; i++) {
        n_below += sizes->counts[i];
        double wanted = MIN((ldexp(1, i) - 1) / step_bytes, n_steps);
        if (fabs(n_below / n_containers - wanted) > 1 + stray_part / 4 * wanted)
            return (struct growth){ 0 };
    }
    if (n_steps < 2 * (sizes->highest - sizes->lowest + 1))
        return (struct growth){ 0 };
    return (struct growth){ (uint64_t)n_containers, (uint64_t)round(final_bytes),
                            (uint64_t)MAX(round(sizes->bytes - n_containers * final_bytes), 0) };
}

static struct growth judge(struct histogram *sizes)
{
    for (int i = N_SIZE_CLASSES - 1; i > 0; i--) {
        sizes->lowest = sizes->counts[i] > 0 ? i : sizes->lowest;
        sizes->highest = sizes->highest ?: sizes->lowest;
        sizes->n_blocks += sizes->counts[i];
    }
    if (sizes->highest - sizes->lowest + 1 < MIN_CLASSES || sizes->highest > MAX_CLASS ||
        sizes->bytes > ldexp(1, 62) || sizes->n_blocks > sizes->bytes)
        return (struct growth){ 0 };
    struct growth growth = by_doubling(sizes);
    growth = growth.n_containers ? growth : by_even_steps(sizes);
    growth = growth.n_containers ? growth : by_factor(sizes);
    return growth.n_containers >= MIN_CONTAINERS ? growth : (struct growth){ 0 };
}

struct growth *growth_find(const struct selection *selection, const struct heap_usage *usage,
                           const GArray *stacks)
{
    const struct profile *profile = selection->profile;
    struct growth *growths = g_new0(struct growth, stacks->len + 1);
    g_autofree struct histogram **sizes = g_new0(struct histogram *, stacks->len + 1);
    FOR_EACH_ROW (i, selection, ROWS_FIGURES) {
        const struct figure_row *row = profile_figure_row(profile, i);
        const struct heap_site *site = profile_heap_site(profile, row->site);
        uint32_t stack = usage->stack_of_site[row->site];
        if (row->figure - FIGURE_SIZE_CLASS >= N_SIZE_CLASSES || stack == NO_STACK ||
            g_array_index(stacks, struct heap_stack, stack).figures.allocated.blocks <
                MIN_CONTAINERS * MIN_CLASSES ||
            !selection_has(selection, site->node, site->lane))
            continue;
        sizes[stack] = sizes[stack] ?: g_new0(struct histogram, 1);
        sizes[stack]->counts[row->figure - FIGURE_SIZE_CLASS] += (double)row->value;
    }
    for (guint i = 0; i < stacks->len; i++) {
        const struct heap_stack *stack = &g_array_index(stacks, struct heap_stack, i);
        if (!sizes[i])
            continue;
        sizes[i]->bytes = (double)stack->figures.allocated.bytes;
        struct growth growth = judge(sizes[i]);
        /* The outgrown blocks must be gone. */
        double n_outgrown = sizes[i]->n_blocks - (double)growth.n_containers;
        if (growth.n_containers &&
            (double)stack->figures.more[FIGURE_DEATHS] >= (1 - stray_part) * n_outgrown &&
            is_named_for_growth(profile, stack->node))
            growths[i] = growth;
        g_free(sizes[i]);
    }
    return growths;
}
