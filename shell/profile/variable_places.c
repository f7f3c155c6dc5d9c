#include "shell/profile/variable_places.h"

#include "shell/base/arrays.h"
#include "shell/profile/binaries.h"
#include "shell/profile/entries.h"
#include "shell/profile/spans.h"
#include "shell/profile/unit_scopes.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* In place of a register's number. */
    FRAME_BASE = 1000,
    CALL_FRAME,
    MAX_SCOPES = 100000,
    MAX_HOPS = 4,
};

enum holding_kind {
    /* The register holds it, less `displacement`. */
    HELD_IN_REGISTER,
    /* It lies at the register plus that. */
    HELD_IN_MEMORY,
    /* Its address lies there. */
    HELD_BEHIND_SLOT,
};

struct location {
    uint64_t start;
    uint64_t end;
    enum holding_kind kind;
    unsigned number;
    int64_t displacement;
    /* Of a piece of the variable; the size is 0 for the whole. */
    uint64_t offset;
    uint64_t size_bytes;
    Dwarf_Die variable;
    /* The function whose parameter it is. */
    Dwarf_Die function;
};

struct variable_places {
    struct debug_info *info;
    Dwarf_CFI *frames;
    unsigned frame_base;
    GArray *locations;
};

static bool is_register(const Dwarf_Op *step)
{
    return step->atom >= DW_OP_reg0 && step->atom <= DW_OP_reg31;
}

static void add_piece(struct variable_places *places, struct location location,
                      const Dwarf_Op *steps, size_t n_steps)
{
    if (!n_steps || n_steps > 2)
        return;
    bool is_based = steps->atom >= DW_OP_breg0 && steps->atom <= DW_OP_breg31;
    uint8_t last = n_steps == 2 ? steps[1].atom : 0;
    if (is_register(steps) && !last) {
        location.number = steps->atom - DW_OP_reg0;
    } else if ((is_based || steps->atom == DW_OP_fbreg) &&
               (!last || last == DW_OP_deref || (is_based && last == DW_OP_stack_value))) {
        location.kind = !last                 ? HELD_IN_MEMORY
                        : last == DW_OP_deref ? HELD_BEHIND_SLOT
                                              : HELD_IN_REGISTER;
        location.number = is_based ? (unsigned)(steps->atom - DW_OP_breg0) : places->frame_base;
        location.displacement = (int64_t)steps->number;
    } else {
        return;
    }
    g_array_append_val(places->locations, location);
}

static void add_expression(struct variable_places *places, struct location location,
                           const Dwarf_Op *steps, size_t n_steps)
{
    size_t first = 0;
    for (size_t i = 0; i < n_steps; i++) {
        if (steps[i].atom == DW_OP_bit_piece)
            return;
        if (steps[i].atom != DW_OP_piece)
            continue;
        location.size_bytes = steps[i].number;
        add_piece(places, location, steps + first, i - first);
        location.offset += location.size_bytes;
        first = i + 1;
    }
    add_piece(places, location, steps + first, n_steps - first);
}

struct open_scope {
    Dwarf_Die die;
    Dwarf_Die function;
    /* Where its variables exist. */
    GArray *spans;
};

static void add_variable(struct variable_places *places, Dwarf_Die *die,
                         const struct open_scope *scope, uint64_t unit_base)
{
    Dwarf_Attribute value;
    Dwarf_Op *steps = NULL;
    size_t n_steps = 0;
    struct location location = { .variable = *die, .function = scope->function };
    if (!dwarf_attr(die, DW_AT_location, &value))
        return;
    if (!dwarf_getlocation(&value, &steps, &n_steps)) {
        FOR_EACH_ITEM (const struct code_span, span, scope->spans) {
            location.start = span->start;
            location.end = span->end;
            add_expression(places, location, steps, n_steps);
        }
        return;
    }
    Dwarf_Addr base = 0;
    for (ptrdiff_t next = 0; (next = dwarf_getlocations(&value, next, &base, &location.start,
                                                        &location.end, &steps, &n_steps)) > 0;) {
        /* libdw knows nothing of a split unit's skeleton. */
        if (!base && location.start < unit_base) {
            location.start += unit_base;
            location.end += unit_base;
        }
        add_expression(places, location, steps, n_steps);
    }
}

