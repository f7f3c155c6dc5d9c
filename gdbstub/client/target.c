#include "gdbstub/client/target.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *read_proc(int pid, const char *name, size_t *size_bytes)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    char *text = NULL;
    return g_file_get_contents(path, &text, size_bytes, NULL) ? text : NULL;
}

/* Valgrind's own arguments all start with a dash. */
static char **read_command(int pid)
{
    size_t size_bytes = 0;
    g_autofree char *text = read_proc(pid, "cmdline", &size_bytes);
    GPtrArray *words = g_ptr_array_new();
    for (size_t at = 0; at < size_bytes; at += strlen(text + at) + 1)
        if (words->len || (at && text[at] != '-'))
            g_ptr_array_add(words, g_strdup(text + at));
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, FALSE);
}

static bool is_gone(int pid)
{
    /* A process that is being torn down has lost its memory before it becomes a zombie. */
    g_autofree char *status = read_proc(pid, "status", NULL);
    return !status || !strstr(status, "\nVmSize:");
}

static char *fifo_path(const struct target *target, const char *direction)
{
    return g_strdup_printf("%s-%s-%d-by-%s-on-%s", target->prefix, direction, target->pid,
                           target->user, target->host);
}

static struct target *from_maps(int pid, const char *maps, GError **error)
{
    g_autofree char *pattern =
        g_strdup_printf(" ((/.*)-shared-mem-vgdb-%d-by-(.*?)-on-(.*))$", pid);
    g_autoptr(GRegex) shared = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(shared, maps, 0, &match)) {
        g_set_error(error, CLIENT_ERROR, CLIENT_ERROR_REFUSED,
                    "process %d has no gdbserver: it has --vgdb=no, or is a child without "
                    "--trace-children=yes",
                    pid);
        return NULL;
    }
    struct target *target = g_new(struct target, 1);
    *target = (struct target){ pid,
                               g_match_info_fetch(match, 1),
                               g_match_info_fetch(match, 2),
                               g_match_info_fetch(match, 3),
                               g_match_info_fetch(match, 4),
                               read_command(pid) };
    g_autofree char *fifo = fifo_path(target, "from-vgdb-to");
    if (g_file_test(fifo, G_FILE_TEST_EXISTS))
        return target;
    g_set_error(error, CLIENT_ERROR, CLIENT_ERROR_REFUSED,
                "process %d cannot be reached: its FIFOs %s-* were deleted", pid, target->prefix);
    target_free(target);
    return NULL;
}

struct target *target_find(int pid, GError **error)
{
    g_autofree char *maps = read_proc(pid, "maps", NULL);
    if (is_gone(pid))
        g_set_error(error, CLIENT_ERROR, CLIENT_ERROR_ENDED,
                    "there is no process %d; a vgdb FIFO with that number is stale", pid);
    else if (!maps)
        g_set_error(error, CLIENT_ERROR, CLIENT_ERROR_REFUSED,
                    "may not look into process %d; is it another user's?", pid);
    else if (!g_regex_match_simple("/livegrind-\\w+-linux\\b", maps, G_REGEX_RAW, 0))
        g_set_error(error, CLIENT_ERROR, CLIENT_ERROR_REFUSED,
                    "process %d does not run under livegrind; 'livegrind list' shows those that do",
                    pid);
    else
        return from_maps(pid, maps, error);
    return NULL;
}

void target_free(struct target *target)
{
    if (!target)
        return;
    g_free(target->shared_path);
    g_free(target->prefix);
    g_free(target->user);
    g_free(target->host);
    g_strfreev(target->command);
    g_free(target);
}

static int compare_pids(const void *first, const void *second)
{
    return (*(struct target *const *)first)->pid - (*(struct target *const *)second)->pid;
}

GPtrArray *target_list(void)
{
    GPtrArray *targets = g_ptr_array_new_with_free_func((GDestroyNotify)target_free);
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *name = NULL; processes && (name = g_dir_read_name(processes));) {
        struct target *target =
            g_ascii_isdigit(*name) ? target_find((int)strtol(name, NULL, 10), NULL) : NULL;
        if (target)
            g_ptr_array_add(targets, target);
    }
    g_ptr_array_sort(targets, compare_pids);
    return targets;
}

int target_client(const struct target *target)
{
    int fd = open(target->shared_path, O_RDONLY | O_CLOEXEC);
    struct flock lock = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1 };
    bool is_held = fd >= 0 && fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    if (fd >= 0)
        close(fd);
    return is_held ? lock.l_pid : 0;
}

bool target_is_stopped(const struct target *target)
{
    g_autofree char *status = read_proc(target->pid, "status", NULL);
    return status && strstr(status, "\nState:\tT");
}

char *target_obstacle(const struct target *target)
{
    g_autofree char *status = read_proc(target->pid, "status", NULL);
    const char *tracer_field = status ? strstr(status, "\nTracerPid:\t") : NULL;
    long tracer = tracer_field ? strtol(strchr(tracer_field, '\t'), NULL, 10) : 0;
    if (target_is_stopped(target))
        return g_strdup_printf("process %d is stopped by a signal; 'kill -CONT %d' lets it answer",
                               target->pid, target->pid);
    if (tracer && tracer != target_client(target))
        return g_strdup_printf(
            "process %d is blocked, and vgdb cannot wake it with ptrace, because "
            "process %ld traces it",
            target->pid, tracer);
    return NULL;
}

void target_tidy_up(const struct target *target)
{
    if (!is_gone(target->pid))
        return;
    g_autofree char *inward = fifo_path(target, "from-vgdb-to");
    g_autofree char *outward = fifo_path(target, "to-vgdb-from");
    unlink(inward);
    unlink(outward);
    unlink(target->shared_path);
}
