#include "shell/query/root_names.h"

#include "shell/profile/binaries.h"
#include "shell/profile/demangle.h"
#include "shell/profile/function_names.h"
#include "shell/profile/global_variables.h"
#include "shell/profile/word_variables.h"

#include <string.h>

static const char *G_GNUC_PRINTF(1, 2) interned(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_intern_string(text);
}

static struct root_name name_variable(const struct profile *profile,
                                      const struct scanned_root *root)
{
    bool is_global = root->kind == ROOT_VARIABLE;
    struct root_name name = { is_global ? OWNER_GLOBAL : OWNER_THREAD, .is_variable = true,
                              .thread = root->number, .object = root->object,
                              .address = root->address };
    struct global_variable variable;
    /* Reading all units of the C library would take longer than the rest of the report. */
    if (root->object != NO_OBJECT && !binaries_is_system(profile, root->object) &&
        (is_global ? global_variable_at : global_variable_of_thread)(profile, root->object,
                                                                     root->address, &variable)) {
        name.name = variable.name;
        name.type = variable.type;
        name.offset = root->address - variable.address;
        return name;
    }
    g_autofree char *symbol = g_strndup(root->name, strcspn(root->name, "@"));
    g_autofree char *plain = demangle(symbol, false);
    name.name = g_intern_string(plain);
    return name;
}

static const struct scanned_frame *frame_at(const struct owner_scan *scan, uint32_t number)
{
    return &g_array_index(scan->frames, struct scanned_frame, number);
}

static struct root_name name_frame(const struct profile *profile, const struct scanned_frame *frame)
{
    const char *function = g_intern_string(names_function(profile, frame->code.function));
    return (struct root_name){ OWNER_STACK, interned("[frame of %s]", function),
                               .function = function, .thread = frame->thread };
}

/* With no register, it is the one that has the byte at that depth. */
static bool find_variable(const struct profile *profile, const struct scanned_frame *frame,
                          int register_number, uint64_t depth_bytes, struct root_name *name)
{
    if (function_is_pseudo(frame->code.function) || frame->code.object == NO_OBJECT ||
        binaries_is_system(profile, frame->code.object))
        return false;
    struct variable variable;
    uint64_t offset = 0;
    if (!word_variables_find(profile, &frame->code,
                             (struct frame_word){ register_number, depth_bytes }, &variable,
                             &offset))
        return false;
    *name = name_frame(profile, frame);
    name->name = variable.name;
    name->is_variable = true;
    name->type = variable.is_alias ? NULL : variable.type;
    name->offset = offset;
    return true;
}

/* The value is the frame's own or, while no frame has saved the register, that of a caller. */
static bool find_in_register(const struct profile *profile, const struct owner_scan *scan,
                             uint32_t number, int register_number, struct root_name *name)
{
    uint32_t thread = frame_at(scan, number)->thread;
    for (;; number--) {
        const struct scanned_frame *frame = frame_at(scan, number);
        if (find_variable(profile, frame, register_number, 0, name))
            return true;
        if (!saved_registers_is_callers(profile, &frame->code, register_number) || !number ||
            frame_at(scan, number - 1)->thread != thread) {
            *name = name_frame(profile, frame);
            return false;
        }
    }
}

static struct root_name name_slot(const struct profile *profile, const struct owner_scan *scan,
                                  const struct scanned_root *root)
{
    const struct scanned_frame *frame = frame_at(scan, root->number);
    struct root_name name = name_frame(profile, frame);
    int saved = saved_registers_at(profile, &frame->code, root->address);
    if (saved != NO_REGISTER && root->number &&
        frame_at(scan, root->number - 1)->thread == frame->thread)
        find_in_register(profile, scan, root->number - 1, saved, &name);
    else
        find_variable(profile, frame, NO_REGISTER, root->address, &name);
    return name;
}

static struct root_name name_thread(uint32_t thread)
{
    return (struct root_name){ OWNER_THREAD, interned("[thread %u]", thread), .thread = thread };
}

static struct root_name name_register(const struct profile *profile, const struct owner_scan *scan,
                                      const struct scanned_root *root)
{
    struct root_name name;
    int number = saved_registers_number(profile, root->name);
    return number != NO_REGISTER && find_in_register(profile, scan, root->number, number, &name)
               ? name
               : name_thread(frame_at(scan, root->number)->thread);
}

struct root_name root_name_of(const struct profile *profile, const struct owner_scan *scan,
                              const struct scanned_root *root)
{
    const char *path = profile_object(profile, root->object)->path;
    switch (root->kind) {
    case ROOT_VARIABLE:
    case ROOT_THREAD_VARIABLE:
        return name_variable(profile, root);
    case ROOT_DATA:
        return (struct root_name){ OWNER_GLOBAL, interned("[data of %s]", names_file_part(path)),
                                   .object = root->object };
    case ROOT_SLOT:
        return name_slot(profile, scan, root);
    case ROOT_REGISTER:
        return name_register(profile, scan, root);
    case ROOT_THREAD:
        return name_thread(root->number);
    case ROOT_MAPPING:
        return (struct root_name){ OWNER_GLOBAL, g_intern_string("[mapped memory]") };
    default:
        return (struct root_name){ OWNER_SHARED, g_intern_string("[too many to name]") };
    }
}
