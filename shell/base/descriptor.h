/* A file descriptor that is -1 while it is closed. */
#pragma once

#include <glib.h>
#include <unistd.h>

static inline void descriptor_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* A name that opens its file, even one that has been removed; for the caller to free. */
static inline char *descriptor_path(int fd)
{
    return g_strdup_printf("/proc/self/fd/%d", fd);
}

/* For a local one, which is closed at the end of its scope. */
#define AUTO_CLOSE __attribute__((cleanup(descriptor_close)))
