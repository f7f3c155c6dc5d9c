/* One table through each renderer. */
#include "shell/render/render.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

static const struct column columns[] = {
    { "name", "name", COLUMN_TEXT, .max_width = 8 },
    { "cost.self", "self", COLUMN_COST, "self|own" },
    { "line", "line", COLUMN_NUMBER, .if_zero = ZERO_NULL },
    { "partial", NULL, COLUMN_FLAG, .if_zero = ZERO_ABSENT },
    { NULL, "blank", COLUMN_TEXT },
    { 0 },
};

static struct table *sample(const char *sentence)
{
    struct table *table = TABLE_NEW("rows", columns, .sentence = sentence, .total = 2000,
                                    .noun = "row", .is_main = true);
    TABLE_ROW(table, 0, cell_text("e\xcc\x81|\n"), { 1 }, { 0 }, { true }, cell_text(NULL));
    TABLE_ROW(table, 1, cell_text("least"), { 0 }, { 0 }, { false }, cell_text(NULL));
    TABLE_ROW(table, 2, cell_text("日本語の名前"), { 1500, .state = CELL_AT_LEAST }, { 1234 },
              { false }, cell_text(NULL));
    table_sort(table, columns_find_sort(table->columns, "own"));
    table_cut(table, 2);
    return table;
}

/* Frees the table. */
static void assert_rendered(void (*render)(const struct document *, const struct style *),
                            struct table *table, const char *expected)
{
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_ptr_array_add(tables, table);
    char *text = NULL;
    size_t size_bytes = 0;
    FILE *out = open_memstream(&text, &size_bytes);
    render(&(struct document){ tables, none, none }, &(struct style){ out });
    fclose(out);
    assert_string_equal(text, expected);
    free(text);
}

UNIT_TEST(text_aligns_and_cuts_by_columns_of_the_terminal)
{
    assert_rendered(render_text, sample(NULL),
                    "name            self         line\n"
                    "日本語の...  >=1,500  75.0%  1234\n"
                    "e\xcc\x81|\\x0a             1   0.1%\n"
                    "(1 more row; limit=all shows them)\n");
}

UNIT_TEST(markdown_keeps_names_as_text)
{
    assert_rendered(render_markdown, sample(NULL),
                    "| name | self |  | line |\n"
                    "|---|--:|--:|--:|\n"
                    "| 日本語の... | \\>=1,500 | 75.0% | 1234 |\n"
                    "| e\xcc\x81\\|\\\\x0a | 1 | 0.1% |  |\n\n"
                    "(1 more row; limit=all shows them)\n\n");
}

UNIT_TEST(json_has_whole_values_under_their_keys)
{
    assert_rendered(
        render_json, sample(NULL),
        "{\"rows\":[{\"name\":\"日本語の名前\",\"cost\":{\"self\":1500},\"line\":1234},"
        "{\"name\":\"e\xcc\x81|\\n\",\"cost\":{\"self\":1},\"line\":null,\"partial\":true}],"
        "\"omitted\":1,\"notes\":[],\"warnings\":[]}\n");
}

UNIT_TEST(a_sentence_leaves_out_what_is_unknown)
{
    assert_rendered(render_text, sample("{self} step{s} ({self%})[ on line {line}]"),
                    ">=1,500 steps (75.0%) on line 1234\n"
                    "1 step (0.1%)\n"
                    "(1 more row; limit=all shows them)\n");
}

static void render_narrow(const struct document *document, const struct style *style)
{
    render_text(document, &(struct style){ style->out, .shortens_names = true, .width = 36 });
}

UNIT_TEST(a_narrow_table_loses_scopes_and_spare_columns_before_lines_are_broken)
{
    static const struct column narrow[] = {
        { NULL, "cost", COLUMN_COUNT },
        { NULL, "spare", COLUMN_COUNT, .is_dispensable = true },
        { NULL, "name", COLUMN_TEXT },
        { 0 },
    };
    static const char *const names[] = { "outer::Box<A<B> >::put",
                                         "ALongOuterScope::Middle::inner::run",
                                         "own_name_that_is_never_cut_short" };
    static const char *const expected[] = {
        "cost  spare  name\n   7      1  outer::Box<…>::put\n",
        "cost  spare  name\n   7      1  inner::run\n",
        ("cost  name\n   7\n    own_name_that_is_never_cut_short\n"
         "(no room for spare; names=full makes\n  room)\n"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        struct table *table = TABLE_NEW(NULL, narrow);
        TABLE_ROW(table, 0, { 7 }, { 1 }, cell_text(shown_name(names[i])));
        assert_rendered(render_narrow, table, expected[i]);
    }
}

UNIT_TEST(a_paragraph_is_wrapped_by_columns_and_not_inside_a_name)
{
    g_autofree char *text =
        g_strconcat("日本語の名前 日本語の名前 see ", shown_name("operator new"), NULL);
    assert_rendered(render_narrow, TABLE_NEW(.title = text),
                    "日本語の名前 日本語の名前 see\n  operator new\n");
}

UNIT_TEST(a_short_value_in_a_sentence_is_not_broken)
{
    static const struct column one[] = { { NULL, "end", COLUMN_TEXT }, { 0 } };
    for (int is_markdown = 0; is_markdown < 2; is_markdown++) {
        struct table *table = TABLE_NEW(NULL, one, .sentence = "The program that was run {end}");
        TABLE_ROW(table, 0, cell_text("exited with status 7"));
        assert_rendered(is_markdown ? render_markdown : render_narrow, table,
                        is_markdown ? "The program that was run exited with status 7\n\n"
                                    : "The program that was run\n  exited with status 7\n");
    }
}
