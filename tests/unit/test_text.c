/* Parsing what people type, and naming what compilers emit. */
#include "core/base/quantity.h"
#include "core/base/symbol_name.h"
#include "gdbstub/words.h"
#include "shell/base/text.h"
#include "shell/profile/demangle.h"
#include "tests/unit/unit.h"

UNIT_TEST(symbols_read_as_in_the_source)
{
    static const char *const cases[][2] = {
        { "plain", "plain" },
        { "foo.constprop.0.isra.0", "foo" },
        { "foo.part.0.cold", "foo" },
        { "foo.lto_priv.3", "foo" },
        { "nested.12", "nested" },
        { "main._omp_fn.0", "main._omp_fn.0" },
        { "__GI__dl_debug_state", "_dl_debug_state" },
        { "_ZN4shop5stockIiEEvT_.constprop.0", "shop::stock<int>" },
        { "_Z4nameB5cxx11v", "name" },
        { "_Znwm", "operator new" },
        { "_ZN4demo4fill17h0123456789abcdefE.llvm.123", "demo::fill" },
        { "_RINvCs1234_4demo4fillhEB2_", "demo::fill::<u8>" },
        { "__air_MOD_step", "air::step" },
        { "air_mp_step_", "air::step" },
        { "sea_ice_mp_time_step_", "sea_ice::time_step" },
        { "gmp_mp_alloc", "gmp_mp_alloc" },
        { "_Zbroken", "_Zbroken" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = demangle(cases[i][0], false);
        assert_string_equal(name, cases[i][1]);
    }
    g_autofree char *signature = demangle("_ZN4shop5clearEi", true);
    assert_string_equal(signature, "shop::clear(int)");
}

UNIT_TEST(quotes_keep_spaces)
{
    char line[] = " top\tunder='a b'  \"it's\" c\\ d e\\f ''\r\n";
    struct words words;
    assert_null(words_split(line, &words));
    g_autofree char *joined = g_strjoinv("|", words.items);
    assert_string_equal(joined, "top|under=a b|it's|c d|e\\f|");

    char open[] = "mark 'a";
    assert_non_null(words_split(open, &words));
}

UNIT_TEST(joined_words_split_back)
{
    char *original[] = { "mark", "it's \"a\\b\"", "", "é", NULL };
    g_autofree char *line = text_join_quoted(original);
    struct words words;
    assert_null(words_split(line, &words));
    assert_true(g_strv_equal((const char **)words.items, (const char **)original));
}

UNIT_TEST(too_many_words_are_refused)
{
    g_autoptr(GString) line = g_string_new("");
    for (int i = 0; i <= MAX_WORDS; i++)
        g_string_append(line, "w ");
    struct words words;
    assert_non_null(words_split(line->str, &words));
}

UNIT_TEST(quantities_have_units)
{
    static const struct {
        const char *text;
        enum quantity_kind kind;
        uint64_t value;
    } good[] = {
        { "0.2s", QUANTITY_MICROSECONDS, 200000 }, { "5m", QUANTITY_MICROSECONDS, 300000000 },
        { ".5ms", QUANTITY_MICROSECONDS, 500 },    { "50M", QUANTITY_BYTES, 50 << 20 },
        { "1.5KiB", QUANTITY_BYTES, 1536 },        { "2G", QUANTITY_COUNT, 2000000000 },
    };
    uint64_t value = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(good); i++) {
        assert_true(quantity_parse(good[i].text, good[i].kind, &value));
        assert_int_equal(value, good[i].value);
    }
    static const char *const bad[] = { "", "-1", "M", "1x", "1 M", "1MB", "99999999999999T", "." };
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_false(quantity_parse(bad[i], QUANTITY_COUNT, &value));
}

UNIT_TEST(control_characters_and_bad_bytes_become_text)
{
    g_autofree char *text = text_printable("a\033[2J\n\xc2\x9b\xff é");
    assert_string_equal(text, "a\\x1b[2J\\x0a\\x9b\uFFFD é");
}

UNIT_TEST(the_tool_cuts_a_demangled_name_as_the_host_does)
{
    static const char *const cases[][2] = {
        { "void shop::stock<unsigned int>(unsigned int)", "shop::stock<unsigned int>" },
        { "(anonymous namespace)::f(void (*)(int)) const &", "(anonymous namespace)::f" },
        { "main::{lambda(int, int)#1}::operator()(int, int) const",
          "main::{lambda(int, int)#1}::operator()" },
        { "operator new(unsigned long)", "operator new" },
        { "bool operator< <A>(A, A)", "operator< <A>" },
        { "demo::fill::<(u8, u8)>", "demo::fill::<(u8, u8)>" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = g_strdup(cases[i][0]);
        symbol_name_drop_signature(name);
        assert_string_equal(name, cases[i][1]);
    }
}
