#include "shell/export/export.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const struct exporter exporters[] = {
    { "callgrind", export_callgrind },
    { "massif", export_massif },
    { "dhat", export_dhat },
    { 0 },
};

static const struct exporter *find_exporter(const char *format, GError **error)
{
    g_autoptr(GString) known = g_string_new("");
    for (const struct exporter *exporter = exporters; exporter->format; exporter++) {
        if (strcmp(exporter->format, format) == 0)
            return exporter;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", exporter->format);
    }
    fail(error, "cannot export '%s'; the formats are %s", format, known->str);
    return NULL;
}

/* Returns 0 or an errno, and closes `fd`. */
static int write_to(int fd, const struct exporter *exporter, struct report *report)
{
    FILE *out = fd < 0 ? NULL : fdopen(fd, "w");
    if (!out)
        return errno;
    exporter->write(report, out);
    int error = fflush(out) != 0 ? errno : ferror(out) ? EIO : 0;
    return fclose(out) != 0 && !error ? errno : error;
}

static int replace_file(const char *path, const struct exporter *exporter, struct report *report)
{
    if (access(path, W_OK) != 0 && errno != ENOENT)
        return errno;
    g_autofree char *temporary = g_strconcat(path, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
    int error = write_to(fd, exporter, report);
    if (!error && rename(temporary, path) != 0)
        error = errno;
    if (error && fd >= 0)
        unlink(temporary);
    return error;
}

static bool is_the_profile(const struct stat *target, const struct profile *profile)
{
    struct stat own;
    return stat(profile->path, &own) == 0 && own.st_dev == target->st_dev &&
           own.st_ino == target->st_ino;
}

bool export_to_file(struct report *report, const char *format, const char *name, GError **error)
{
    const struct exporter *exporter = find_exporter(format, error);
    if (!exporter)
        return false;
    g_autofree char *path = request_path(report->request, name);
    struct stat target;
    bool exists = stat(path, &target) == 0;
    if (exists && is_the_profile(&target, report->profile))
        return fail(error, "cannot write %s: that is the profile itself", path);

    int cause = 0;
    /* A FIFO with no reader must not hang a program that waits for this report. */
    if (exists && (!S_ISREG(target.st_mode) || g_str_has_prefix(path, "/dev/std"))) {
        int fd = open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK);
        if (fd >= 0)
            fcntl(fd, F_SETFL, O_APPEND);
        cause = write_to(fd, exporter, report);
    } else {
        cause = replace_file(path, exporter, report);
    }
    if (cause)
        return fail(error, "cannot write %s: %s", path, g_strerror(cause));
    if (report->json)
        json_object_set_new(report->json, "file", json_text(path));
    else
        text_line(report->out, "wrote %s (%s format)", path, format);
    return true;
}
