#include "shell/merge/merge.h"

#include "shell/base/output.h"
#include "shell/merge/merger.h"
#include "shell/profile/binaries.h"

static bool add_file(struct merger *merger, const char *path, struct binaries *binaries,
                     GError **error)
{
    g_autoptr(owned_profile) profile = profile_open(path, NULL, error);
    if (!profile)
        return false;
    /* Only the verdicts on loops need them. */
    profile->binaries = binaries;
    g_autofree guint *ends = survey_find_marks(&merger->survey, profile);
    for (guint i = 0; i < merger->survey.marks->len; i++)
        if (!ends[i])
            return fail(error, "%s was replaced during the merge", path);
    merger_add(merger, profile, ends, NULL, (struct slicing){ SLICING_BY_SHARE });
    return true;
}

static bool add_files(struct merger *merger, char *const *inputs, GError **error)
{
    for (char *const *input = inputs; *input; input++) {
        g_autoptr(owned_profile) each = profile_open(*input, NULL, error);
        if (!each)
            return false;
        survey_narrow_marks(&merger->survey, each);
        survey_add(&merger->survey, each);
    }
    survey_thin_marks(&merger->survey);
    survey_finish(&merger->survey);
    struct binaries *binaries = binaries_new();
    bool succeeded = true;
    for (char *const *input = inputs; *input && succeeded; input++)
        succeeded = add_file(merger, *input, binaries, error);
    binaries_free(binaries);
    return succeeded;
}

bool merge_files(char *const *inputs, const char *output, GError **error)
{
    struct merger merger;
    merger_init(&merger);
    bool succeeded = add_files(&merger, inputs, error) &&
                     output_write_merge(output, merger_write, &merger, error);
    merger_clear(&merger);
    return succeeded;
}
