#include "core/compat/idle_options.h"

#include "core/heap/mappings.h"
#include "core/record/notes.h"
#include "core/run/switches.h"

struct idle_option {
    const char *name;
    const char *remedy;
    /* The one value that describes what livegrind does anyway, if any. */
    const char *true_value;
};

static const char no_errors[] = "only leaks are errors, and --error-exitcode counts those at exit";
static const char by_report[] = "'leaks format=suppressions' writes them";
static const char all_kinds[] = "'leaks' lists every kind, and errors=KINDS keeps to some";
static const char no_xml[] = "every report takes format=json";
static const char whole_stacks[] = "whole stacks are kept, and 'heap depth=N' cuts them";
static const char own_debug_files[] =
    "debug files are found by build id or debug link, beside the program or in /usr/lib/debug";
static const char own_lines[] = "reports read the debug information themselves";
static const char no_freeing[] = "the libraries keep their memory, which 'leaks' calls reachable";
static const char own_allocator[] =
    "the program's own allocator is watched, not replaced. --allocator names an unknown one";
static const char both_positions[] =
    "the export has lines and instructions, and by=line leaves out the addresses";
static const char fixed_layout[] = "the export compresses names, and nothing else";

static const struct idle_option always_idle[] = {
    { "gen-suppressions", by_report, "no" },
    { "input-fd", by_report },
    { "show-leak-kinds", all_kinds, "all" },
    { "show-reachable", all_kinds, "yes" },
    { "show-possibly-lost", all_kinds, "yes" },
    { "exit-on-first-error", no_errors, "no" },
    { "error-limit", no_errors, "no" },
    { "error-markers", no_errors },
    { "show-error-list", no_errors, "no" },
    { "dump-error", no_errors, "0" },
    { "xml", no_xml, "no" },
    { "xml-fd", no_xml },
    { "xml-file", no_xml },
    { "xml-socket", no_xml },
    { "xml-user-comment", no_xml },
    { "num-callers", whole_stacks },
    { "show-below-main", whole_stacks, "yes" },
    { "merge-recursive-frames", "recursion is folded exactly, and 'cycles' shows it" },
    { "unw-stack-scan-thresh", whole_stacks },
    { "unw-stack-scan-frames", whole_stacks },
    { "max-stackframe", "a change of stack is found whatever its distance" },
    { "demangle", "reports demangle, and a FUNCTION may be a raw symbol", "yes" },
    { "sym-offsets", "'annotate by=instruction' shows addresses", "no" },
    { "fullpath-after", "JSON has whole paths" },
    { "read-inline-info", own_lines, "yes" },
    { "read-var-info", own_lines, "yes" },
    { "keep-debuginfo", own_lines, "yes" },
    { "dsymutil", own_lines, "no" },
    { "extra-debuginfo-path", own_debug_files },
    { "debuginfo-server", own_debug_files },
    { "allow-mismatched-debuginfo", own_debug_files, "no" },
    { "run-libc-freeres", no_freeing, "no" },
    { "run-cxx-freeres", no_freeing, "no" },
    { "redzone-size", own_allocator },
    { "vex-guest-chase", "chasing would hide calls, so it is always off", "no" },
    { "dump-instr", both_positions, "yes" },
    { "dump-line", both_positions, "yes" },
    { "compress-strings", fixed_layout, "yes" },
    { "compress-pos", fixed_layout, "no" },
    { "compress-mangled", fixed_layout, "no" },
};

static const struct {
    const char *name;
    const char *analysis;
} settings[] = {
    { "I1", "cache" },         { "D1", "cache" },           { "LL", "cache" },
    { "offsets", "accesses" }, { "deps-ignore", "deps" },   { "element-size", "accesses" },
    { "deps-memory", "deps" }, { "suppressions", "leaks" }, { "sharing-memory", "sharing" },
};

/* An option as it was given. The last one counts. */
struct given {
    /* NULL if it was not. */
    const char *value;
    bool is_from_command_line;
};

static struct {
    struct given given;
    /* Its analysis has never been on. */
    bool is_idle;
    int slot;
} unused_settings[N_ITEMS(settings)];

