#include "shell/screen/page.h"

#include "shell/command/commands.h"
#include "shell/command/settings.h"

enum {
    FIRST_ROWS = 200,
    FIRST_CONTEXTS = 1000,
    GROWTH = 8,
};

static const struct tab {
    const char *name;
    const char *command;
    /* What stands before its function; NULL if it needs none. */
    const char *before_subject;
    /* A filter that would take its point away. */
    const char *ignored;
} tabs[N_TABS] = {
    [PAGE_TOP] = { "Top", "top" },
    [PAGE_TREE] = { "Tree", "tree" },
    [PAGE_CALLERS] = { "Callers", "tree", "up=" },
    [PAGE_FLAME] = { "Flame", "tree" },
    [PAGE_SOURCE] = { "Source", "annotate", "", "under" },
    [PAGE_HEAP] = { "Heap", "heap" },
    [PAGE_EVENTS] = { "Events", "events" },
    [PAGE_THREADS] = { "Threads", "threads", .ignored = "thread" },
    [PAGE_OUTPUT] = { "Output" },
};

const char *page_tab_name(enum page_kind kind)
{
    return tabs[kind].name;
}

bool page_needs_subject(enum page_kind kind)
{
    return kind < N_TABS && tabs[kind].before_subject;
}

static bool has_key(const char *word, const char *key)
{
    return g_str_has_prefix(word, key) && word[strlen(key)] == '=';
}

const char *page_find_option(const GPtrArray *words, const char *key)
{
    for (guint i = 0; i < words->len; i++)
        if (has_key(words->pdata[i], key))
            return words->pdata[i];
    return NULL;
}

void page_set_option(GPtrArray *words, const char *key, const char *word)
{
    char *copy = g_strdup(word);
    for (guint i = words->len; i-- > 0;)
        if (has_key(words->pdata[i], key))
            g_ptr_array_remove_index(words, i);
    if (copy)
        g_ptr_array_add(words, copy);
}

static GPtrArray *copy_of(const GPtrArray *words)
{
    GPtrArray *copy = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; words && i < words->len; i++)
        g_ptr_array_add(copy, g_strdup(words->pdata[i]));
    return copy;
}

/* Other reports have several tables, and limits that suit those. */
static void choose_limit(struct page *page)
{
    const struct command *command =
        page->words->len ? commands_find(page->words->pdata[0], NULL) : NULL;
    bool takes_limit = command && page->kind < N_TABS && command->syntax.options & TAKES_LIMIT &&
                       !page_find_option(page->words, "limit");
    page->limit = !takes_limit ? 0 : command == &tree_command ? FIRST_CONTEXTS : FIRST_ROWS;
    page->viewport.is_bottom_up = page->kind == PAGE_CALLERS;
}

struct page *page_new(enum page_kind kind, const struct page *from, const char *subject)
{
    struct page *page = g_new(struct page, 1);
    *page = (struct page){ kind, copy_of(NULL), copy_of(from ? from->settings : NULL),
                           g_strdup(from ? from->range : NULL),
                           g_strdup(subject || !from ? subject : from->subject) };
    viewport_init(&page->viewport);
    if (kind < N_TABS && tabs[kind].command)
        g_ptr_array_add(page->words, g_strdup(tabs[kind].command));
    if (page_needs_subject(kind))
        g_ptr_array_add(page->words, g_strconcat(tabs[kind].before_subject, page->subject, NULL));
    choose_limit(page);
    return page;
}

struct page *page_copy(const struct page *page)
{
    struct page *copy = page_new(page->kind, page, NULL);
    g_ptr_array_unref(copy->words);
    copy->words = copy_of(page->words);
    copy->limit = page->limit;
    viewport_set_sheet(&copy->viewport, page->viewport.sheet);
    copy->viewport.at = page->viewport.at;
    return copy;
}

void page_free(struct page *page)
{
    g_ptr_array_unref(page->words);
    g_ptr_array_unref(page->settings);
    g_free(page->range);
    g_free(page->subject);
    g_free(page->title);
    viewport_clear(&page->viewport);
    g_free(page);
}

static bool is_range(const char *word)
{
    return request_is_range(word) || has_key(word, "last");
}

