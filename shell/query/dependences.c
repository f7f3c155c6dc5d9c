#include "shell/query/dependences.h"

#include "shell/base/pair_map.h"
#include "shell/profile/demangle.h"
#include "shell/profile/locals.h"
#include "shell/profile/names.h"
#include "shell/profile/shown_names.h"
#include "shell/query/stacks.h"

const char *const dep_kind_names[N_DEP_KINDS] = { "RAW", "WAR", "WAW" };

static bool has_thread(const struct selection *selection, uint32_t thread)
{
    return selection->thread == ALL_THREADS || selection->thread == thread;
}

static void add_figures(struct dep_survey *survey, const struct selection *selection)
{
    const struct profile *profile = survey->profile;
    g_autoptr(GHashTable) threads = pair_map_new();
    for (enum dep_subject subject = 0; subject < N_DEP_SUBJECTS; subject++)
        survey->figures[subject] =
            g_new0(struct dep_figures, dep_records_count_subjects(profile, subject) + 1);
    FOR_EACH_ROW (i, selection, ROWS_DEP_FIGURES) {
        const struct dep_figure_row *row = profile_dep_figure_row(profile, i);
        pair_map_number(threads, row->thread, 0);
        for (int figure = 0; has_thread(selection, row->thread) && figure < N_DEP_FIGURES; figure++)
            survey->figures[row->subject][row->number].values[figure] += row->values[figure];
    }
    survey->n_threads = g_hash_table_size(threads);
}

void dep_survey_init(struct dep_survey *survey, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    *survey = (struct dep_survey){
        .profile = profile,
        .stacks = selection->stacks,
        .own = frame_patterns_own(selection->patterns),
        .rows = g_new0(GPtrArray *, profile->functions->len + 1),
        .event_rows = g_ptr_array_new(),
        .verdict_rows = g_ptr_array_new(),
        .has_lines = g_new0(bool, profile->functions->len + 1),
    };
    FOR_EACH_ITEM (const struct dep_statement, statement, profile->dep_statements)
        survey->has_lines[statement->start.function] |= statement->has_line;
    FOR_EACH_ROW (i, selection, ROWS_FLOWS) {
        const struct flow_row *row = profile_flow_row(profile, i);
        if (!has_thread(selection, row->thread))
            continue;
        GPtrArray **rows = &survey->event_rows;
        if (!(row->flags & FLOW_OF_EVENTS)) {
            uint32_t function = profile_dep_statement(profile, row->to)->start.function;
            if (function != profile_dep_statement(profile, row->from)->start.function)
                continue;
            rows = &survey->rows[function];
        }
        if (!*rows)
            *rows = g_ptr_array_new();
        g_ptr_array_add(*rows, (void *)row);
    }
    FOR_EACH_ROW (i, selection, ROWS_DEP_VERDICTS)
        g_ptr_array_add(survey->verdict_rows, (void *)profile_verdict_row(profile, i));
    FOR_EACH_ITEM (const struct flow_row, row, profile->rows[ROWS_FLOWS])
        survey->has_order |= (row->flags & FLOW_OF_ORDER) != 0;
    add_figures(survey, selection);
}

void dep_survey_clear(struct dep_survey *survey)
{
    for (guint i = 0; i < survey->profile->functions->len; i++)
        g_clear_pointer(&survey->rows[i], g_ptr_array_unref);
    g_free(survey->rows);
    g_ptr_array_unref(survey->event_rows);
    g_ptr_array_unref(survey->verdict_rows);
    for (int subject = 0; subject < N_DEP_SUBJECTS; subject++)
        g_free(survey->figures[subject]);
    g_free(survey->has_lines);
}

int dep_statement_line(const struct profile *profile, uint32_t statement)
{
    return source_own_line(profile, &profile_dep_statement(profile, statement)->start).line;
}

int dep_loop_line(const struct profile *profile, uint32_t loop)
{
    int head = dep_statement_line(profile, profile_dep_loop(profile, loop)->head);
    int closing = dep_statement_line(profile, profile_dep_loop(profile, loop)->closing);
    return MIN(head, closing);
}

const char *dep_event_node_name(const struct profile *profile, int node)
{
    if (!node)
        return g_intern_string("[before any event]");
    guint event = (guint)(node - 1) / 2;
    const char *name =
        event < DEP_MAX_EVENTS ? profile->event_names->pdata[event] : "[later events]";
    g_autofree char *after = g_strdup_printf("[code after %s]", name);
    return g_intern_string(node % 2 ? name : after);
}

/* The innermost frame of the program's own, since a container's blocks all come from one header. */
char *dep_block_name(struct stack_view *stacks, uint32_t node)
{
    const struct stack *stack = stack_of(stacks, node);
    const struct stack *own = stack_own_part(stacks, stack);
    if (!stack)
        return g_strdup("block from an unknown place");
    const struct source_frame *frame = &(own ?: stack)->place->source;
    if (!own || !frame->file || !g_path_is_absolute(frame->file))
        return g_strdup_printf("block from %s", shown_name(frame->function));
    return g_strdup_printf("block from %s (%s:%d)", shown_name(frame->function),
                           names_file_part(frame->file), frame->line);
}

