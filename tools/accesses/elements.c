#include "tools/accesses/elements.h"

#include "core/base/array.h"
#include "core/base/quantity.h"
#include "core/code/function_name.h"
#include "core/code/wanted_names.h"
#include "tools/accesses/counters.h"

struct element_rule {
    /* NULL for every site. */
    const char *glob;
    UWord size_bytes;
};

static struct {
    struct element_rule *rules;
    size_t n_rules;
    size_t rules_capacity;
} elements;

static bool is_called_from(const struct cell *cell, const char *glob)
{
    for (uint32_t node = cell->node; node != ROOT_NODE; node = contexts_parent_of(node))
        if (function_name_matches(code_map_function_by_id(contexts_function_of(node)), glob))
            return true;
    return false;
}

UWord elements_size_of(const struct heap_site *site)
{
    for (size_t i = elements.n_rules; i-- > 0;)
        if (!elements.rules[i].glob || is_called_from(site->cell, elements.rules[i].glob))
            return elements.rules[i].size_bytes;
    /* `calloc(size, 1)` tells nothing. */
    return site->element_bytes > 1 && site->element_bytes <= counters_head_bytes
               ? site->element_bytes
               : 0;
}

static UWord common_divisor(UWord a, UWord b)
{
    while (b) {
        UWord rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

UWord elements_guess_period(UWord size_bytes)
{
    enum {
        /* Each byte of the period takes 16 in a map, and each 16 take a row. */
        MAX_PERIOD_BYTES = 8192,
        MIN_PERIOD_BYTES = 16,
        MAX_ELEMENT_BYTES = 1024,
    };
    UWord period = MIN_PERIOD_BYTES;
    /* The likelier sizes come first: the small ones, and those that alignment allows. */
    for (UWord element = 3; element <= MAX_ELEMENT_BYTES; element += element < 16    ? 1
                                                                     : element < 128 ? 4
                                                                                     : 8) {
        UWord joint =
            size_bytes % element ? period : period / common_divisor(period, element) * element;
        period = joint <= MAX_PERIOD_BYTES ? joint : period;
    }
    return period;
}

const char *elements_declare(const char *value)
{
    char *glob = VG_(strdup)("accesses.glob", value);
    char *colon = VG_(strrchr)(glob, ':');
    uint64_t size_bytes = 0;
    if (!quantity_parse(colon ? colon + 1 : glob, QUANTITY_BYTES, &size_bytes) || !size_bytes ||
        size_bytes > MAX_MAP_BYTES)
        return "SIZE or FUNCTION:SIZE, from 1 to 64M";
    if (colon) {
        *colon = '\0';
        wanted_names_add("--element-size=", glob);
    }
    elements.rules = array_reserve("accesses.rules", elements.rules, sizeof *elements.rules,
                                   &elements.rules_capacity, elements.n_rules + 1);
    elements.rules[elements.n_rules++] =
        (struct element_rule){ colon ? glob : NULL, (UWord)size_bytes };
    return NULL;
}
