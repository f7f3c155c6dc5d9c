#include "tools/leaks/leak_check.h"

#include "core/base/suppression_file.h"
#include "core/companion/companion.h"
#include "core/options.h"
#include "core/run/process.h"
#include "tools/leaks/answers.h"

enum {
    READ_BYTES = 1 << 16
};

/* Memcheck has the C library free these at exit. Only a pointer into the middle leads to them. */
static const char own_suppressions[] = "{\n"
                                       "the C library's tables for the storage of threads\n"
                                       "Memcheck:Leak\n"
                                       "match-leak-kinds: possible\n"
                                       "...\n"
                                       "fun:_dl_allocate_tls\n"
                                       "}\n";

static struct {
    /* Each file's name and text. */
    struct encoder files;
    struct answer record;
    bool has_users_file;
    const char *error_kinds_text;
    unsigned error_kinds;
    enum {
        CHECK_UNSAID,
        CHECK_NO,
        CHECK_SUMMARY,
        CHECK_FULL,
    } mode;
    bool has_result;
    unsigned found_kinds;
} check = { .error_kinds_text = "definite,possible",
            .error_kinds = 1 << LEAK_DEFINITE | 1 << LEAK_POSSIBLE };

static const char *parse_kinds(const char *value, unsigned *kinds)
{
    return suppression_parse_kinds((struct text_span){ value, VG_(strlen)(value) }, kinds) &&
                   !VG_(strchr)(value, ' ')
               ? NULL
               : LEAK_KINDS_EXPECTED;
}

static const char *set_error_kinds(const char *value)
{
    check.error_kinds_text = value;
    return parse_kinds(value, &check.error_kinds);
}

static const char *take_shown_kinds(const char *value)
{
    return parse_kinds(value, &(unsigned){ 0 });
}

static const char *take_switch(const char *value)
{
    return options_parse_switch(value, &(bool){ false });
}

static const char *set_mode(const char *value)
{
    check.mode = !VG_(strcmp)(value, "no")                                   ? CHECK_NO
                 : !VG_(strcmp)(value, "summary")                            ? CHECK_SUMMARY
                 : !VG_(strcmp)(value, "yes") || !VG_(strcmp)(value, "full") ? CHECK_FULL
                                                                             : CHECK_UNSAID;
    return check.mode ? NULL : "no, summary, yes or full";
}

const struct tool_option leak_check_options[] = {
    { "errors-for-leak-kinds", "LIST", "those that --error-exitcode counts [definite,possible]",
      set_error_kinds },
    { "leak-check", "no|summary|full", "as --with=leaks; only with full are leaks errors",
      set_mode },
    { "show-leak-kinds", .set = take_shown_kinds },
    { "show-reachable", .set = take_switch },
    { "show-possibly-lost", .set = take_switch },
    { 0 },
};

static _Noreturn void refuse_file(const char *path, const char *cause)
{
    system_warn("cannot read the suppressions in %s: %s", path, cause);
    VG_(exit)(EXIT_USAGE);
}

/* It may be a pipe. */
static struct encoder read_file(const char *path)
{
    SysRes opened = VG_(open)(path, VKI_O_RDONLY, 0);
    if (sr_isError(opened))
        refuse_file(path, system_error_text((int)sr_Err(opened)));
    struct encoder text = { 0 };
    for (long n_read = 1; n_read;) {
        uint8_t *space = encode_space(&text, READ_BYTES);
        n_read = system_call(__NR_read, sr_Res(opened), (UWord)space, READ_BYTES, 0);
        if (n_read < 0)
            refuse_file(path, system_error_text((int)-n_read));
        text.size_bytes -= READ_BYTES - (size_t)n_read;
        if (text.size_bytes > MAX_SUPPRESSIONS_BYTES)
            refuse_file(path, "it has more than 16 MiB");
    }
    VG_(close)((Int)sr_Res(opened));
    return text;
}

static void add_file(const char *path)
{
    struct encoder text = read_file(path);
    struct suppression_reader reader =
        suppression_reader_of((const char *)text.bytes, text.size_bytes);
    for (struct suppression_entry entry; suppression_next(&reader, &entry);)
        continue;
    if (reader.problem) {
        system_warn("%s:%u: %s", path, reader.line, reader.problem);
        VG_(exit)(EXIT_USAGE);
    }
    encode_string(&check.files, path);
    encode_bytes(&check.files, text.bytes, text.size_bytes);
    encoder_clear(&text);
    check.has_users_file = true;
}

/* Valgrind takes the option itself. A later image gets the same words, in another directory. */
static void take_files(void)
{
    static const char *const prefixes[] = { "--suppressions=", "--livegrind:suppressions=" };
    const char *directory = VG_(get_startup_wd)();
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++) {
        char **word = VG_(indexXA)(VG_(args_for_valgrind), i);
        const char *prefix = prefixes[VG_(strncmp)(*word, "--l", 3) == 0];
        if (VG_(strncmp)(*word, prefix, VG_(strlen)(prefix)) != 0)
            continue;
        const char *path = *word + VG_(strlen)(prefix);
        add_file(path);
        if (*path == '/' || !directory)
            continue;
        *word = platform_alloc("leaks.option", VG_(strlen)(*word) + VG_(strlen)(directory) + 2);
        VG_(sprintf)(*word, "%s%s/%s", prefix, directory, path);
    }
}

static bool is_gate(void)
{
    return VG_(clo_error_exitcode) > 0 && (check.mode == CHECK_UNSAID || check.mode == CHECK_FULL);
}

bool leak_check_start(void)
{
    if (is_gate() && VG_(clo_default_supp)) {
        encode_string(&check.files, "");
        encode_string(&check.files, own_suppressions);
    }
    take_files();
    leak_check_forked();
    return is_gate() || check.mode >= CHECK_SUMMARY;
}

void leak_check_forked(void)
{
    if (check.files.size_bytes)
        encode_raw(answer_renew(&check.record), check.files.bytes, check.files.size_bytes);
}

void leak_check_save(struct segment *out)
{
    answer_save(&check.record, out, RECORD_SUPPRESSIONS);
}

void leak_check_see_last_scan(bool has_result, unsigned kinds)
{
    check.has_result = has_result;
    check.found_kinds = kinds;
}

static void print(const char *text)
{
    VG_(printf)("%s", text);
}

static void print_nothing(const char *text)
{
    (void)text;
}

/* Only the host can match suppressions. Where it cannot tell, the check fails. */
static bool has_errors(void)
{
    if (!check.has_result) {
        system_warn("there was no scan for leaks at the end");
        return true;
    }
    if (!(check.found_kinds & check.error_kinds))
        return false;
    char line[MAX_PATH_BYTES];
    VG_(snprintf)(line, sizeof line, "leaks errors=%s", check.error_kinds_text);
    int status = companion_report(line, 0, print_nothing);
    if (status < 0)
        system_warn("blocks are lost, and no report could be made to apply the suppressions");
    else if (status)
        companion_report(line, 0, print);
    return status != 0;
}

void leak_check_finish(void)
{
    if (!is_gate() || !process_has_exited() || !has_errors())
        return;
    system_warn("process %d exits with status %d, as --error-exitcode asks", VG_(getpid)(),
                VG_(clo_error_exitcode));
    VG_(exit)(VG_(clo_error_exitcode));
}
