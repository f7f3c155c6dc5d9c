#include "tools/events/call_labels.h"

#include "core/code/function_name.h"
#include "core/code/parameters.h"
#include "core/code/variables.h"
#include "core/record/notes.h"
#include "core/valgrind/client_memory.h"
#include "core/valgrind/system.h"

static const char unknown[] = "?";

/* A function itself, or a compiler's copy of it. */
struct body {
    struct table_link link;
    const struct function *function;
    Addr offset;
    struct parameters parameters;
    bool is_noted;
    /* The one that was last asked for, and its address as linked or 0. */
    const char *variable;
    Addr variable_offset;
};

static struct table bodies;

static bool is_identifier(const char *text)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    return *text && !VG_(isdigit)(*text) && !text[VG_(strspn)(text, letters)];
}

char *call_labels_parse(const char *text, struct label_source *source)
{
    *source = (struct label_source){ LABEL_NONE, 0 };
    /* Valgrind 3.19's strrchr misses the first character. */
    const char *colon = VG_(strrchr)(text, ':');
    colon = colon || *text != ':' ? colon : text;
    bool is_single = colon && (colon == text || colon[-1] != ':');
    size_t key_bytes = is_single ? VG_(strspn)(colon + 1, "abcdefghijklmnopqrstuvwxyz") : 0;
    char *function = VG_(strdup)("events.glob", text);
    if (!key_bytes || colon[1 + key_bytes] != '=')
        return function;
    const char *number = colon + key_bytes + 2;
    function[colon - text] = '\0';
    source->kind = VG_(strncmp)(colon, ":text=", 6) == 0     ? LABEL_TEXT
                   : VG_(strncmp)(colon, ":number=", 8) == 0 ? LABEL_NUMBER
                                                             : LABEL_NONE;
    if (*function && source->kind == LABEL_TEXT && is_identifier(number)) {
        source->variable = VG_(strdup)("events.variable", number);
        return function;
    }
    source->argument = (unsigned)(*number - '0');
    if (*function && source->kind && *number >= '1' && source->argument <= MAX_PARAMETERS &&
        !number[1])
        return function;
    platform_free(function);
    return NULL;
}

static size_t body_hash(const void *item)
{
    return hash_pair(((const struct body *)item)->offset, 0);
}

static struct body *find_body(const struct function *function, Addr offset)
{
    if (!bodies.buckets)
        table_init(&bodies, body_hash);
    TABLE_FOR_MATCHES (struct body, body, &bodies, hash_pair(offset, 0))
        if (body->offset == offset && body->function == function)
            return body;
    struct body *body = platform_alloc("events.body", sizeof *body);
    *body = (struct body){ .function = function, .offset = offset };
    parameters_read(function->object, offset, &body->parameters);
    table_add(&bodies, body);
    return body;
}

static void note_lost(struct body *body, unsigned argument)
{
    if (body->is_noted)
        return;
    body->is_noted = true;
    char *name = function_name_new(body->function);
    notes_add("Some events of %s have the label ?, because the compiler changed its arguments, and "
              "no debug information says where argument %u is. Build with -g, or give it "
              "__attribute__((noipa)), or ((noinline, used)) for clang.",
              name, argument);
    platform_free(name);
}

/* The calling convention holds, except where the compiler knows all the callers. */
static bool read_argument(const struct function *function, unsigned argument,
                          const struct call_values *values, UWord *value, struct parameter *type)
{
    Addr offset = values->copy_entry ? code_map_find(values->copy_entry).offset : function->offset;
    struct body *body = find_body(function, offset);
    *type = body->parameters.items[argument - 1];
    bool may_differ = values->copy_entry || body->parameters.is_static;
    if (!may_differ || (!values->copy_entry && type->whereabouts == PARAMETER_UNKNOWN)) {
        *value = call_argument(values, argument - 1) & (type->mask ? type->mask : (UWord)-1);
        return true;
    }
    /* Only a copy's entry tells where its file is loaded. */
    if (type->whereabouts <= PARAMETER_DROPPED ||
        (type->whereabouts == PARAMETER_ADDRESS && !values->copy_entry)) {
        note_lost(body, argument);
        return false;
    }
    *value = parameter_value(type, values, (values->copy_entry & ~(Addr)ARCH_MODE_BITS) - offset);
    return true;
}

static bool read_variable(const struct function *function, const char *variable, UWord *value)
{
    struct body *body = find_body(function, function->offset);
    if (body->variable != variable) {
        body->variable = variable;
        body->variable_offset = variables_find_pointer(function->object, variable);
        char *name = function_name_new(function);
        if (!body->variable_offset)
            notes_add("Events of %s have the label ?, because its file defines no pointer called "
                      "%s, or that is thread-local.",
                      name, variable);
        platform_free(name);
    }
    return body->variable_offset &&
           client_read(body->variable_offset + code_map_bias(function->object), value,
                       sizeof *value);
}

/* A page can be mapped and still fault, as past the end of a file. The kernel reads the set of this
 * call before it refuses the first argument. */
static bool would_fault(Addr address)
{
    return system_call(__NR_rt_sigprocmask, (UWord)-1, VG_PGROUNDDN(address), 0,
                       sizeof(vki_sigset_t)) == -VKI_EFAULT;
}

static bool read_text(Addr address, char text[MAX_LABEL_BYTES + 2])
{
    size_t n_bytes = 0;
    while (n_bytes <= MAX_LABEL_BYTES) {
        Addr start = address + n_bytes;
        size_t n_wanted =
            VG_MIN(VKI_PAGE_SIZE - start % VKI_PAGE_SIZE, MAX_LABEL_BYTES + 1 - n_bytes);
        if (would_fault(start) || !client_read(start, text + n_bytes, n_wanted))
            return false;
        text[n_bytes += n_wanted] = '\0';
        if (VG_(strlen)(text) < n_bytes)
            return true;
    }
    /* It is cut between two characters of UTF-8. */
    for (n_bytes = MAX_LABEL_BYTES;
         n_bytes > MAX_LABEL_BYTES - 3 && (text[n_bytes] & 0xc0) == 0x80;)
        n_bytes--;
    text[n_bytes] = '\0';
    return true;
}

const char *call_labels_read(const struct function *function, struct label_source source,
                             const struct call_values *values)
{
    static char label[MAX_LABEL_BYTES + 2];
    UWord value = 0;
    struct parameter type = { 0 };
    if (source.variable ? !read_variable(function, source.variable, &value)
                        : !read_argument(function, source.argument, values, &value, &type))
        return unknown;
    if (source.kind == LABEL_TEXT)
        return read_text(value, label) ? label : unknown;
    UWord mask = type.mask ? type.mask : (UWord)-1;
    bool is_negative = !type.is_unsigned && value > mask / 2;
    VG_(snprintf)
    (label, sizeof label, "%s%lu", is_negative ? "-" : "", is_negative ? -value & mask : value);
    return label;
}
