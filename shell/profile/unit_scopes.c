#include "shell/profile/unit_scopes.h"

#include "shell/profile/spans.h"

#include <dwarf.h>
#include <string.h>

bool unit_add_spans(GArray *spans, const struct split_unit *split, Dwarf_Die *die, guint owner)
{
    guint n_before = spans->len;
    Dwarf_Addr base = 0;
    Dwarf_Addr range[2];
    /* Code that the linker dropped is left at address 0. */
    for (ptrdiff_t next = 0; (next = split_unit_ranges(split, die, next, &base, range)) > 0;)
        if (range[0] > 1 && range[0] < range[1])
            g_array_append_vals(spans, &(struct code_span){ range[0], range[1], (int)owner }, 1);
    return spans->len > n_before;
}

static bool may_have_code(Dwarf_Die *die)
{
    return dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges);
}

static bool is_within_reach(Dwarf_Die *die, int tag, enum reach reach, bool is_in_function)
{
    if (tag == DW_TAG_namespace || tag == DW_TAG_module)
        return true;
    if (tag == DW_TAG_subprogram)
        return reach >= REACH_FUNCTIONS && !dwarf_hasattr(die, DW_AT_declaration);
    return (is_in_function || reach == REACH_TYPES) && tag != DW_TAG_inlined_subroutine;
}

/* Adds the functions that the last reach left out. */
static void reach_further(struct unit *unit)
{
    struct pending {
        Dwarf_Die die;
        enum reach reach;
    } outer = { unit->split ? unit->split->root : unit->root, REACH_NAMESPACES };
    unit->reach++;
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof outer);
    for (g_array_append_val(stack, outer); stack->len;) {
        outer = g_array_index(stack, struct pending, stack->len - 1);
        g_array_set_size(stack, stack->len - 1);
        Dwarf_Die die;
        for (int end = dwarf_child(&outer.die, &die); !end; end = dwarf_siblingof(&die, &die)) {
            int tag = dwarf_tag(&die);
            if (tag == DW_TAG_subprogram && outer.reach == unit->reach && may_have_code(&die) &&
                unit_add_spans(unit->spans, unit->split, &die, unit->functions->len))
                g_array_append_vals(unit->functions, &(struct compiled){ die }, 1);
            struct pending inner = { die, outer.reach };
            while (inner.reach <= unit->reach &&
                   !is_within_reach(&die, tag, inner.reach, outer.reach == REACH_FUNCTIONS))
                inner.reach++;
            if (inner.reach <= unit->reach && dwarf_haschildren(&die) > 0)
                g_array_append_val(stack, inner);
        }
    }
    spans_sort(unit->spans);
}

static struct scope *scope_at(const struct compiled *function, int number)
{
    return &g_array_index(function->scopes, struct scope, number);
}

/* clang makes two functions of an OpenMP body, and inlines one into the other. */
static bool is_outlined(Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    return name && g_str_has_prefix(name, ".omp_outlined.");
}

static void index_copies(const struct unit *unit, struct compiled *function)
{
    function->scopes = g_array_new(FALSE, FALSE, sizeof(struct scope));
    function->spans = spans_new();
    g_array_append_vals(function->scopes, &(struct scope){ .die = function->die, .parent = -1 }, 1);
    unit_add_spans(function->spans, unit->split, &function->die, 0);
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(struct scope));
    for (g_array_append_vals(stack, &(struct scope){ .die = function->die }, 1); stack->len;) {
        struct scope outer = g_array_index(stack, struct scope, stack->len - 1);
        g_array_set_size(stack, stack->len - 1);
        Dwarf_Die die;
        for (int end = dwarf_child(&outer.die, &die); !end; end = dwarf_siblingof(&die, &die)) {
            int tag = dwarf_tag(&die);
            if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block &&
                tag != DW_TAG_try_block && tag != DW_TAG_catch_block)
                continue;
            struct scope inner = { .die = die, .parent = outer.parent };
            if (tag == DW_TAG_inlined_subroutine && may_have_code(&die) &&
                (outer.parent || !is_outlined(&die))) {
                unit_add_spans(function->spans, unit->split, &die, function->scopes->len);
                g_array_append_val(function->scopes, inner);
                inner.parent = (int)function->scopes->len - 1;
            }
            g_array_append_val(stack, inner);
        }
    }
    spans_sort(function->spans);
    for (int i = 1; i < (int)function->scopes->len; i++)
        scope_at(function, i)->source.outer =
            &scope_at(function, scope_at(function, i)->parent)->source;
}

static void clear_function(void *item)
{
    struct compiled *function = item;
    g_clear_pointer(&function->scopes, g_array_unref);
    g_clear_pointer(&function->spans, g_array_unref);
}

void unit_open(struct unit *unit)
{
    unit->functions = g_array_new(FALSE, FALSE, sizeof(struct compiled));
    g_array_set_clear_func(unit->functions, clear_function);
    unit->spans = spans_new();
    unit->described = g_hash_table_new(NULL, NULL);
}

void unit_clear(void *item)
{
    struct unit *unit = item;
    g_clear_pointer(&unit->functions, g_array_unref);
    g_clear_pointer(&unit->spans, g_array_unref);
    g_clear_pointer(&unit->described, g_hash_table_unref);
}

struct compiled *unit_function_at(struct unit *unit, Dwarf_Addr address, Dwarf_Addr *end)
{
    while (unit && unit->reach < REACH_TYPES && spans_find(unit->spans, address, NULL) == NO_SPAN)
        reach_further(unit);
    int number = unit ? spans_find(unit->spans, address, end) : NO_SPAN;
    return number == NO_SPAN ? NULL : &g_array_index(unit->functions, struct compiled, number);
}

struct scope *unit_scope_at(struct unit *unit, Dwarf_Addr address, Dwarf_Addr *end)
{
    struct compiled *function = unit_function_at(unit, address, end);
    if (function && !function->scopes)
        index_copies(unit, function);
    int number = function ? spans_find(function->spans, address, end) : NO_SPAN;
    return number == NO_SPAN ? NULL : scope_at(function, number);
}
