#include "shell/query/data_names.h"

#include "shell/profile/demangle.h"
#include "shell/profile/field_paths.h"
#include "shell/profile/global_variables.h"
#include "shell/profile/names.h"
#include "shell/profile/shown_names.h"
#include "shell/profile/variables.h"
#include "shell/query/site_types.h"

#include <inttypes.h>

G_GNUC_PRINTF(1, 2) static const char *interned(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_intern_string(text);
}

static void name_global(const struct profile *profile, const struct datum *datum,
                        struct data_name *name)
{
    struct global_variable variable;
    uint64_t address = datum->base + (uint64_t)datum->offset;
    if (global_variable_at(profile, datum->number, address, &variable)) {
        name->variable = variable.name;
        name->type = variable.type;
        name->offset = (int64_t)(address - variable.address);
    } else if (*datum->symbol) {
        g_autofree char *symbol = g_strndup(datum->symbol, strcspn(datum->symbol, "@"));
        g_autofree char *plain = demangle(symbol, false);
        name->variable = g_intern_string(plain);
    }
    g_autofree char *file = g_path_get_basename(profile_object(profile, datum->number)->path);
    name->home = name->lasting =
        name->variable ? name->variable : interned("%s+0x%" PRIx64, file, datum->base);
}

static void name_local(const struct profile *profile, const struct datum *datum,
                       struct data_name *name)
{
    const struct code *entry = &profile_function(profile, datum->number)->entry;
    g_autoptr(GArray) variables = variables_around(profile, entry);
    FOR_EACH_ITEM (const struct variable, variable, variables) {
        uint64_t offset = 0;
        if (!name->variable &&
            variable_is_in_frame(profile, variable, entry, (uint64_t)-datum->offset, &offset))
            *name = (struct data_name){ variable->name, variable->type, .offset = (int64_t)offset };
    }
    const char *function = shown_function(profile, datum->number);
    name->home = name->lasting = name->variable
                                     ? interned("%s on the stack of %s", name->variable, function)
                                     : interned("the stack of %s", function);
}

char *data_describe_frame(const struct source_frame *frame)
{
    g_autofree char *position = source_position(frame->file, frame->line);
    return g_strconcat(shown_frame(frame), *position ? " at " : "", position, NULL);
}

static void name_block(const struct selection *selection, const struct datum *datum,
                       struct data_name *name)
{
    name->type = site_type(selection->profile, datum->number);
    name->home = interned("the blocks of %s", stack_site_id(selection->stacks, datum->number));
    const struct stack *stack = stack_of(selection->stacks, datum->number);
    const struct stack *own = stack_own_part(selection->stacks, stack);
    stack = own ? own : stack;
    name->lasting =
        stack ? interned("blocks from %s", shown_frame(&stack->place->source)) : "blocks";
}

/* Members with reserved names are the C library's, as are those of a mutex; `_lk` is libomp's. */
static const char *path_in(const struct data_name *name)
{
    const char *path = name->type && name->offset >= 0
                           ? field_path_at(name->type, (uint64_t)name->offset).text
                           : "";
    const char *reserved = strstr(path, ".__")
                               ?: g_str_has_suffix(path, "._lk") ? strrchr(path, '.')
                                                                 : NULL;
    return interned("%.*s", (int)(reserved ? (size_t)(reserved - path) : strlen(path)), path);
}

/* `whole` and `brief`, from the rest. */
static void spell(struct data_name *name, enum home_kind kind)
{
    const char *start = name->variable ? name->variable
                        : name->type   ? shown_name(data_type_name(name->type))
                                       : NULL;
    name->brief = start ? interned("%s%s", start, name->path) : name->home;
    if (kind == HOME_HEAP && start)
        name->whole = interned("%s in %s", name->brief, name->home);
    else if (name->variable)
        name->whole = interned("%s%s", name->brief, name->home + strlen(name->variable));
    else
        name->whole = name->home;
}

struct data_name data_name_of(const struct selection *selection, const struct datum *datum)
{
    const struct profile *profile = selection->profile;
    struct data_name name = { .offset = datum->offset };
    if (datum->kind == HOME_GLOBAL) {
        name_global(profile, datum, &name);
    } else if (datum->kind == HOME_STACK) {
        name_local(profile, datum, &name);
    } else if (datum->kind == HOME_HEAP) {
        name_block(selection, datum, &name);
    } else if (datum->kind == HOME_FUNCTION) {
        name.home = name.lasting = shown_function(profile, datum->number);
    } else {
        name.home = interned("the memory from 0x%" PRIx64, datum->base);
        name.lasting = "other memory";
    }
    name.path = path_in(&name);
    spell(&name, datum->kind);
    return name;
}

const char *data_home_key(const struct selection *selection, const struct datum *datum)
{
    uint32_t number = datum->kind == HOME_HEAP
                          ? stack_number(stack_of(selection->stacks, datum->number))
                          : datum->number;
    return interned("%d %u %" PRIx64, datum->kind, number,
                    datum->kind == HOME_STACK ? 0 : datum->base);
}

const char *data_field(const struct data_name *name)
{
    return !*name->path ? NULL : name->path + (*name->path == '.');
}
