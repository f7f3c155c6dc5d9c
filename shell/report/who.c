/* `who`: the block at an address, and the pointers into it, as the tool has just found them. */
#include "shell/report/sites.h"

#include <inttypes.h>

enum {
    DEFAULT_REFERRERS = 20
};

static const struct column block_columns[] = {
    { NULL, "asked", COLUMN_TEXT },
    { "address", "address", COLUMN_ADDRESS },
    { "offset", "offset", COLUMN_COUNT },
    { "bytes", "bytes", COLUMN_COUNT },
    { "age", "age", COLUMN_COUNT },
    SITE_COLUMNS,
    { 0 },
};

static const struct column pointer_columns[] = {
    { "kind", NULL, COLUMN_TEXT },
    { "address", "at", COLUMN_ADDRESS, .if_zero = ZERO_NULL },
    { "offset", "to offset", COLUMN_COUNT },
    { "site_id", "site", COLUMN_TEXT },
    { "holder", "in", COLUMN_TEXT },
    { 0 },
};

static char *describe_holder(struct stack_view *stacks, const struct referrer *referrer)
{
    if (referrer->holder == HOLDER_REGISTER)
        return g_strdup_printf("register %s of thread %u", referrer->name, referrer->number);
    if (referrer->holder == HOLDER_STACK)
        return g_strdup_printf("the stack of thread %u", referrer->number);
    if (referrer->holder == HOLDER_MEMORY)
        return *referrer->name ? g_strdup_printf("%s+%" PRIu64, referrer->name, referrer->offset)
                               : g_strdup("static, thread-local or mapped memory");
    g_autofree char *callers = stack_callers(stacks, referrer->number);
    return g_strdup_printf("offset %" PRIu64 " of a block from %s", referrer->offset, callers);
}

static void show_referrers(struct report *report, const struct memory_answers *answers)
{
    static const char *const holder_names[N_HOLDER_KINDS] = { "register", "stack", "memory",
                                                              "block" };
    guint n_shown = report_limit(report, answers->referrers->len, DEFAULT_REFERRERS);
    report_paragraph(report, "\n%s pointer%s into it", text_count(answers->n_referrers).text,
                     text_plural(answers->n_referrers));
    struct table *table =
        REPORT_TABLE(report, "pointers", pointer_columns,
                     .n_omitted = answers->referrers->len - n_shown, "pointer", .is_main = true);
    for (guint i = 0; i < n_shown; i++) {
        const struct referrer *referrer = &g_array_index(answers->referrers, struct referrer, i);
        struct stack_view *stacks = report->selection.stacks;
        g_autofree char *holder = describe_holder(stacks, referrer);
        const char *site =
            referrer->holder == HOLDER_BLOCK ? stack_site_id(stacks, referrer->number) : NULL;
        TABLE_ROW(table, i, cell_text(holder_names[referrer->holder]), { referrer->address },
                  { referrer->value - answers->block_address }, cell_if(site, cell_text(site)),
                  cell_text(holder));
    }
    if (answers->n_referrers > answers->referrers->len)
        report_note(report, "Only the first %s of %s pointers were kept.",
                    text_count(answers->referrers->len).text,
                    text_count(answers->n_referrers).text);
}

static bool report_who(struct report *report, GError **error)
{
    const struct memory_answers *answers = &report->profile->answers;
    const char *word = report->request->arguments[0];
    guint64 address = 0;
    if (g_ascii_strncasecmp(word, "0x", 2) != 0 ||
        !g_ascii_string_to_unsigned(word + 2, 16, 0, G_MAXUINT64, &address, NULL))
        return fail(error, "who takes an address such as 0x4a3f040, not '%s'", word);
    if (!answers->referrers || answers->asked_address != address || report->profile->end)
        return fail(error, "who needs a running program");
    if (!answers->block_address)
        return fail(error, "%s is in no live heap block", word);
    TABLE_ROW(
        REPORT_TABLE(
            report, "", block_columns, SHAPE_RECORD,
            .sentence =
                "{asked} is at offset {offset} of the block of {bytes} B at "
                "{address}, allocated {age} instructions ago at site {site_id}[, as {type}]:"),
        0, cell_text(word), { answers->block_address }, { address - answers->block_address },
        { answers->block_bytes }, { answers->block_age }, SITE_CELLS(report, answers->block_node));
    sites_add_types(report, report->tables->pdata[report->tables->len - 1]);
    show_referrers(report, answers);
    return true;
}

const struct command who_command = { "who",
                                     COMMAND_REPORT,
                                     "ADDRESS",
                                     "the block at an address, and what points at it",
                                     .examples = "who 0x4a3f040",
                                     .syntax = { TAKES_FORMAT | TAKES_LIMIT | TAKES_DEPTH |
                                                     TAKES_VIEW | OPTION_BIT(OPTION_PROCESS),
                                                 1, 1 },
                                     .report = report_who,
                                     .reads_memory = true };
