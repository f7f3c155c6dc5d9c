#include "shell/screen/transcript.h"

#include "shell/base/text.h"
#include "shell/request/source_text.h"

enum {
    MAX_LINES = 5000,
    /* A longer line goes on in the next. */
    MAX_LINE_LENGTH = 2048,
};

void transcript_init(struct transcript *transcript)
{
    *transcript = (struct transcript){ G_QUEUE_INIT, g_string_new("") };
}

void transcript_clear(struct transcript *transcript)
{
    g_queue_clear_full(&transcript->lines, g_free);
    g_string_free(transcript->partial, TRUE);
}

/* Lines are made printable only when they are shown, since most of a flood never is. */
static void add_line(struct transcript *transcript, const char *text, bool is_notice)
{
    struct transcript_line *line = g_malloc(sizeof *line + strlen(text) + 1);
    line->is_notice = is_notice;
    memcpy(line->text, text, strlen(text) + 1);
    g_queue_push_tail(&transcript->lines, line);
    if (transcript->lines.length > MAX_LINES) {
        g_free(g_queue_pop_head(&transcript->lines));
        transcript->n_dropped_lines++;
    }
}

static void add_notice(struct transcript *transcript, const char *text)
{
    g_string_truncate(transcript->partial, 0);
    add_line(transcript, text, true);
}

static void add_output(struct transcript *transcript, const GString *output)
{
    GString *partial = transcript->partial;
    if (partial->len)
        g_free(g_queue_pop_tail(&transcript->lines));
    for (const char *next = output->str; next < output->str + output->len; next++) {
        if (!*next)
            g_string_append(partial, "\\x00");
        else if (*next != '\n')
            g_string_append_c(partial, *next);
        else if (g_str_has_suffix(partial->str, "\r"))
            g_string_truncate(partial, partial->len - 1);
        if (*next == '\n' || partial->len >= MAX_LINE_LENGTH) {
            add_line(transcript, partial->str, false);
            g_string_truncate(partial, 0);
        }
    }
    if (partial->len)
        add_line(transcript, partial->str, false);
    transcript->has_output = true;
}

void transcript_add(struct transcript *transcript, const struct news *news)
{
    transcript->n_changes++;
    if (news->n_dropped_bytes) {
        g_autofree char *text = g_strdup_printf("(%s bytes of output came too fast to show)",
                                                text_count(news->n_dropped_bytes).text);
        add_notice(transcript, text);
    }
    if (news->output->len)
        add_output(transcript, news->output);
    for (guint i = 0; i < news->notices->len; i++)
        add_notice(transcript, news->notices->pdata[i]);
}

char *transcript_printable(const struct transcript_line *line)
{
    g_autofree char *expanded = source_text_expand_tabs(line->text);
    return text_printable(expanded);
}

static char *tell_omitted(uint64_t n_lines)
{
    return g_strdup_printf("(%s earlier line%s of output not shown)", text_count(n_lines).text,
                           text_plural(n_lines));
}

struct sheet *transcript_sheet(const struct transcript *transcript)
{
    struct sheet *sheet = sheet_new();
    uint64_t key = transcript->n_dropped_lines + 1;
    g_autofree char *omitted = tell_omitted(transcript->n_dropped_lines);
    if (transcript->n_dropped_lines)
        sheet_add(sheet, LINE_FAINT, omitted);
    for (const GList *each = transcript->lines.head; each; each = each->next) {
        const struct transcript_line *kept = each->data;
        g_autofree char *text = transcript_printable(kept);
        struct line *line = sheet_add(sheet, kept->is_notice ? LINE_BOLD : LINE_TEXT, text);
        line->key = ++key;
        line->is_selectable = true;
        sheet->first = sheet->lines->len - 1;
    }
    if (!transcript->has_output)
        sheet_add(
            sheet, LINE_FAINT,
            "No output so far. Only a program that the view or the shell started sends it here.")
            ->key = ++key;
    return sheet;
}

void transcript_print(const struct transcript *transcript, guint max_lines, FILE *out)
{
    guint n_skipped = transcript->lines.length - MIN(max_lines, transcript->lines.length);
    g_autofree char *omitted = tell_omitted(transcript->n_dropped_lines + n_skipped);
    if (n_skipped)
        fprintf(out, "%s\n", omitted);
    for (const GList *each = g_list_nth(transcript->lines.head, n_skipped); each;
         each = each->next) {
        g_autofree char *text = transcript_printable(each->data);
        fprintf(out, "%s\n", text);
    }
}
