#include "shell/query/callee_habits.h"

#include "shell/base/arrays.h"
#include "shell/profile/binaries.h"
#include "shell/profile/function_names.h"

#include <dwarf.h>

enum {
    MAX_CALL_DEPTH = 8
};

/* What the C library's and the compiler's functions take, since their code is not read. */
static const struct {
    const char *names;
    int n_integers;
    int n_floats;
    enum machine_op op;
    unsigned width;
} library[] = {
    { "addtf3", 0, 2, OP_ADD, 16 },
    { "subtf3", 0, 2, OP_SUBTRACT, 16 },
    { "multf3", 0, 2, OP_MULTIPLY, 16 },
    { "fmax", 0, 2, OP_MAX, 8 },
    { "fmaxf", 0, 2, OP_MAX, 4 },
    { "fmin", 0, 2, OP_MIN, 8 },
    { "fminf", 0, 2, OP_MIN, 4 },
    { "sin cos tan asin acos atan sinh cosh tanh exp exp2 expm1 log log2 log10 log1p sqrt cbrt erf "
      "erfc fabs floor ceil round trunc rint lround lrint sinf cosf tanf atanf tanhf expf logf "
      "sqrtf floorf ceilf roundf extenddftf2 extendsftf2 trunctfdf2 trunctfsf2",
      0, 1, OP_OTHER },
    { "pow powf atan2 atan2f hypot hypotf fmod fmodf divtf3", 0, 2, OP_OTHER },
    { "rand random drand48 lrand48 clock getchar", 0, 0, OP_OTHER },
    { "sincos sincosf", 2, 1, OP_OTHER },
    { "floatsitf floatditf malloc free strlen abs labs toupper tolower", 1, 0, OP_OTHER },
    { "calloc realloc strcmp strcpy strchr", 2, 0, OP_OTHER },
    { "memcpy memmove memset memcmp memchr strncmp strncpy", 3, 0, OP_OTHER },
};

static bool has_word(const char *words, const char *word, size_t length)
{
    for (const char *at = words; *at; at += strspn(at, " ")) {
        size_t n_letters = strcspn(at, " ");
        if (n_letters == length && strncmp(at, word, length) == 0)
            return true;
        at += n_letters;
    }
    return false;
}

bool habits_is_named(const struct machine *machine, uint32_t callee, const char *names)
{
    if (callee >= MANY_CALLEES)
        return false;
    const char *name = names_function(machine->profile, callee);
    const char *start = g_strrstr(name, "operator");
    if (start)
        return has_word(names, start,
                        strlen("operator") +
                            MIN(strspn(start + strlen("operator"), "+-!=<[]*"), 2));
    int depth = 0;
    start = name;
    for (const char *at = name; *at; at++) {
        depth += (*at == '<') - (*at == '>');
        start = !depth && *at == ':' ? at + 1 : start;
    }
    return has_word(names, start, strcspn(start, "<"));
}

/* `__sin_fma` is `sin`. */
static bool is_variant(const char *symbol, const char *names)
{
    const char *start = symbol + strspn(symbol, "_");
    if (g_str_has_prefix(start, "ieee754_"))
        start += strlen("ieee754_");
    return has_word(names, start, strcspn(start, start == symbol ? "@" : "_@"));
}

static bool set_by_name(const struct machine *machine, uint32_t callee, struct habits *habits)
{
    const char *symbol = profile_function(machine->profile, callee)->symbol;
    for (size_t i = 0; i < G_N_ELEMENTS(library); i++) {
        if (!is_variant(symbol, library[i].names))
            continue;
        int n_left[] = { library[i].n_integers, library[i].n_floats };
        for (uint32_t unit = 0; unit < machine->n_units; unit++) {
            unsigned roles = machine->units[unit].roles;
            if (roles & UNIT_ARGUMENT)
                habits->reads[unit] =
                    n_left[(roles & UNIT_FLOATING) != 0]-- > 0 ? READS_SURELY : READS_NOT;
        }
        /* Else they are passed on the stack. */
        habits->op = n_left[1] <= 0 ? library[i].op : OP_OTHER;
        habits->width = library[i].width;
        return true;
    }
    return false;
}

/* NOLINTBEGIN(misc-no-recursion): MAX_CALL_DEPTH bounds it. */
static const struct habits *find_habits(struct machine *machine, uint32_t callee, int depth);

/* `is_set` has the registers that are written before the block, and then those before its end. */
static void walk_block(struct machine *machine, const struct machine_block *block,
                       bool is_set[MAX_UNITS], struct habits *habits, int depth)
{
    struct cursor in = block->operations;
    struct machine_operation each;
    for (uint32_t i = 0; machine_read_operation(block, &in, i, &each); i++) {
        uint64_t unit = each.number / UNIT_BYTES;
        if (each.op == OP_GET && !is_set[unit])
            habits->reads[unit] = READS_SURELY;
        if (each.op == OP_PUT)
            habits->keeps[unit] = !(is_set[unit] = true);
    }
    bool is_unseen = block->flags & BLOCK_JUMPS_BY_TABLE && !block->taken->len;
    if (!(block->flags & (BLOCK_CALLS | BLOCK_TAIL_CALLS)) && !is_unseen)
        return;
    const struct habits *inner = find_habits(machine, block->callee, depth + 1);
    for (uint32_t unit = 0; unit < machine->n_units; unit++) {
        if (!is_set[unit])
            habits->reads[unit] = MAX(habits->reads[unit], inner->reads[unit]);
        habits->keeps[unit] &= inner->keeps[unit];
        is_set[unit] |= !inner->keeps[unit];
    }
}

