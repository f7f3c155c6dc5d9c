#include "shell/profile/packages.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define DPKG_LISTS "/var/lib/dpkg/info"

static bool lists_path(const char *list, const char *path)
{
    g_autofree char *text = NULL;
    gsize size_bytes = 0;
    g_file_get_contents(list, &text, &size_bytes, NULL);
    /* A package may know /usr/lib as /lib. */
    g_autofree char *line =
        g_strconcat(path + (g_str_has_prefix(path, "/usr/") ? 4 : 0), "\n", NULL);
    const char *found = text ? memmem(text, size_bytes, line, strlen(line)) : NULL;
    return found && found - text > 4 && (found[-1] == '\n' || !strncmp(found - 5, "\n/usr", 5));
}

/* Among the packages whose names hold `part`. */
static char *search_lists(const char *path, const char *part)
{
    g_autoptr(GDir) lists = g_dir_open(DPKG_LISTS, 0, NULL);
    for (const char *name = NULL; lists && (name = g_dir_read_name(lists));) {
        if (!g_str_has_suffix(name, ".list") || !strstr(name, part))
            continue;
        g_autofree char *list = g_build_filename(DPKG_LISTS, name, NULL);
        if (lists_path(list, path))
            return g_strndup(name, MIN(strcspn(name, ":"), strlen(name) - strlen(".list")));
    }
    return NULL;
}

/* Most are named after the file. `dpkg --search` would take longer than a short run. */
static char *debian_owner(const char *path)
{
    const char *file = strrchr(path, '/') + 1;
    g_autofree char *stem = g_strndup(file, strcspn(file, ".-_+"));
    char *owner = search_lists(path, stem);
    return owner ? owner : search_lists(path, "");
}

static char *find_advice(const char *path)
{
    if (!g_regex_match_simple("^(/usr)?/(s?bin|lib[^/]*)/", path, G_REGEX_RAW, 0))
        return NULL;
    g_autofree char *owner = debian_owner(path);
    if (!owner && g_file_test("/usr/bin/dnf", G_FILE_TEST_EXISTS))
        return g_strdup_printf("run dnf debuginfo-install $(rpm -qf %s)", path);
    if (!owner)
        return g_strdup("install its debug package");
    /* These have packages of the older kind. */
    g_autoptr(GRegex) old = g_regex_new("^(libc6$|(lib)?python3\\.\\d+|openjdk-\\d+)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *stem =
        g_regex_match(old, owner, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
    return g_strdup_printf("install %s-%s", stem ? stem : owner, stem ? "dbg" : "dbgsym");
}

/* Every report at the prompt asks again, and the search takes longer than the report. */
char *packages_debug_advice(const char *path)
{
    static GMutex lock;
    static GHashTable *known;
    g_mutex_lock(&lock);
    if (!known)
        known = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(known, path))
        g_hash_table_insert(known, g_strdup(path), find_advice(path));
    char *advice = g_strdup(g_hash_table_lookup(known, path));
    g_mutex_unlock(&lock);
    return advice;
}
