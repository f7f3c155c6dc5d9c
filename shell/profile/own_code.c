#include "shell/profile/own_code.h"

#include "shell/profile/function_names.h"
#include "shell/profile/linked_in.h"

#include <string.h>

enum rule {
    INSTALLED_OBJECT,
    LIBRARY_OBJECT,
    LIBRARY_FILE,
    RUST_SYMBOL,
    STANDARD_CXX,
    SPECIALISED_CXX,
    STANDARD_RUST,
    STANDARD_GO,
    STANDARD_OF_RUNTIME,
    START_UP,
    RESERVED_NAME,
    N_RULES
};

static const char *const expressions[N_RULES] = {
    [INSTALLED_OBJECT] =
        "^(/usr)?/(s?bin|lib[^/]*)/|^/(nix|gnu)/store/|^/opt/(rh|intel|nvidia|rocm[^/]*)/|^/snap/"
        "|/(site-packages|dist-packages|node_modules|\\.rustup|\\.linuxbrew|opt/spack)/"
        "|/(\\.?|ana|mini|micro)(conda|mamba|forge)\\d?/(envs/[^/]+/)?(bin|lib)/"
        "|/(node|java|python[\\d.]*)$",
    /* Wherever they lie. */
    [LIBRARY_OBJECT] =
        "/(ld(64|-[^/]*)?|lib(c|m|mvec|dl|rt|pthread|gcc_s|stdc\\+\\+|c\\+\\+(abi)?|unwind|atomic"
        "|gomp|i?omp5?|gfortran|quadmath|flang[^/]*|(a|l|t|ub)san|imf|svml|intlc|ifcore(mt)?"
        "|std-[0-9a-f]+|python[\\d.]*|node|jvm|java|jli|jimage)(-[\\d.]+|-[0-9a-f]{8})?"
        "|vgpreload_[^/]*)\\.so[.\\d]*$",
    [LIBRARY_FILE] =
        "/usr/(local/|[^/]+-linux-[^/]+/)?include/|^/usr/(lib[^/]*|src/debug)/|^/(nix|gnu)/store/"
        "|/include/([^/]+/)?c\\+\\+/|/lib(64)?/(gcc|gcc-cross|clang)/|^/opt/(rh|intel|nvidia)/"
        "|(^|/)(libstdc\\+\\+-v3|libgcc|libgfortran|libgomp|libcxx(abi)?|compiler-rt|sysdeps)/"
        "|^/rustc/|^/rust/deps/|/rustlib/src/|^library/(std|core|alloc)/|^/usr/src/rustc-"
        "|cargo/(registry|git/checkouts)/|/registry/src/|(^|/)vendor/.*\\.(rs|go)$|/pkg/mod/"
        "|^/usr/(local|share)/go[^/]*/|/(site-packages|dist-packages|node_modules)/"
        "|/lib/python\\d[^/]*/|^node:|^<frozen ",
    [RUST_SYMBOL] = "^_R[INMXY]|^__rust_|^_ZN.*17h[0-9a-f]{16}E",
    [STANDARD_CXX] = "^((non-)?virtual thunk to )?(std|__gnu_\\w+|__cxxabiv1|__pstl)::",
    /* Programs define these for their own types. */
    [SPECIALISED_CXX] = "^std::(hash|less|equal_to|formatter|default_delete|swap)<",
    [STANDARD_RUST] = "^(std|core|alloc|__rustc|proc_macro|hashbrown|compiler_builtins|std_detect"
                      "|panic_unwind|panic_abort|gimli|addr2line|miniz_oxide|rustc_demangle)$",
    [STANDARD_GO] = "^(runtime|internal|vendor|archive|bufio|bytes|cmp|compress|container|context"
                    "|crypto|database|encoding|errors|flag|fmt|go|hash|html|image|io|iter|log|maps"
                    "|math|mime|net|os|path|reflect|regexp|slices|sort|strconv|strings|sync|syscall"
                    "|testing|text|time|type|unicode|unique)[./:]|^x_cgo_|^_cgo_|^crosscall",
    /* What a runtime calls its own code in a perf map. */
    [STANDARD_OF_RUNTIME] =
        "(^|[ :])(node:|<frozen |/usr/(lib|share)/)|/lib/python\\d|/(site|dist)-packages/"
        "|/node_modules/|^(\\S+ )?L?(javax?|jdk|sun|com[./]sun)[./]|^Interpreter$|^I2C/C2I"
        "|^(Builtin|BytecodeHandler|Stub|Handler|RegExp):|^StubRoutines|_stubs?$|Blob$",
    [START_UP] =
        "^(_start(_c)?|_init|_fini|frame_dummy|(de)?register_tm_clones|call_weak_fn)$|^__libc_",
    [RESERVED_NAME] =
        "^__|^_(dl|IO|nl|Unwind|gfortrani?|GLOBAL)_|^(boost|Eigen)::"
        "|^(atexit|exit|abort|rust_(eh_personality|begin_unwind|panic)|operator (new|delete).*)$"
        /* Where the symbols do not tell whose the first library's static functions are. */
        "|^(parse_lsda_header|get_ttype_entry|get_adjusted_ptr|(read|base_of)_encoded_value\\w*)$",
};

