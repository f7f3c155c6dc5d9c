#include "shell/profile/entry_index.h"

#include "shell/base/arrays.h"

#include <dwarf.h>

struct entry_index {
    GHashTable *types;
    GArray *variables;
};

static void index_free(void *item)
{
    struct entry_index *index = item;
    g_hash_table_unref(index->types);
    g_array_unref(index->variables);
    g_free(index);
}

static void add_type(struct entry_index *index, Dwarf_Die *die)
{
    const char *name = dwarf_hasattr(die, DW_AT_declaration) ? NULL : dwarf_diename(die);
    if (!name)
        return;
    GArray *namesakes = g_hash_table_lookup(index->types, name);
    if (!namesakes) {
        namesakes = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
        g_hash_table_insert(index->types, (void *)name, namesakes);
    }
    g_array_append_vals(namesakes, die, 1);
}

static void add_variable(struct entry_index *index, Dwarf_Die *die)
{
    Dwarf_Attribute place;
    Dwarf_Block block;
    Dwarf_Op *steps = NULL;
    size_t n_steps = 0;
    if (dwarf_formblock(dwarf_attr(die, DW_AT_location, &place), &block) || !block.length ||
        block.data[0] == DW_OP_fbreg || dwarf_getlocation(&place, &steps, &n_steps) || !n_steps)
        return;
    struct static_variable variable = { steps->number, .die = *die };
    variable.is_thread_local = n_steps == 2 && (steps[1].atom == DW_OP_form_tls_address ||
                                                steps[1].atom == DW_OP_GNU_push_tls_address);
    Dwarf_Attribute listed;
    if (steps->atom == DW_OP_addrx || steps->atom == DW_OP_GNU_addr_index) {
        if (dwarf_getlocation_attr(&place, steps, &listed) ||
            dwarf_formaddr(&listed, &variable.address))
            return;
    } else if (steps->atom == DW_OP_constx || steps->atom == DW_OP_GNU_const_index) {
        if (dwarf_getlocation_attr(&place, steps, &listed) ||
            dwarf_formudata(&listed, &variable.address))
            return;
    } else if (steps->atom != DW_OP_addr && !variable.is_thread_local) {
        return;
    }
    /* What the linker dropped is left at address 0. */
    if (variable.is_thread_local || (n_steps == 1 && variable.address))
        g_array_append_val(index->variables, variable);
}

static void add_unit(struct entry_index *index, Dwarf_Die *root)
{
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    for (g_array_append_vals(stack, root, 1); stack->len;) {
        Dwarf_Die scope = g_array_index(stack, Dwarf_Die, stack->len - 1);
        g_array_set_size(stack, stack->len - 1);
        FOR_EACH_CHILD (die, &scope) {
            int tag = dwarf_tag(&die);
            bool has_members = tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
                               tag == DW_TAG_union_type;
            if (has_members || tag == DW_TAG_typedef || tag == DW_TAG_base_type ||
                tag == DW_TAG_enumeration_type)
                add_type(index, &die);
            else if (tag == DW_TAG_variable)
                add_variable(index, &die);
            if (has_members || tag == DW_TAG_namespace || tag == DW_TAG_module ||
                tag == DW_TAG_lexical_block || tag == DW_TAG_common_block ||
                (tag == DW_TAG_subprogram && !dwarf_hasattr(&die, DW_AT_declaration)))
                g_array_append_val(stack, die);
        }
    }
}

static int compare_variables(const void *a, const void *b)
{
    const struct static_variable *first = a;
    const struct static_variable *second = b;
    return COMPARE(first->is_thread_local, second->is_thread_local)
               ?: COMPARE(first->address, second->address);
}

static const struct entry_index *index_of(struct debug_info *info)
{
    GData **derived = debug_info_derived(info);
    struct entry_index *index = g_datalist_get_data(derived, "entry index");
    if (index)
        return index;
    index = g_new(struct entry_index, 1);
    *index = (struct entry_index){ g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
                                                         (GDestroyNotify)g_array_unref),
                                   g_array_new(FALSE, FALSE, sizeof(struct static_variable)) };
    g_autoptr(GArray) roots = debug_info_all_units(info);
    FOR_EACH_ITEM (Dwarf_Die, root, roots)
        add_unit(index, root);
    g_array_sort(index->variables, compare_variables);
    g_datalist_set_data_full(derived, "entry index", index, index_free);
    return index;
}

const GArray *entry_index_types(struct debug_info *info, const char *name)
{
    return name ? g_hash_table_lookup(index_of(info)->types, name) : NULL;
}

GHashTable *entry_index_all_types(struct debug_info *info)
{
    return index_of(info)->types;
}

const struct static_variable *entry_index_variable(struct debug_info *info, uint64_t address,
                                                   bool is_thread_local)
{
    const GArray *variables = index_of(info)->variables;
    struct static_variable wanted = { address, is_thread_local };
    guint low = 0;
    for (guint high = variables->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (compare_variables(&g_array_index(variables, struct static_variable, middle), &wanted) <=
            0)
            low = middle + 1;
        else
            high = middle;
    }
    const struct static_variable *found =
        low ? &g_array_index(variables, struct static_variable, low - 1) : NULL;
    return found && found->is_thread_local == is_thread_local ? found : NULL;
}
