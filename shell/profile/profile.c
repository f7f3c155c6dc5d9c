#include "shell/profile/profile.h"

#include "shell/base/arrays.h"

#include <string.h>

const char *const cache_level_names[N_CACHE_LEVELS] = { "I1", "D1", "LL" };

static void clear_function(void *item)
{
    struct function *function = item;
    g_free(function->symbol);
    g_strfreev(function->other_symbols);
    g_free(function->name);
}

static GArray *table_of(GPtrArray *tables, guint row_bytes)
{
    g_ptr_array_add(tables, g_array_new(FALSE, TRUE, row_bytes));
    return tables->pdata[tables->len - 1];
}

static GPtrArray *list_of_texts(GPtrArray *lists)
{
    g_ptr_array_add(lists, g_ptr_array_new_with_free_func(g_free));
    return lists->pdata[lists->len - 1];
}

void profile_new_rows(GArray *rows[N_ROW_TABLES])
{
#define NEW_ROWS(table, getter, type) rows[table] = g_array_new(FALSE, TRUE, sizeof(struct type));
    ROW_TABLES(NEW_ROWS)
}

struct time_tables time_tables_new(void)
{
    struct time_tables tables = { g_array_new(FALSE, TRUE, sizeof(struct moment)) };
    g_array_set_size(tables.moments, 1);
    profile_new_rows(tables.rows);
    return tables;
}

static struct time_tables tables_in_use(const struct profile *profile)
{
    struct time_tables tables = { profile->moments, .leaks = profile->answers.leaks };
    memcpy(tables.rows, profile->rows, sizeof tables.rows);
    return tables;
}

struct time_tables time_tables_copy(const struct profile *profile)
{
    struct time_tables tables = { g_array_copy(profile->moments) };
    for (size_t table = 0; table < N_ROW_TABLES; table++)
        tables.rows[table] = g_array_copy(profile->rows[table]);
    tables.leaks = profile->answers.leaks ? g_array_copy(profile->answers.leaks) : NULL;
    return tables;
}

void time_tables_clear(struct time_tables *tables)
{
    g_array_unref(tables->moments);
    for (size_t table = 0; table < N_ROW_TABLES; table++)
        g_array_unref(tables->rows[table]);
    g_clear_pointer(&tables->leaks, g_array_unref);
}

static void use_tables(struct profile *profile, const struct time_tables *tables)
{
    profile->moments = tables->moments;
    memcpy(profile->rows, tables->rows, sizeof profile->rows);
    profile->answers.leaks = tables->leaks;
    profile->is_only_cut = tables->is_only_cut;
    profile->n_updates++;
}

void profile_rearrange(const struct profile *profile, struct time_tables *tables)
{
    struct profile *own = (struct profile *)profile;
    if (profile_is_rearranged(profile)) {
        struct time_tables old = tables_in_use(profile);
        time_tables_clear(&old);
        use_tables(own, &own->set_aside);
        own->set_aside = (struct time_tables){ 0 };
    }
    if (tables) {
        own->set_aside = tables_in_use(profile);
        use_tables(own, tables);
    }
}

struct time_tables profile_recorded_time(const struct profile *profile)
{
    profile = profile->recorded ? profile->recorded : profile;
    return profile_is_rearranged(profile) ? profile->set_aside : tables_in_use(profile);
}