static void add_scopes(struct variable_places *places, Dwarf_Die *function, uint64_t address)
{
    const struct split_unit *split = debug_info_split_unit(places->info, address);
    g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(struct open_scope));
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_array_append_vals(scopes, &(struct open_scope){ *function, *function }, 1);
    for (guint i = 0; i < MIN(scopes->len, MAX_SCOPES); i++) {
        struct open_scope scope = g_array_index(scopes, struct open_scope, i);
        GArray *spans = spans_new();
        g_ptr_array_add(lists, spans);
        if (unit_add_spans(spans, split, &scope.die, 0) || !scope.spans)
            scope.spans = spans;
        FOR_EACH_CHILD (die, &scope.die) {
            int tag = dwarf_tag(&die);
            struct open_scope inner = { die, scope.function, scope.spans };
            if (tag == DW_TAG_inlined_subroutine)
                inner.function = die;
            if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
                add_variable(places, &die, &scope, split ? split->base : 0);
            else if (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block ||
                     tag == DW_TAG_GNU_formal_parameter_pack)
                g_array_append_val(scopes, inner);
        }
    }
}

static unsigned frame_base_of(Dwarf_Die *function)
{
    Dwarf_Attribute value;
    Dwarf_Op *steps = NULL;
    size_t n_steps = 0;
    if (dwarf_getlocation(dwarf_attr(function, DW_AT_frame_base, &value), &steps, &n_steps) ||
        n_steps != 1)
        return FRAME_BASE;
    return is_register(steps)                    ? (unsigned)(steps->atom - DW_OP_reg0)
           : steps->atom == DW_OP_call_frame_cfa ? CALL_FRAME
                                                 : FRAME_BASE;
}

static void end_frames(void *frames)
{
    dwarf_cfi_end(frames);
}

static Dwarf_CFI *frames_of(struct debug_info *info, const struct elf_image *program)
{
    GData **derived = debug_info_derived(info);
    Dwarf_CFI *frames = g_datalist_get_data(derived, "call frames");
    if (!frames && program && (frames = dwarf_getcfi_elf(program->elf)))
        g_datalist_set_data_full(derived, "call frames", frames, end_frames);
    return frames;
}

static void places_free(void *item)
{
    g_array_unref(((struct variable_places *)item)->locations);
    g_free(item);
}

struct variable_places *variable_places_of(const struct profile *profile, const struct code *code)
{
    Dwarf_Addr address = 0;
    Dwarf_Die function;
    struct debug_info *info = binaries_debug_info(profile, code, &address);
    if (!info || !debug_info_function(info, address, &function))
        return NULL;
    GHashTable *known = debug_info_table(info, "variable places", places_free);
    struct variable_places *places = g_hash_table_lookup(known, function.addr);
    if (places)
        return places;
    places = g_new(struct variable_places, 1);
    *places =
        (struct variable_places){ info, frames_of(info, binaries_program(profile, code->object)),
                                  frame_base_of(&function),
                                  g_array_new(FALSE, FALSE, sizeof(struct location)) };
    add_scopes(places, &function, address);
    g_hash_table_insert(known, function.addr, places);
    return places;
}

/* With type units, only the definition of a method lists its parameters. */
static bool find_first_parameter(Dwarf_Die function, Dwarf_Die *parameter)
{
    bool is_found = false;
    for (int hop = 0; hop < MAX_HOPS; hop++) {
        FOR_EACH_CHILD (die, &function) {
            if (dwarf_tag(&die) == DW_TAG_formal_parameter) {
                *parameter = die;
                is_found = true;
                break;
            }
        }
        if (!entry_follow(&function, DW_AT_abstract_origin, &function) &&
            !entry_follow(&function, DW_AT_specification, &function))
            break;
    }
    return is_found;
}