static void set_by_code(struct machine *machine, const struct machine_graph *graph,
                        struct habits *habits, int depth)
{
    *habits = (struct habits){ .op = OP_OTHER };
    memset(habits->keeps, true, sizeof habits->keeps);
    g_autofree bool *sets = g_new(bool, (size_t)graph->n_blocks *MAX_UNITS);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree bool *is_reached = g_new0(bool, graph->n_blocks);
    for (uint32_t i = 0; i < graph->n_blocks; i++) {
        is_reached[i] = graph->blocks[i].is_entered;
        memset(sets + (size_t)i * MAX_UNITS, !is_reached[i], MAX_UNITS);
        if (is_reached[i])
            g_array_append_val(pending, i);
    }
    for (guint next = 0; next < pending->len; next++) {
        uint32_t number = g_array_index(pending, uint32_t, next);
        bool is_set[MAX_UNITS];
        memcpy(is_set, sets + (size_t)number * MAX_UNITS, sizeof is_set);
        walk_block(machine, &graph->blocks[number], is_set, habits, depth);
        FOR_EACH_ITEM (const uint32_t, target, graph->blocks[number].taken) {
            bool has_changed = !is_reached[*target];
            for (bool *set = sets + (size_t)*target * MAX_UNITS, *own = is_set;
                 own < is_set + MAX_UNITS; set++, own++) {
                has_changed |= *set && !*own;
                *set &= *own;
            }
            is_reached[*target] = true;
            if (has_changed)
                g_array_append_vals(pending, target, 1);
        }
    }
    for (uint32_t unit = 0; unit < machine->n_units; unit++) {
        unsigned roles = machine->units[unit].roles;
        habits->keeps[unit] |= (roles & UNIT_PRESERVED) != 0;
        habits->reads[unit] = roles & UNIT_ARGUMENT ? habits->reads[unit] : READS_NOT;
    }
}

static const struct habits *find_habits(struct machine *machine, uint32_t callee, int depth)
{
    callee = depth > MAX_CALL_DEPTH ? NO_CALLEE : callee;
    struct habits *habits = g_hash_table_lookup(machine->habits, GUINT_TO_POINTER(callee));
    if (habits)
        return habits;
    /* A recursive call finds the convention here. */
    habits = g_memdup2(&(struct habits){ .op = OP_OTHER }, sizeof *habits);
    g_hash_table_insert(machine->habits, GUINT_TO_POINTER(callee), habits);
    for (uint32_t unit = 0; unit < machine->n_units; unit++) {
        habits->reads[unit] =
            machine->units[unit].roles & UNIT_ARGUMENT ? READS_PERHAPS : READS_NOT;
        habits->keeps[unit] = machine->units[unit].roles & UNIT_PRESERVED;
    }
    if (callee >= MANY_CALLEES)
        return habits;
    const struct machine_graph *graph = machine_graph(machine, callee, 0);
    if (!graph)
        set_by_name(machine, callee, habits);
    struct habits all = *habits;
    for (guint i = 0; graph && graph->n_blocks; graph = machine_graph(machine, callee, ++i)) {
        struct habits one;
        set_by_code(machine, graph, &one, depth);
        for (uint32_t unit = 0; i && unit < machine->n_units; unit++) {
            one.reads[unit] = MAX(one.reads[unit], all.reads[unit]);
            one.keeps[unit] &= all.keeps[unit];
        }
        all = one;
    }
    *habits = all;
    return habits;
}
/* NOLINTEND(misc-no-recursion) */

const struct habits *habits_of(struct machine *machine, uint32_t callee)
{
    return find_habits(machine, callee, 0);
}

unsigned habits_results(const struct machine *machine, const struct machine_graph *graph)
{
    Dwarf_Addr address = 0;
    Dwarf_Die function;
    Dwarf_Die type;
    Dwarf_Attribute attribute;
    Dwarf_Word encoding = 0;
    struct debug_info *info = binaries_debug_info(machine->profile, &graph->start, &address);
    if (!info || !debug_info_function(info, address, &function))
        return RESULT_ANY;
    if (!dwarf_hasattr_integrate(&function, DW_AT_type))
        return 0;
    if (!dwarf_formref_die(dwarf_attr_integrate(&function, DW_AT_type, &attribute), &type) ||
        dwarf_peel_type(&type, &type) != 0)
        return RESULT_ANY;
    if (dwarf_tag(&type) == DW_TAG_pointer_type || dwarf_tag(&type) == DW_TAG_reference_type)
        return RESULT_INTEGER;
    if (dwarf_formudata(dwarf_attr(&type, DW_AT_encoding, &attribute), &encoding) != 0 ||
        encoding == DW_ATE_complex_float || dwarf_bytesize(&type) > (int)sizeof(uint64_t))
        return RESULT_ANY;
    /* Only where a call is known to raise the stack by 8 bytes is a result of 8 in one register. */
    unsigned second = machine->return_bytes == sizeof(uint64_t) ? 0 : RESULT_SECOND;
    return encoding == DW_ATE_float ? RESULT_FLOATING
                                    : RESULT_INTEGER | (dwarf_bytesize(&type) > 4 ? second : 0);
}