struct object_facts {
    bool is_foreign;
    bool is_rust;
    bool is_go;
    bool has_runtime;
    /* These two are found when they are first needed. */
    uint64_t runtime_start;
    GHashTable *crates;
};

struct own_code {
    const struct profile *profile;
    struct object_facts *objects;
    guint n_objects;
    bool is_installed;
    /* An interned path, to whether it is a library's. */
    GHashTable *files;
    /* The folder of the Rust crate that has `main`, or NULL. It may be a copy from a registry. */
    char *main_crate;
};

static bool fits(enum rule rule, const char *text)
{
    static GRegex *compiled[N_RULES];
    if (g_once_init_enter(&compiled[rule]))
        g_once_init_leave(&compiled[rule], g_regex_new(expressions[rule], G_REGEX_RAW, 0, NULL));
    return g_regex_match(compiled[rule], text, 0, NULL);
}

/* Whether the path goes through `folder`, and the directory above that holds `marker`. */
static bool is_beside(const char *path, const char *folder, const char *marker)
{
    for (const char *at = path; *path == '/' && (at = strstr(at, folder)); at++) {
        g_autofree char *found = g_strdup_printf("%.*s/%s", (int)(at - path), path, marker);
        if (g_file_test(found, G_FILE_TEST_EXISTS))
            return true;
    }
    return false;
}

bool own_code_is_library_file(const char *file)
{
    return fits(LIBRARY_FILE, file) || is_beside(file, "/include/", "conda-meta") ||
           is_beside(file, "/src/", ".cargo-checksum.json");
}

static bool is_library_file(struct own_code *own, const char *file)
{
    void *verdict = NULL;
    if (!g_hash_table_lookup_extended(own->files, file, NULL, &verdict)) {
        verdict = GINT_TO_POINTER(own_code_is_library_file(file) &&
                                  !(own->main_crate && g_str_has_prefix(file, own->main_crate)));
        g_hash_table_insert(own->files, (void *)g_intern_string(file), verdict);
    }
    return verdict != NULL;
}

static void find_main_crate(struct own_code *own, uint32_t function)
{
    const char *symbol = profile_function(own->profile, function)->symbol;
    if (own->main_crate || !strstr(symbol, "4main") || !fits(RUST_SYMBOL, symbol) ||
        g_strcmp0(strstr(names_function(own->profile, function), "::"), "::main") != 0)
        return;
    const char *file = source_entry(own->profile, function).file;
    const char *sources = file ? g_strrstr(file, "/src/") : NULL;
    if (sources)
        own->main_crate = g_strndup(file, (size_t)(sources - file) + strlen("/src/"));
}

struct own_code *own_code_new(const struct profile *profile)
{
    struct own_code *own = g_new(struct own_code, 1);
    *own = (struct own_code){ profile, g_new0(struct object_facts, profile->objects->len + 1),
                              profile->objects->len, true, g_hash_table_new(NULL, NULL) };
    for (guint i = 0; i < own->n_objects; i++) {
        const char *path = profile_object(profile, i)->path;
        own->objects[i].is_foreign = fits(INSTALLED_OBJECT, path) || fits(LIBRARY_OBJECT, path) ||
                                     is_beside(path, "/lib/", "conda-meta") ||
                                     is_beside(path, "/bin/", "conda-meta");
    }
    for (guint i = N_PSEUDO_FUNCTIONS; i < profile->functions->len; i++) {
        const struct function *function = profile_function(profile, i);
        const char *symbol = function->symbol;
        struct object_facts *facts = &own->objects[function->entry.object];
        if (facts->is_foreign || (function->entry.object == NO_OBJECT && !*symbol))
            continue;
        own->is_installed = false;
        find_main_crate(own, i);
        facts->is_rust |=
            strstr(symbol, "2rt10lang_start") || strstr(symbol, "lang_start_internal");
        facts->is_go |= g_str_has_prefix(symbol, "runtime.rt0_go");
        facts->has_runtime |= linked_in_is_runtime(symbol);
    }
    for (guint i = 0; own->is_installed && i < own->n_objects; i++)
        own->objects[i].is_foreign = strstr(profile_object(profile, i)->path, ".so") != NULL;
    return own;
}

