/* A command line of any bytes, on the profile that FUZZ_PROFILE names. */
#include "tests/fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    static struct profile *profile;
    if (!profile) {
        GMappedFile *file = g_mapped_file_new(g_getenv("FUZZ_PROFILE"), FALSE, NULL);
        g_autoptr(GBytes) content = g_mapped_file_get_bytes(file);
        g_mapped_file_unref(file);
        profile = fuzz_parse(content);
    }
    g_autofree char *line = g_strndup((const char *)bytes, size_bytes);
    /* Exports stay in the current directory. */
    if (line && !strchr(line, '/') && !strstr(line, "directory"))
        fuzz_execute(profile, line);
    return 0;
}
