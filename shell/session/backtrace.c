/* `backtrace`: the tool's own stack of calls, with names and lines from the profile. */
#include "shell/command/commands.h"
#include "shell/command/settings.h"
#include "shell/profile/shown_names.h"
#include "shell/session/actions.h"

#include <string.h>
#include <unistd.h>

enum {
    DEFAULT_CALLS = 20
};

/* A line of the tool's `_stack`. */
enum field {
    FIELD_FUNCTION,
    FIELD_OBJECT,
    FIELD_OFFSET,
    FIELD_INSTRUCTIONS,
    N_FIELDS
};

static const struct column columns[] = {
    { "depth", "#", COLUMN_NUMBER },
    { "instructions", "cost so far", COLUMN_COUNT },
    { "function", "function", COLUMN_TEXT },
    { "at", "at", COLUMN_TEXT },
    { 0 },
};

static bool read_fields(const char *line, const struct profile *profile, guint64 *fields)
{
    char *rest = (char *)line;
    for (size_t i = 0; i < N_FIELDS; i++)
        fields[i] = g_ascii_strtoull(rest, &rest, 10);
    return g_ascii_isdigit(*line) && fields[FIELD_FUNCTION] < profile->functions->len &&
           fields[FIELD_OBJECT] < profile->objects->len;
}

/* An inlined frame has the number of its call, and no cost of its own. */
static void add_call(struct table *table, const struct profile *profile, const guint64 *fields,
                     guint depth, bool expands_inlined)
{
    struct code code = { .function = (uint32_t)fields[FIELD_FUNCTION],
                         .object = (uint32_t)fields[FIELD_OBJECT],
                         .offset = fields[FIELD_OFFSET] };
    g_autoptr(GArray) frames = source_frames_new();
    source_frames(profile, &code, frames);
    FOR_EACH_ITEM (const struct source_frame, frame, frames) {
        if (frame->is_inlined && !expands_inlined)
            continue;
        g_autofree char *position = source_position(frame->file, frame->line);
        struct cell cost = { fields[FIELD_INSTRUCTIONS] };
        if (frame->is_inlined)
            cost = (struct cell){ .shown = "inlined", .state = CELL_NULL };
        TABLE_ROW(table, table->rows->len, { depth }, cost, cell_text(shown_frame(frame)),
                  cell_text(*position ? position : names_object(profile, code.function)));
    }
}

static void add_calls(struct report *report, const char *reply)
{
    g_auto(GStrv) lines = g_strsplit(reply, "\n", -1);
    guint limit = request_count(report->request, OPTION_LIMIT, DEFAULT_CALLS);
    struct table *table = REPORT_TABLE(report, "calls", columns);
    guint64 fields[N_FIELDS];
    guint depth = 0;
    for (; lines[depth] && depth < limit && read_fields(lines[depth], report->profile, fields);
         depth++)
        add_call(table, report->profile, fields, depth, report->request->view.expands_inlined);
    if (!*reply)
        report_paragraph(report, "The program is in no call yet.");
    else if (lines[depth] && *lines[depth])
        report_paragraph(report, "(more calls; %s)",
                         depth == limit ? "limit=all shows them" : "'gdb' shows them all");
}

bool action_backtrace(struct session *session, char **arguments, GError **error)
{
    const struct command *command = commands_find("backtrace", NULL);
    g_autofree char **line = g_new0(char *, g_strv_length(arguments) + 2);
    line[0] = "backtrace";
    memcpy(line + 1, arguments, g_strv_length(arguments) * sizeof *line);
    g_auto(GStrv) words = settings_apply(session->settings, command, line);
    struct request request;
    g_autoptr(GString) reply = g_string_new("");
    if (!request_parse(&request, words, &(struct syntax){ command->syntax.options }, command->usage,
                       error) ||
        !session_command(session, "_stack", reply, error))
        return false;
    const struct profile *profile = session_profile(session, error);
    if (!profile)
        return false;
    struct report report;
    report_init(&report, profile, &request);
    add_calls(&report, reply->str);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new();
    report_render(&report, warnings, session->out, text_wants_colour(fileno(session->out)));
    report_clear(&report);
    return true;
}
