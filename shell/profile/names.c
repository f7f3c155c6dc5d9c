#include "shell/profile/names.h"

#include "shell/profile/demangle.h"
#include "shell/profile/near_names.h"
#include "shell/profile/source.h"

#include <inttypes.h>
#include <string.h>

/* The linker may have folded other functions into it. */
static bool other_name_fits(char *const *symbols, const char *wanted, enum name_fit fit)
{
    for (; symbols && *symbols; symbols++) {
        g_autofree char *name = demangle(*symbols, false);
        g_autofree char *signature = strchr(wanted, '(') ? demangle(*symbols, true) : NULL;
        if ((fit == FIT_EXACT && g_str_equal(*symbols, wanted)) || names_fits(name, wanted, fit) ||
            (signature && names_signature_fits(signature, wanted, fit)))
            return true;
    }
    return false;
}

static bool function_fits(const struct profile *profile, uint32_t function, const char *wanted,
                          enum name_fit fit)
{
    const struct function *named = profile_function(profile, function);
    g_autofree char *signature = strchr(wanted, '(') ? names_signature(profile, function) : NULL;
    if (signature &&
        (strcmp(signature, wanted) == 0 || names_signature_fits(signature, wanted, fit)))
        return true;
    if (fit == FIT_EXACT && strcmp(named->symbol, wanted) == 0)
        return true;
    if (profile->regrouped && function < profile->recorded->functions->len &&
        profile->regrouped->names[function] &&
        names_fits(names_function(profile->recorded, function), wanted, fit))
        return true;
    return (fit == FIT_EXACT || !function_is_pseudo(function)) &&
           (names_fits(names_function(profile, function), wanted, fit) ||
            other_name_fits(named->other_symbols, wanted, fit));
}

/* A function's name, and where it is: in a file or an object, or as names_place says. */
struct reading {
    const char *name;
    const char *file;
    const char *place;
};

char *names_place(const struct profile *profile, uint32_t function, bool by_address)
{
    if (by_address)
        return g_strdup_printf("0x%" PRIx64, profile_function(profile, function)->entry.offset);
    struct source_frame frame = source_entry(profile, function);
    return source_position(frame.file, frame.line);
}

static bool is_there(const struct profile *profile, uint32_t function,
                     const struct reading *reading)
{
    const struct code *entry = &profile_function(profile, function)->entry;
    g_autofree char *place =
        reading->place ? names_place(profile, function, g_str_has_prefix(reading->place, "0x"))
                       : NULL;
    if (place)
        return g_str_equal(place, reading->place);
    return !reading->file ||
           source_path_matches(profile_object(profile, entry->object)->path, reading->file) ||
           source_path_matches(source_own_line(profile, entry).file, reading->file);
}

static bool flag_matches(const struct profile *profile, const struct reading *reading, bool *flags)
{
    bool has_any = false;
    for (enum name_fit fit = 0; fit < N_NAME_FITS && !has_any && *reading->name; fit++) {
        for (uint32_t function = 0; function < profile->functions->len; function++) {
            flags[function] = function_fits(profile, function, reading->name, fit) &&
                              is_there(profile, function, reading);
            has_any |= flags[function];
        }
    }
    return has_any;
}

/* A runtime's name may have colons and spaces of its own, so the whole is tried first. */
static bool flag_any_reading(const struct profile *profile, const char *wanted, bool *flags)
{
    if (flag_matches(profile, &(struct reading){ wanted }, flags))
        return true;
    const char *colon = strchr(wanted, ':');
    g_autofree char *file =
        colon && colon[1] != ':' ? g_strndup(wanted, (size_t)(colon - wanted)) : NULL;
    if (file && flag_matches(profile, &(struct reading){ colon + 1, file }, flags))
        return true;
    g_autofree char *name = g_strdup(wanted);
    char *opening = g_str_has_suffix(name, ")") ? g_strrstr(name, " (") : NULL;
    if (!opening)
        return false;
    name[strlen(name) - 1] = '\0';
    *opening = '\0';
    return flag_matches(profile, &(struct reading){ name, .place = opening + 2 }, flags);
}

bool *names_match(const struct profile *profile, const char *wanted, GError **error)
{
    g_autofree bool *flags = g_new0(bool, profile->functions->len + 1);
    if (flag_any_reading(profile, wanted, flags))
        return g_steal_pointer(&flags);

    struct near_names *near = near_names_new(wanted);
    for (uint32_t function = 0; function < profile->functions->len; function++)
        near_names_offer(near, names_function(profile, function),
                         profile_function(profile, function)->symbol, 0);
    g_autofree char *question = near_names_finish(near);
    fail(error, "no function '%s' has run; %s", wanted,
         question ? question : "'top limit=all' lists those that have");
    return NULL;
}