void own_code_free(struct own_code *own)
{
    for (guint i = 0; i < own->n_objects; i++)
        g_clear_pointer(&own->objects[i].crates, g_hash_table_unref);
    g_hash_table_unref(own->files);
    g_free(own->objects);
    g_free(own->main_crate);
    g_free(own);
}

bool own_code_is_installed(const struct own_code *own)
{
    return own->is_installed;
}

static bool is_in_static_runtime(struct own_code *own, const struct code *code)
{
    struct object_facts *facts = &own->objects[code->object];
    const char *path = facts->has_runtime ? binaries_path(own->profile, code->object) : NULL;
    if (path && !facts->runtime_start)
        facts->runtime_start = linked_in_runtime_start(path);
    return path && code->offset >= facts->runtime_start;
}

/* Whether the path that `text` starts with is in one of the user's crates. A primitive type or a
 * parameter is in none. */
static bool starts_in_own_crate(struct own_code *own, uint32_t object, const char *text)
{
    struct object_facts *facts = &own->objects[object];
    for (size_t n_skipped = 1; n_skipped; text += n_skipped)
        n_skipped = g_str_has_prefix(text, "mut ") || g_str_has_prefix(text, "dyn ")
                        ? strlen("mut ")
                        : strspn(text, "<&*[(");
    g_autofree char *crate = g_strndup(text, strcspn(text, ":<>[]; "));
    if (!g_str_has_prefix(text + strlen(crate), "::") || fits(STANDARD_RUST, crate))
        return false;
    const char *path = binaries_path(own->profile, object);
    if (path && !facts->crates)
        facts->crates = linked_in_crates(path);
    return !path || !g_hash_table_contains(facts->crates, crate);
}

/* `<Type as Trait>::method` is written by the crate of the type, or by that of the trait. */
static bool is_own_rust(struct own_code *own, uint32_t object, const char *name)
{
    int depth = 0;
    for (const char *at = name; *name == '<' && *at; at++) {
        depth += (*at == '<') - (*at == '>' && at[-1] != '-');
        if (depth == 1 && g_str_has_prefix(at, " as ") &&
            starts_in_own_crate(own, object, at + strlen(" as ")))
            return true;
        if (!depth)
            break;
    }
    return starts_in_own_crate(own, object, name);
}

bool own_code_has(struct own_code *own, const struct code *code, const struct source_frame *frame)
{
    const struct object_facts *facts = &own->objects[code->object];
    const char *name = frame->function;
    /* A line of the user's function may be in a library's macro. */
    const char *file = frame->scope && frame->scope->file ? frame->scope->file : frame->file;
    if (facts->is_foreign || fits(START_UP, name) || (file && is_library_file(own, file)))
        return false;
    if (code->object == NO_OBJECT)
        return frame->symbol && *frame->symbol && *name != '[' && !fits(STANDARD_OF_RUNTIME, name);
    /* Go's own packages have relative paths under -trimpath, and its assembly has bare names. */
    if (facts->is_go && (fits(STANDARD_GO, name) ||
                         (!strchr(name, '.') && (!file || g_str_has_suffix(file, ".s")))))
        return false;
    if (fits(STANDARD_CXX, name))
        return file && fits(SPECIALISED_CXX, name);
    if (is_in_static_runtime(own, code))
        return file && *file == '/' && g_file_test(file, G_FILE_TEST_EXISTS);
    if (file)
        return true;
    if (frame->symbol && fits(RUST_SYMBOL, frame->symbol))
        return is_own_rust(own, code->object, name);
    return !fits(RESERVED_NAME, name) && !(facts->is_rust && g_str_equal(name, "main"));
}
