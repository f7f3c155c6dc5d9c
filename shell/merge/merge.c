#include "shell/merge/merge.h"

#include "shell/base/output.h"
#include "shell/merge/merger.h"

static bool add_file(struct merger *merger, const char *path, GError **error)
{
    g_autoptr(owned_profile) profile = profile_open(path, NULL, error);
    if (!profile)
        return false;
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
    for (char *const *input = inputs; *input; input++)
        if (!add_file(merger, *input, error))
            return false;
    return true;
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
