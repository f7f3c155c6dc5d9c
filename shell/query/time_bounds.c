#include "shell/query/time_bounds.h"

#include "core/base/quantity.h"
#include "shell/base/arrays.h"
#include "shell/base/text.h"
#include "shell/profile/slices.h"

#include <string.h>

const char *time_moment_name(const struct profile *profile, guint moment)
{
    const struct moment *known = profile_moment(profile, moment);
    if (known->mark || known->label)
        return known->mark ? known->mark : known->label;
    if (moment == 0)
        return "start";
    return moment == profile_now(profile) ? "now" : NULL;
}

static bool has_mark(const struct profile *profile, const char *name)
{
    FOR_EACH_ITEM (const struct moment, moment, profile_recorded_time(profile).moments)
        if (g_strcmp0(moment->mark, name) == 0)
            return true;
    return false;
}

static bool looks_like_share(const char *word, double *share)
{
    char *end = NULL;
    *share = g_ascii_strtod(word, &end) / 100;
    return g_ascii_isdigit(*word) && end == word + strspn(word, "0123456789.") &&
           g_str_equal(end, "%");
}

bool time_is_share(const struct profile *profile, const char *word, double *share)
{
    return looks_like_share(word, share) && *share <= 1 && !has_mark(profile, word);
}

void time_add_cuts(const struct profile *profile, const char *range, GArray *clocks)
{
    g_auto(GStrv) ends = g_strsplit(range ? range : "", "..", 2);
    double share = 0;
    for (char **word = ends; *word; word++)
        if (time_is_share(profile, *word, &share))
            g_array_append_vals(clocks, &(uint64_t){ slices_nearest_bound(profile, share) }, 1);
}

static bool parse_duration(const char *text, uint64_t *duration_us)
{
    return quantity_parse(text, QUANTITY_MICROSECONDS, duration_us) && *duration_us;
}

void time_add_last_cut(const struct profile *profile, const char *duration, GArray *clocks)
{
    uint64_t duration_us = 0;
    if (duration && parse_duration(duration, &duration_us))
        g_array_append_vals(clocks, &(uint64_t){ slices_bound_of_last(profile, duration_us) }, 1);
}

/* The first that has a name, from that time on. */
static guint moment_at(const struct profile *profile, uint64_t clock)
{
    if (clock == profile_last_moment(profile)->clock)
        return profile_now(profile);
    guint moment = 0;
    while (profile_moment(profile, moment)->clock < clock || !time_moment_name(profile, moment))
        moment++;
    return moment;
}

static bool is_last_call(const struct profile *profile, const char *word)
{
    return g_str_equal(word, LAST_CALL) && !has_mark(profile, word);
}

static bool find_last_call(const struct profile *profile, guint *from, guint *to, GError **error)
{
    return last_call_find(profile, from, to) ||
           fail(error, "there is no " LAST_CALL " until 'finish' has ended one");
}

bool time_find_moment(const struct profile *profile, const char *word, guint *moment,
                      GError **error)
{
    double share = 0;
    if (strcmp(word, "peak") == 0)
        return fail(error, "peak is no mark; it is valid only in at=peak");
    if (strcmp(word, "now") == 0) {
        *moment = profile_now(profile);
        return true;
    }
    if (is_last_call(profile, word))
        return find_last_call(profile, &(guint){ 0 }, moment, error);
    if (time_is_share(profile, word, &share)) {
        *moment = moment_at(profile, slices_nearest_bound(profile, share));
        return true;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i <= profile_now(profile); i++) {
        const char *known =
            profile_moment(profile, i)->is_cut ? NULL : time_moment_name(profile, i);
        if (known && strcmp(known, word) == 0) {
            *moment = i;
            return true;
        }
        if (known)
            g_ptr_array_add(names, (void *)known);
    }
    if (looks_like_share(word, &share))
        return fail(error, "a share of the run is from 0%% to 100%%, not %s", word);
    if (*word && strspn(word, "0123456789.") == strlen(word))
        return fail(error, "there is no mark '%s'; a share of the run is written %s%%", word, word);
    return fail(error, "there is no mark '%s'; %s", word,
                text_advice(word, names, "'status' lists the marks"));
}

bool time_find_range(const struct profile *profile, const char *range, guint *from, guint *to,
                     GError **error)
{
    const char *dots = strstr(range, "..");
    if (!dots)
        return is_last_call(profile, range)
                   ? find_last_call(profile, from, to, error)
                   : fail(error, "%s is a mark here, so a range is %s.. or ..%s", range, range,
                          range);
    g_autofree char *first = g_strndup(range, (size_t)(dots - range));
    const char *second = dots + 2;
    if ((*first && !time_find_moment(profile, first, from, error)) ||
        (*second && !time_find_moment(profile, second, to, error)))
        return false;
    if (is_last_call(profile, first))
        last_call_find(profile, from, &(guint){ 0 });
    double shares[2] = { 0 };
    int n_shares =
        time_is_share(profile, first, &shares[0]) + time_is_share(profile, second, &shares[1]);
    /* Several moments can share a time, and a share stands for any of them. */
    if (n_shares && profile_moment(profile, *from)->clock == profile_moment(profile, *to)->clock)
        *to = MAX(*from, *to);
    return (*from <= *to && (n_shares < 2 || shares[0] <= shares[1])) ||
           fail(error, "the range %s runs backwards: %s came first", range, second);
}

bool time_find_last(const struct profile *profile, const char *duration, guint *from,
                    GError **error)
{
    uint64_t duration_us = 0;
    if (!parse_duration(duration, &duration_us))
        return fail(error, "last= takes a duration such as 0.5s, 2s or 5m, not '%s'", duration);
    *from = moment_at(profile, slices_bound_of_last(profile, duration_us));
    return true;
}
