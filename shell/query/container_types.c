#include "shell/query/container_types.h"

#include "shell/base/arrays.h"
#include "shell/profile/entries.h"
#include "shell/profile/source.h"
#include "shell/profile/type_names.h"
#include "shell/profile/variable_places.h"

#include <dwarf.h>
#include <string.h>

enum {
    MAX_FRAMES = 40,
    MAX_CALLS = 16,
    MORE_CALLS = 3,
};

struct frame {
    const char *name;
    /* NULL if it has no entry. */
    struct debug_info *info;
    Dwarf_Die declaration;
    /* The compiled function that holds it is a library's, and may stand for others like it. */
    bool is_shared;
    bool is_folded;
};

static void add_frames(GArray *frames, const struct profile *profile, uint32_t node)
{
    uint32_t site = profile_node(profile, node)->site;
    const struct code *call = profile_call_site(profile, site);
    const GArray *sources = source_call_frames(profile, site);
    const char *host = g_array_index(sources, struct source_frame, sources->len - 1).function;
    Dwarf_Addr address = 0;
    struct debug_info *info = binaries_debug_info(profile, call, &address);
    FOR_EACH_ITEM (const struct source_frame, source, sources) {
        struct frame frame = {
            source->function, .is_shared = type_names_is_library(host),
            .is_folded = profile_function(profile, call->function)->other_symbols != NULL
        };
        if (source->copy)
            frame.declaration = *source->copy;
        if (source->copy || (info && debug_info_function(info, address, &frame.declaration)))
            frame.info = info;
        g_array_append_val(frames, frame);
    }
}

static bool has_any(const char *name, const char *const *parts)
{
    while (*parts && !strstr(name, *parts))
        parts++;
    return *parts != NULL;
}

/* Up to its template arguments. */
static bool is_called(const struct frame *frame, const char *wanted)
{
    const char *name =
        frame->info ? entry_string((Dwarf_Die *)&frame->declaration, DW_AT_name) : NULL;
    return name && g_str_has_prefix(name, wanted) && strchr("<", name[strlen(wanted)]);
}

static const struct data_type *allocated_by(const struct frame *frame)
{
    return is_called(frame, "allocate")
               ? data_type_target(data_type_of(frame->info, (Dwarf_Die *)&frame->declaration))
               : NULL;
}

const struct data_type *container_type_allocated(const struct profile *profile, uint32_t node)
{
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(struct frame));
    add_frames(frames, profile, node);
    FOR_EACH_ITEM (const struct frame, frame, frames) {
        if (allocated_by(frame))
            return frame->is_folded ? NULL : allocated_by(frame);
        if (!type_names_is_library(frame->name))
            break;
    }
    return NULL;
}

/* For the library's code that has no entries for types: from any unit on the stack. */
static const struct data_type *base_type(const struct profile *profile, uint32_t node,
                                         const char *name)
{
    for (int i = 0; node != ROOT_NODE && i < MAX_FRAMES;
         node = profile_node(profile, node)->parent, i++) {
        Dwarf_Addr address = 0;
        struct debug_info *info = binaries_debug_info(
            profile, profile_call_site(profile, profile_node(profile, node)->site), &address);
        const struct data_type *type = info ? data_type_base(info, address, name) : NULL;
        if (type)
            return type;
    }
    return NULL;
}

static const struct data_type *argument_of(const struct frame *frame)
{
    Dwarf_Die die = frame->declaration;
    const struct data_type *type = NULL;
    for (int hop = 0; frame->info && !type && hop < 3; hop++) {
        FOR_EACH_CHILD (child, &die)
            if (dwarf_tag(&child) == DW_TAG_template_type_parameter &&
                g_strcmp0(dwarf_diename(&child), "T") == 0)
                type = data_type_of(frame->info, &child);
        if (!entry_follow(&die, DW_AT_abstract_origin, &die) &&
            !entry_follow(&die, DW_AT_specification, &die))
            break;
    }
    return type;
}

static bool is_rust_wrapper(const char *name)
{
    static const char *const parts[] = {
        "__rust_",
        "__rdl_",
        "__rg_",
        "alloc::alloc::",
        "::sys::alloc::",
        "GlobalAlloc",
        "RawVecInner",
        "::finish_grow",
        "box_new_uninit",
        "hashbrown::raw::alloc::",
        "RawTableInner",
        "core::result::Result",
        NULL,
    };
    return has_any(name, parts);
}

static bool is_rust_vector(const char *name)
{
    static const char *const parts[] = { "alloc::raw_vec::RawVec<", "alloc::vec::Vec<",
                                         "vec_deque::VecDeque<", NULL };
    return type_names_is_library(name) && has_any(name, parts);
}