const struct data_type *variable_places_class(struct debug_info *info, Dwarf_Die *function)
{
    Dwarf_Die first;
    return find_first_parameter(*function, &first) &&
                   dwarf_hasattr_integrate(&first, DW_AT_artificial)
               ? data_type_target(data_type_of(info, &first))
               : NULL;
}

const struct data_type *variable_places_constructed(struct debug_info *info, Dwarf_Die *function)
{
    const char *name = entry_string(function, DW_AT_name) ?: "";
    const struct data_type *class = variable_places_class(info, function);
    const char *own = class ? entry_string((Dwarf_Die *)&class->die, DW_AT_name) : NULL;
    size_t n_letters = strcspn(name, "<");
    return own && strcspn(own, "<") == n_letters && strncmp(own, name, n_letters) == 0 ? class
                                                                                       : NULL;
}

static struct placed_variable describe(const struct variable_places *places,
                                       const struct location *location)
{
    Dwarf_Die die = location->variable;
    Dwarf_Die function = location->function;
    struct placed_variable variable = { { data_type_of(places->info, &die), location->offset } };
    bool is_parameter = dwarf_tag(&die) == DW_TAG_formal_parameter;
    variable.is_passed = is_parameter && dwarf_tag(&function) == DW_TAG_inlined_subroutine;
    variable.is_constructed = is_parameter &&
                              g_strcmp0(entry_string(&die, DW_AT_name), "this") == 0 &&
                              variable_places_constructed(places->info, &function);
    return variable;
}

void variable_places_in_register(const struct variable_places *places, uint64_t address,
                                 unsigned number, GArray *found)
{
    FOR_EACH_ITEM (const struct location, location, places->locations) {
        if (location->number != number || address < location->start || address >= location->end ||
            location->kind == HELD_BEHIND_SLOT ||
            (location->kind == HELD_IN_MEMORY && location->displacement))
            continue;
        struct placed_variable variable = describe(places, location);
        variable.is_indirect = location->kind == HELD_IN_MEMORY;
        variable.addend = location->displacement;
        if (variable.place.type)
            g_array_append_val(found, variable);
    }
}

/* False unless the call's frame is reckoned from that register there. */
static bool find_call_frame(const struct variable_places *places, uint64_t address, unsigned base,
                            int64_t *distance)
{
    Dwarf_Frame *frame = NULL;
    Dwarf_Op *steps = NULL;
    size_t n_steps = 0;
    if (!places->frames || dwarf_cfi_addrframe(places->frames, address, &frame))
        return false;
    bool is_found = !dwarf_frame_cfa(frame, &steps, &n_steps) && n_steps == 1 &&
                    steps->atom == DW_OP_bregx && steps->number == base;
    *distance = is_found ? (int64_t)steps->number2 : 0;
    free(frame);
    return is_found;
}

void variable_places_in_slot(const struct variable_places *places, uint64_t address, unsigned base,
                             int64_t displacement, GArray *found)
{
    int64_t distance = 0;
    bool has_frame =
        places->frame_base == CALL_FRAME && find_call_frame(places, address, base, &distance);
    FOR_EACH_ITEM (const struct location, location, places->locations) {
        bool is_in_frame = has_frame && location->number == CALL_FRAME;
        int64_t offset = displacement - location->displacement - (is_in_frame ? distance : 0);
        if (location->kind == HELD_IN_REGISTER || (location->number != base && !is_in_frame) ||
            address < location->start || address >= location->end || offset < 0)
            continue;
        struct placed_variable variable = describe(places, location);
        if (!variable.place.type)
            continue;
        variable.is_indirect = location->kind == HELD_BEHIND_SLOT;
        variable.place.offset += (uint64_t)offset;
        if ((uint64_t)offset <
            (variable.is_indirect ? 1 : location->size_bytes ?: variable.place.type->size_bytes))
            g_array_append_val(found, variable);
    }
}
