#include "tools/peers/peer_files.h"

#include "core/record/file_name.h"
#include "core/run/options.h"
#include "core/run/switches.h"

enum peer {
    PEER_CALLGRIND,
    PEER_MASSIF,
    PEER_DHAT,
    N_PEERS
};

static struct {
    const char *option;
    const char *command;
    /* NULL unless it was asked for. */
    const char *pattern;
} files[N_PEERS] = {
    { "callgrind-out-file", "export callgrind split=marks" },
    { "massif-out-file", "export massif" },
    { "dhat-out-file", "export dhat" },
};

/* A file that cannot be written is refused now, and not when the run is over. */
static const char *check(const char *pattern)
{
    enum {
        WRITE_AND_SEARCH = 3
    };
    char path[MAX_PATH_BYTES];
    char profile[MAX_PATH_BYTES];
    file_name_expand(pattern, path);
    char profile_pattern[MAX_PATH_BYTES];
    file_name_resolve(options.out, profile_pattern);
    file_name_expand(profile_pattern, profile);
    if (VG_(strcmp)(path, profile) == 0)
        return "another file than that of --out";
    if (VG_(strcmp)(profile, "/dev/null") == 0)
        return "a profile to export, but --out is /dev/null";
    char *slash = VG_(strrchr)(path, '/');
    if (slash)
        slash[1] = '\0';
    return slash && system_call(__NR_faccessat, (UWord)VKI_AT_FDCWD, (UWord)path, WRITE_AND_SEARCH,
                                0)
               ? "a file in a directory that can be written"
               : NULL;
}

static void start(unsigned slot)
{
    (void)slot;
    bool is_first_image = !options.run;
    for (enum peer peer = 0; peer < N_PEERS && is_first_image; peer++) {
        if (!files[peer].pattern)
            continue;
        char *resolved = platform_alloc("peer_files.pattern", MAX_PATH_BYTES);
        const char *expected = file_name_resolve(files[peer].pattern, resolved);
        expected = expected ? expected : check(resolved);
        if (expected)
            options_refuse(files[peer].option, files[peer].pattern, expected);
        options_hand_down(files[peer].option, files[peer].pattern = resolved);
    }
}

void peer_files_export(void (*run)(const char *line))
{
    for (enum peer peer = 0; peer < N_PEERS; peer++) {
        if (!files[peer].pattern)
            continue;
        static char path[MAX_PATH_BYTES];
        static char line[3 * MAX_PATH_BYTES];
        file_name_expand(files[peer].pattern, path);
        char *end = line + VG_(sprintf)(line, "%s \"", files[peer].command);
        for (const char *next = path; *next; next++)
            end += VG_(sprintf)(end, "%s%c", VG_(strchr)("\"\\", *next) ? "\\" : "", *next);
        if (VG_(getpid)() != options.first_pid && !VG_(strstr)(files[peer].pattern, "%p"))
            end += VG_(sprintf)(end, ".%d", VG_(getpid)());
        VG_(sprintf)(end, "\"");
        run(line);
    }
}

static const char *choose(enum peer peer, const char *value)
{
    files[peer].pattern = VG_(strcmp)(value, "/dev/null") ? value : NULL;
    return NULL;
}

static const char *set_callgrind(const char *value)
{
    return choose(PEER_CALLGRIND, value);
}

static const char *set_massif(const char *value)
{
    return choose(PEER_MASSIF, value);
}

static const char *set_dhat(const char *value)
{
    switches_choose("accesses", "yes");
    return choose(PEER_DHAT, value);
}

const struct analysis peer_files_analysis = {
    .options =
        (const struct tool_option[]){
            { "callgrind-out-file", "FILE", "export in that format at the end", set_callgrind },
            { "massif-out-file", "FILE", "the same", set_massif },
            { "dhat-out-file", "FILE", "the same; it turns accesses on", set_dhat },
            { 0 },
        },
    .start = start,
};