/* For the caller to free. */
static char *name_channel(const struct dep_survey *survey, const struct flow_row *row)
{
    const struct profile *profile = survey->profile;
    if (row->through == THROUGH_GLOBAL)
        return demangle(profile->dep_globals->pdata[row->through_number], false);
    if (row->through == THROUGH_HEAP)
        return dep_block_name(survey->stacks, row->through_number);
    if (row->through == THROUGH_OTHER)
        return g_strdup("other memory");
    const char *variable = locals_name(profile, row->owner, row->depth_bytes);
    const char *owner = shown_name(names_function(profile, row->owner));
    if (row->through != THROUGH_STACK && !(row->flags & FLOW_OF_EVENTS))
        return variable ? g_strdup_printf("local %s", variable) : g_strdup("a temporary");
    return variable ? g_strdup_printf("local %s of %s", variable, owner)
                    : g_strdup_printf("the stack of %s", owner);
}

/* What tells two variables of one name apart. */
static uint32_t identify(const struct profile *profile, const struct flow_row *row)
{
    if (row->through >= THROUGH_LOCAL)
        return (uint32_t)locals_line(profile, row->owner, row->depth_bytes);
    return row->through == THROUGH_GLOBAL ? row->through_number : 0;
}

static void add_channel(struct dependence *dependence, const char *name, uint32_t identity,
                        struct stack_view *stacks, const struct flow_row *row)
{
    struct channel *channel = (struct channel *)dependence->channels->data;
    guint at = 0;
    while (at < dependence->channels->len &&
           (channel[at].name != name || channel[at].identity != identity ||
            channel[at].example->loop != row->loop))
        at++;
    channel = ARRAY_ITEM(dependence->channels, struct channel, at, name, identity, stacks, row,
                         row->flags);
    channel->flags =
        ((channel->flags | row->flags) & ~(unsigned)FLOW_REMOVABLE) | (channel->flags & row->flags);
    channel->count += row->count;
    dependence->count += row->count - row->n_repeats;
    dependence->is_carried |= row->loop != 0;
    dependence->is_removable &= (row->flags & FLOW_REMOVABLE) != 0;
}

static bool is_minor(const struct profile *profile, const struct dependence *dependence,
                     const struct channel *channel)
{
    const struct flow_row *row = channel->example;
    if (channel->flags & FLOW_REMOVABLE || row->flags & FLOW_OF_EVENTS || row->loop)
        return channel->flags & FLOW_REMOVABLE;
    bool is_counter = false;
    FOR_EACH_ITEM (const struct channel, other, dependence->channels)
        is_counter |= other->name == channel->name && other->identity == channel->identity &&
                      other->flags & FLOW_REMOVABLE;
    const struct code *from = &profile_dep_statement(profile, row->from)->start;
    bool is_from_prologue = from->offset == profile_function(profile, from->function)->entry.offset;
    return dependence->from == dependence->to ||
           (row->through == THROUGH_LOCAL && (is_from_prologue || is_counter));
}

static int compare_channels(const void *first, const void *second)
{
    const struct channel *a = first;
    const struct channel *b = second;
    int by_loop = COMPARE(a->example->loop, b->example->loop);
    return COMPARE(b->count, a->count) ?: g_strcmp0(a->name, b->name) ?: by_loop ?: COMPARE(a->identity, b->identity);
}

static int compare_dependences(const void *first, const void *second)
{
    const struct dependence *a = first;
    const struct dependence *b = second;
    return COMPARE(a->from, b->from) ?: COMPARE(a->to, b->to) ?: COMPARE(a->kind, b->kind);
}

static void clear_dependence(void *dependence)
{
    g_array_unref(((struct dependence *)dependence)->channels);
}

static GArray *gather(const struct dep_survey *survey, const GPtrArray *rows,
                      unsigned unwanted_flags)
{
    const struct profile *profile = survey->profile;
    GArray *dependences = g_array_new(FALSE, FALSE, sizeof(struct dependence));
    g_array_set_clear_func(dependences, clear_dependence);
    g_autoptr(GHashTable) numbers = pair_map_new();
    for (guint i = 0; rows && i < rows->len; i++) {
        const struct flow_row *row = rows->pdata[i];
        bool is_of_events = row->flags & FLOW_OF_EVENTS;
        struct dependence new = {
            row->kind,
            is_of_events ? (int)row->from : dep_statement_line(profile, row->from),
            is_of_events ? (int)row->to : dep_statement_line(profile, row->to),
            .is_removable = true,
            .is_minor = true,
        };
        if (row->flags & (unwanted_flags | FLOW_OF_ORDER) ||
            (!is_of_events && (new.from <= 0 || new.to <= 0)))
            continue;
        uint32_t number = pair_map_number(numbers, (uint32_t) new.from,
                                          (uint32_t) new.to *N_DEP_KINDS + new.kind);
        if (number == dependences->len) {
            new.channels = g_array_new(FALSE, FALSE, sizeof(struct channel));
            g_array_append_val(dependences, new);
        }
        g_autofree char *name = name_channel(survey, row);
        add_channel(&g_array_index(dependences, struct dependence, number), g_intern_string(name),
                    identify(profile, row), survey->stacks, row);
    }
    FOR_EACH_ITEM (struct dependence, dependence, dependences) {
        g_array_sort(dependence->channels, compare_channels);
        FOR_EACH_ITEM (const struct channel, channel, dependence->channels)
            dependence->is_minor &= is_minor(profile, dependence, channel);
    }
    g_array_sort(dependences, compare_dependences);
    return dependences;
}

GArray *dependences_of_function(const struct dep_survey *survey, uint32_t function,
                                bool with_releases)
{
    return gather(survey, survey->rows[function], with_releases ? 0 : FLOW_OF_RELEASE);
}

GArray *dependences_of_events(const struct dep_survey *survey)
{
    return gather(survey, survey->event_rows, 0);
}