struct profile *profile_new(const char *path, struct binaries *binaries)
{
    struct profile *profile = g_new(struct profile, 1);
    GPtrArray *tables = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    *profile = (struct profile){
        .path = g_strdup(path),
        .command = g_new0(char *, 1),
        .objects = table_of(tables, sizeof(struct object)),
        .functions = table_of(tables, sizeof(struct function)),
        .call_sites = table_of(tables, sizeof(struct code)),
        .nodes = table_of(tables, sizeof(struct node)),
        .basic_blocks = table_of(tables, sizeof(struct basic_block)),
        .lanes = table_of(tables, sizeof(struct lane)),
        .labels = table_of(tables, sizeof(uint32_t)),
        .heap_sites = table_of(tables, sizeof(struct heap_site)),
        .event_names = list_of_texts(lists),
        .dep_statements = table_of(tables, sizeof(struct dep_statement)),
        .dep_loops = table_of(tables, sizeof(struct dep_loop)),
        .dep_graphs = table_of(tables, sizeof(struct dep_graph)),
        .dep_sightings = table_of(tables, sizeof(struct dep_sighting)),
        .dep_globals = list_of_texts(lists),
        .meters = table_of(tables, sizeof(uint32_t)),
        .wrappers = list_of_texts(lists),
        .wanted_names = table_of(tables, sizeof(struct wanted_name)),
        .name_notes = list_of_texts(lists),
        .processes = table_of(tables, sizeof(struct process_row)),
        .spreads = table_of(tables, sizeof(struct spread_row)),
        .remarks = list_of_texts(lists),
        .site_frames = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .moments = g_array_set_size(table_of(tables, sizeof(struct moment)), 1),
        .thread_names = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .answers.scans = scans_new(),
        .tables = tables,
        .lists = lists,
        .binaries = binaries,
    };
    profile_new_rows(profile->rows);
    for (size_t table = 0; table < N_ROW_TABLES; table++)
        g_ptr_array_add(tables, profile->rows[table]);
    g_array_set_clear_func(profile->functions, clear_function);
    g_array_set_clear_func(profile->processes, process_row_clear);
    for (uint32_t meter = 0; meter < N_IMPLIED_METERS; meter++)
        g_array_append_val(profile->meters, meter);
    return profile;
}

void profile_forget_names(struct profile *profile)
{
    g_datalist_clear(&profile->derived);
    g_hash_table_remove_all(profile->site_frames);
    g_ptr_array_set_size(profile->name_notes, 0);
    FOR_EACH_ITEM (struct function, function, profile->functions)
        g_clear_pointer(&function->name, g_free);
}

void profile_free_tables(struct profile *profile)
{
    g_datalist_clear(&profile->derived);
    profile_rearrange(profile, NULL);
    g_ptr_array_unref(profile->tables);
    g_ptr_array_unref(profile->lists);
    g_hash_table_unref(profile->site_frames);
    g_clear_pointer(&profile->answers.leaks, g_array_unref);
    g_clear_pointer(&profile->answers.referrers, g_array_unref);
    scans_clear(&profile->answers.scans);
    g_hash_table_unref(profile->thread_names);
    g_strfreev(profile->command);
    g_free(profile->path);
    g_free(profile->damage);
    g_free(profile);
}

bool profile_has_meter(const struct profile *profile, uint32_t meter)
{
    const char *analysis = known_meter(meter)->analysis;
    FOR_EACH_ITEM (const uint32_t, described, profile->meters)
        if (*described == meter)
            return !*analysis || profile_has_analysis(profile, analysis);
    return false;
}

uint64_t profile_coverage(const struct profile *profile, const char *analysis, guint from, guint to)
{
    uint64_t n_instructions = 0;
    for (guint i = profile_moment(profile, from)->n_rows[ROWS_COVERAGE];
         i < profile_moment(profile, to)->n_rows[ROWS_COVERAGE]; i++)
        if (strcmp(profile_coverage_row(profile, i)->analysis, analysis) == 0)
            n_instructions += profile_coverage_row(profile, i)->n_instructions;
    return n_instructions;
}

bool profile_has_analysis(const struct profile *profile, const char *analysis)
{
    return profile_coverage(profile, analysis, 0, profile_now(profile)) != 0;
}

guint dep_records_count_subjects(const struct profile *profile, enum dep_subject subject)
{
    return subject == SUBJECT_FUNCTION    ? profile->functions->len
           : subject == SUBJECT_RECURSION ? profile->dep_statements->len
                                          : profile->dep_loops->len;
}

void process_row_clear(void *row)
{
    g_array_unref(((struct process_row *)row)->meters);
}
