/* Preloaded, it gives a program the same time and random numbers in every run. */
#include "frozen_time.c" /* NOLINT(bugprone-suspicious-include) */

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/types.h>

ssize_t getrandom(void *bytes, size_t size_bytes, unsigned flags)
{
    (void)flags;
    memset(bytes, 1, size_bytes);
    return (ssize_t)size_bytes;
}

/* SQLite names its temporary files by it. */
int open64(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    return openat(AT_FDCWD, strcmp(path, "/dev/urandom") == 0 ? "/dev/zero" : path, flags, mode);
}

/* Rust asks at its start. glibc would read /proc/self/maps, where each engine has its own lines. */
int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes)
{
    (void)thread, (void)attributes;
    return ENOSYS;
}