/* The standard library's own copies have no entries for types, but the names tell. */
static const struct data_type *element_of(const struct profile *profile, uint32_t node,
                                          const struct frame *frame)
{
    const char *name =
        frame->info ? entry_string((Dwarf_Die *)&frame->declaration, DW_AT_name) : NULL;
    const struct data_type *type = argument_of(frame);
    return !type && name && g_str_has_prefix(name + strcspn(name, "<"), "<u8,")
               ? base_type(profile, node, "u8")
               : type;
}

static struct container_type of_rust(const struct profile *profile, uint32_t node,
                                     const struct frame *frame, const struct frame *end)
{
    struct container_type found = { .is_library = type_names_is_library(frame->name) };
    found.has_tail = found.is_library && strstr(frame->name, "RawTable<");
    bool is_vector = is_rust_vector(frame->name);
    if (!found.has_tail && !is_vector &&
        !(found.is_library && strstr(frame->name, "alloc::boxed::Box<")))
        return found;
    found.element = element_of(profile, node, frame);
    /* LLVM makes one function of those whose code is the same, so a copy in the user's code
     * decides. */
    for (; frame->is_shared && frame + 1 < end; frame++) {
        bool goes_on = is_vector ? is_rust_vector(frame[1].name)
                                 : found.has_tail && strstr(frame[1].name, "RawTable<");
        const struct data_type *outer = goes_on ? argument_of(frame + 1) : NULL;
        /* A frame with no type may be the work on an element, rather than on the vector. */
        bool is_same = found.element ? outer && outer->size_bytes == found.element->size_bytes
                                     : outer && strstr(frame->name, "RawVec<");
        if (!is_same)
            break;
        found.element = outer;
    }
    found.element = frame->is_folded ? NULL : found.element;
    return found;
}

/* The type that a frame says it allocates, if it only passes that on to the one before. */
static const struct data_type *passed_on_by(const struct frame *frame)
{
    static const char *const parts[] = { "::allocate", "::_M_allocate", "::_M_get_node", NULL };
    Dwarf_Die die = frame->declaration;
    if (!frame->info || !type_names_is_library(frame->name))
        return NULL;
    if (g_str_has_prefix(frame->name, "std::vector<") ||
        g_str_has_prefix(frame->name, "std::_Vector_base<")) {
        const struct data_type *class = variable_places_class(frame->info, &die);
        return class ? data_type_argument(class->info, (Dwarf_Die *)&class->die, 0) : NULL;
    }
    return has_any(frame->name, parts) ? data_type_target(data_type_of(frame->info, &die)) : NULL;
}

/* Under LTO, gcc makes one function of those whose code is the same, so the outer frames decide. */
static const struct data_type *of_allocator(const struct frame *frame, const struct frame *end)
{
    const struct data_type *type = allocated_by(frame);
    for (; frame + 1 < end; frame++) {
        const struct data_type *outer = passed_on_by(frame + 1);
        if (!outer || outer->size_bytes != type->size_bytes)
            break;
        type = outer;
    }
    return frame->is_folded ? NULL : type;
}

static bool is_cplusplus_wrapper(const char *name)
{
    return strstr(name, "::__libcpp_") || g_str_has_prefix(name, "operator new");
}

static bool is_of_string(const char *name)
{
    return g_str_has_prefix(type_names_tidy(name), "std::string::");
}

struct container_type container_type_of(const struct profile *profile, uint32_t node)
{
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(struct frame));
    guint first = 0;
    bool is_rust = false;
    uint32_t call = node;
    /* Up to the first frame that is no wrapper, and a few more. */
    for (int i = 0, n_more = 0; call != ROOT_NODE && i < MAX_CALLS && n_more < MORE_CALLS;
         i++, call = profile_node(profile, call)->parent) {
        add_frames(frames, profile, call);
        for (; first < frames->len; first++) {
            const char *name = g_array_index(frames, struct frame, first).name;
            if (!is_rust_wrapper(name) && !is_cplusplus_wrapper(name))
                break;
            is_rust |= is_rust_wrapper(name);
        }
        n_more += first < frames->len;
        if (profile_node(profile, call)->is_recursive && n_more)
            break;
    }
    if (first == frames->len)
        return (struct container_type){ 0 };
    const struct frame *frame = &g_array_index(frames, struct frame, first);
    if (is_rust)
        return of_rust(profile, node, frame, frame + (frames->len - first));
    if (allocated_by(frame) && type_names_is_library(frame->name))
        return (struct container_type){ of_allocator(frame, frame + (frames->len - first)),
                                        .is_library = true };
    if (strstr(frame->name, "basic_string<") && is_of_string(frame->name))
        return (struct container_type){ base_type(profile, node, "char"), .is_library = true };
    return (struct container_type){ 0 };
}
