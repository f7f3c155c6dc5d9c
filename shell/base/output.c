#include "shell/base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns 0 or an errno, and closes `fd`. */
static int write_to(int fd, output_writer write, void *context)
{
    FILE *out = fd < 0 ? NULL : fdopen(fd, "w");
    if (!out)
        return errno;
    int error = write(out, context);
    if (!error)
        error = fflush(out) != 0 ? errno : ferror(out) ? EIO : 0;
    return fclose(out) != 0 && !error ? errno : error;
}

static int replace_file(const char *path, output_writer write, void *context)
{
    if (access(path, W_OK) != 0 && errno != ENOENT)
        return errno;
    g_autofree char *temporary = g_strconcat(path, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
    int error = write_to(fd, write, context);
    if (!error && rename(temporary, path) != 0)
        error = errno;
    if (error && fd >= 0)
        unlink(temporary);
    return error;
}

bool output_write(const char *path, output_writer write, void *context, GError **error)
{
    /* Past `ulimit -f`, it should fail with a message. */
    sighandler_t before = signal(SIGXFSZ, SIG_IGN);
    struct stat target;
    int cause = 0;
    /* A FIFO with no reader must not hang a program that waits for this report. */
    if (stat(path, &target) == 0 &&
        (!S_ISREG(target.st_mode) || g_str_has_prefix(path, "/dev/std"))) {
        int fd = open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK);
        if (fd >= 0)
            fcntl(fd, F_SETFL, O_APPEND);
        cause = write_to(fd, write, context);
    } else {
        cause = replace_file(path, write, context);
    }
    signal(SIGXFSZ, before);
    return !cause || fail(error, "cannot write %s: %s", path, g_strerror(cause));
}

bool output_is_same_file(const char *path, const char *other)
{
    struct stat a;
    struct stat b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}