static const char *skip(const char *text, const char *prefix)
{
    size_t length = VG_(strlen)(prefix);
    return text && VG_(strncmp)(text, prefix, length) == 0 ? text + length : NULL;
}

static struct given find(const char *name)
{
    for (Word i = VG_(sizeXA)(VG_(args_for_valgrind)); i-- > 0;) {
        const char *word = *(const char **)VG_(indexXA)(VG_(args_for_valgrind), i);
        if (VG_(strcmp)(word, "-s") == 0)
            word = "--show-error-list=yes";
        const char *rest = skip(word, "--livegrind:");
        const char *value = skip(skip(rest ? rest : skip(word, "--"), name), "=");
        if (value)
            return (struct given){ value, i >= VG_(args_for_valgrind_noexecpass) };
    }
    return (struct given){ 0 };
}

static bool has_value(struct given given, const char *value)
{
    return given.value && value && VG_(strcmp)(given.value, value) == 0;
}

static void note(const char *name, struct given given, const char *remedy)
{
    if (given.value)
        notes_add("--%s=%s%s has no effect on the profile: %s.", name, given.value,
                  given.is_from_command_line ? "" : ", from a .valgrindrc or VALGRIND_OPTS,",
                  remedy);
}

/* Those that are idle for some values only, or beside another option. */
static void note_special_cases(void)
{
    /* With 1, a fatal signal still waits for gdb. */
    struct given given = find("vgdb-error");
    if (given.value && VG_(strtoll10)(given.value, NULL) > 1)
        note("vgdb-error", given, "there are no errors to count. Use 'stop-when'");
    given = find("soname-synonyms");
    if (given.value && VG_(strstr)(given.value, "somalloc="))
        note("soname-synonyms", given, own_allocator);
    given = find("collect-systime");
    if (has_value(given, "msec") || has_value(given, "usec"))
        notes_add("The unit in --collect-systime=%s has no effect: times are in nanoseconds.",
                  given.value);
    if (!has_value(find("trace-children"), "yes")) {
        static const char remedy[] = "it needs --trace-children=yes";
        note("trace-children-skip", find("trace-children-skip"), remedy);
        note("trace-children-skip-by-arg", find("trace-children-skip-by-arg"), remedy);
    }
    given = find("leak-check");
    if ((has_value(given, "no") || has_value(given, "summary")) && VG_(clo_error_exitcode) > 0)
        note("error-exitcode", find("error-exitcode"), "leaks are errors with --leak-check=full");
    if (VG_(clo_error_exitcode) <= 0)
        note("errors-for-leak-kinds", find("errors-for-leak-kinds"), "it needs --error-exitcode");
    if (mappings_replace_heap())
        note("allocator", find("allocator"), "--pages-as-heap=yes watches no allocator");
}

/* An analysis may be enabled while the program runs. */
static void watch_switches(struct thread *thread)
{
    (void)thread;
    for (size_t i = 0; i < N_ITEMS(settings); i++)
        unused_settings[i].is_idle &= !switched_on[unused_settings[i].slot];
}

static void note_unused_settings(void)
{
    watch_switches(NULL);
    for (size_t i = 0; i < N_ITEMS(settings); i++) {
        char remedy[64];
        VG_(sprintf)(remedy, "it needs --with=%s", settings[i].analysis);
        if (unused_settings[i].is_idle)
            note(settings[i].name, unused_settings[i].given, remedy);
    }
}

static void start(unsigned slot)
{
    (void)slot;
    for (const struct idle_option *option = always_idle;
         option < always_idle + N_ITEMS(always_idle); option++)
        if (!has_value(find(option->name), option->true_value))
            note(option->name, find(option->name), option->remedy);
    note_special_cases();
    for (size_t i = 0; i < N_ITEMS(settings); i++) {
        const char *analysis = settings[i].analysis;
        unused_settings[i].given = find(settings[i].name);
        unused_settings[i].slot = switches_find(analysis, VG_(strlen)(analysis));
        unused_settings[i].is_idle = !switched_on[unused_settings[i].slot];
    }
    notes_add_source(note_unused_settings);
}

const struct module idle_options_module = { .start = start, .resuming = watch_switches };