const char *page_range(const struct page *page)
{
    const char *last = page_find_option(page->settings, "last");
    return last ? last : page->range;
}

void page_set_range(struct page *page, const char *word)
{
    bool is_last = word && has_key(word, "last");
    g_free(page->range);
    page->range = g_strdup(is_last ? NULL : word);
    page_set_option(page->settings, "last", is_last ? word : NULL);
}

/* False for a word that stays the command's own. */
static bool adopt(struct page *page, const struct command *command, const char *word)
{
    g_autofree char *key = g_strndup(word, strcspn(word, "="));
    unsigned bit = strchr(word, '=') ? commands_option_bit(word) : 0;
    if (command->syntax.max_ranges == 1 && is_range(word)) {
        page_set_range(page, word);
        return true;
    }
    bool is_ignored = page->kind < N_TABS && g_strcmp0(tabs[page->kind].ignored, key) == 0;
    return bit & command->syntax.options & (TAKES_FILTERS | TAKES_METRICS) && !is_ignored &&
           settings_set(page->settings, (char *[]){ (char *)word, NULL }, NULL, NULL, NULL);
}

struct page *page_of_command(char *const *words, const struct page *from)
{
    const struct command *command = commands_find(*words, NULL);
    struct page *page = page_new(PAGE_REPORT, from, NULL);
    g_auto(GStrv) spelt = g_strdupv((char **)words);
    commands_respell(command, spelt);
    for (int kind = N_TABS - 1; kind >= 0; kind--)
        if (g_strcmp0(tabs[kind].command, command->name) == 0)
            page->kind = (enum page_kind)kind;
    g_ptr_array_add(page->words, g_strdup(command->name));
    for (char **each = spelt + 1; *each; each++) {
        const char *word =
            *each + (g_str_has_prefix(*each, "--") && commands_option_bit(*each) ? 2 : 0);
        if (adopt(page, command, word))
            continue;
        g_ptr_array_add(page->words, g_strdup(word));
        bool is_up = page->kind == PAGE_TREE && has_key(word, "up");
        if (is_up || (page->kind == PAGE_SOURCE && !commands_option_bit(word))) {
            page->kind = is_up ? PAGE_CALLERS : page->kind;
            g_free(page->subject);
            page->subject = g_strdup(word + strlen(tabs[page->kind].before_subject));
        }
    }
    choose_limit(page);
    return page;
}

static char **apply(const struct page *page, GPtrArray *settings, char *const *words)
{
    const struct command *command = commands_find(*words, NULL);
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    bool takes_range = command->syntax.max_ranges == 1;
    for (; *words; words++) {
        g_ptr_array_add(own, *words);
        takes_range &= !is_range(*words);
    }
    page_set_option(settings, "last", NULL);
    if (!page_find_option(settings, "event") && !page_find_option(own, "event"))
        page_set_option(settings, "occurrence", NULL);
    if (takes_range && page_range(page))
        g_ptr_array_add(own, (void *)page_range(page));
    g_ptr_array_add(own, NULL);
    return settings_apply(settings, command, (char **)own->pdata);
}

char **page_apply(const struct page *page, char *const *words)
{
    g_autoptr(GPtrArray) settings = copy_of(page->settings);
    return apply(page, settings, words);
}

char **page_command(const struct page *page)
{
    if (!page->words->len)
        return NULL;
    g_autoptr(GPtrArray) settings = copy_of(page->settings);
    g_autoptr(GPtrArray) words = copy_of(page->words);
    g_ptr_array_add(words, NULL);
    /* A screen has its own form and length. */
    page_set_option(settings, "format", NULL);
    page_set_option(settings, "limit", NULL);
    if (page->kind < N_TABS && tabs[page->kind].ignored)
        page_set_option(settings, tabs[page->kind].ignored, NULL);
    return apply(page, settings, (char **)words->pdata);
}

bool page_grow(struct page *page, bool wants_all)
{
    const struct sheet *sheet = page->viewport.sheet;
    if (!page->limit || !sheet || !sheet->n_omitted)
        return false;
    /* It may have grown since that sheet was asked for. */
    if (wants_all || page->limit == sheet->limit)
        page->limit =
            wants_all || page->limit > G_MAXUINT / GROWTH ? G_MAXUINT : page->limit * GROWTH;
    return true;
}
