#include "shell/profile/kept_builds.h"

#include "core/base/quantity.h"
#include "shell/base/arrays.h"
#include "shell/profile/elf_image.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define DEFAULT_LIMIT_BYTES (UINT64_C(2) << 30)
#define LEFT_FREE_BYTES (UINT64_C(1) << 30)
#define FINISHED "finished"

enum {
    PATIENCE_MS = 20000,
    POLL_MS = 10,
    BLOCK_BYTES = 4096,
};

struct build {
    char *path;
    uint64_t used_ns;
    uint64_t size_bytes;
};

/* In the process that copies: its build, and the others from the oldest on. */
static struct {
    const char *key;
    GArray *others;
    uint64_t own_bytes;
    uint64_t others_bytes;
} copying;

static char *path_of(const char *key, const char *name)
{
    return g_build_filename(g_get_user_cache_dir(), "livegrind", "builds", key, name, NULL);
}

static uint64_t limit_bytes(void)
{
    const char *text = g_getenv("LIVEGRIND_KEEP");
    uint64_t limit = DEFAULT_LIMIT_BYTES;
    return text && *text && !quantity_parse(text, QUANTITY_BYTES, &limit) ? 0 : limit;
}

char *kept_builds_key(const char *build_id, const char *path, uint64_t size_bytes,
                      uint64_t modified_ns)
{
    /* Stripping leaves the id as it is. */
    if (*build_id)
        return g_strdup_printf("%s-%" PRIu64, build_id, size_bytes);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, path, -1);
    return g_strdup_printf("%s-%" PRIu64 "-%" PRIu64, digest, size_bytes, modified_ns);
}

char *kept_builds_source_name(const char *path, bool is_sign)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, path, -1);
    return g_strconcat(digest, is_sign ? ".newer" : ".source", NULL);
}

char *kept_builds_find(const char *key, const char *name)
{
    g_autofree char *path = path_of(key, name);
    g_autofree char *folder = path_of(key, NULL);
    if (access(path, R_OK) != 0)
        return NULL;
    utimensat(AT_FDCWD, folder, NULL, 0);
    return g_steal_pointer(&path);
}

/* The process that copies holds a lock on the folder. Returns a descriptor that has it, or -1. */
static int lock(const char *folder, int kind, int patience_ms)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int waited_ms = 0; fd >= 0 && flock(fd, kind | LOCK_NB) != 0; waited_ms += POLL_MS) {
        if (errno != EWOULDBLOCK || waited_ms >= patience_ms) {
            close(fd);
            return -1;
        }
        g_usleep(POLL_MS * 1000UL);
    }
    return fd;
}

char *kept_builds_await(const char *key, const char *name)
{
    g_autofree char *folder = path_of(key, NULL);
    int fd = g_strcmp0(key, copying.key) ? lock(folder, LOCK_SH, PATIENCE_MS) : -1;
    if (fd >= 0)
        close(fd);
    return kept_builds_find(key, name);
}

int kept_builds_claim(const char *key, uint64_t size_bytes)
{
    g_autofree char *folder = path_of(key, NULL);
    g_autofree char *sign = kept_builds_find(key, FINISHED);
    if (sign || size_bytes >= limit_bytes() || g_mkdir_with_parents(folder, 0700) != 0)
        return -1;
    return lock(folder, LOCK_EX, 0);
}

static uint64_t in_blocks(uint64_t size_bytes)
{
    return (size_bytes / BLOCK_BYTES + 1) * BLOCK_BYTES;
}

/* Returns the size that it had. */
static uint64_t visit_files(const char *folder, bool removes)
{
    uint64_t size_bytes = BLOCK_BYTES;
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; names && (name = g_dir_read_name(names));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (lstat(path, &status) == 0)
            size_bytes += in_blocks((uint64_t)status.st_size);
        if (removes)
            unlink(path);
    }
    if (removes)
        rmdir(folder);
    return size_bytes;
}

static int compare_builds(const void *first, const void *second)
{
    return COMPARE(((const struct build *)first)->used_ns, ((const struct build *)second)->used_ns);
}

static void survey_others(void)
{
    g_autofree char *root = path_of(NULL, NULL);
    g_autoptr(GDir) keys = g_dir_open(root, 0, NULL);
    copying.others = g_array_new(FALSE, FALSE, sizeof(struct build));
    for (const char *key = NULL; keys && (key = g_dir_read_name(keys));) {
        g_autofree char *path = path_of(key, NULL);
        struct stat status;
        if (g_str_equal(key, copying.key) || lstat(path, &status) != 0 || !S_ISDIR(status.st_mode))
            continue;
        struct build build = { g_strdup(path), file_modified_ns(&status),
                               visit_files(path, false) };
        copying.others_bytes += build.size_bytes;
        g_array_append_val(copying.others, build);
    }
    g_array_sort(copying.others, compare_builds);
}

static void forget_others(void)
{
    for (guint i = 0; copying.others && i < copying.others->len; i++)
        g_free(g_array_index(copying.others, struct build, i).path);
    g_clear_pointer(&copying.others, g_array_unref);
    copying.others_bytes = 0;
}

static bool make_room(const char *folder, uint64_t size_bytes)
{
    struct statvfs disk;
    uint64_t own_bytes = copying.own_bytes + in_blocks(size_bytes);
    if (own_bytes > limit_bytes() || statvfs(folder, &disk) != 0 ||
        (uint64_t)disk.f_bavail * disk.f_frsize <
            size_bytes + MIN(LEFT_FREE_BYTES, (uint64_t)disk.f_blocks * disk.f_frsize / 10))
        return false;
    if (!copying.others)
        survey_others();
    while (copying.others->len && own_bytes + copying.others_bytes > limit_bytes()) {
        struct build *oldest = &g_array_index(copying.others, struct build, 0);
        visit_files(oldest->path, true);
        copying.others_bytes -= oldest->size_bytes;
        g_free(oldest->path);
        g_array_remove_index(copying.others, 0);
    }
    copying.own_bytes = own_bytes;
    return true;
}

static bool copy_bytes(int to_fd, int from_fd, const struct stat *before)
{
    /* On btrfs and XFS a clone takes neither time nor room. */
    off_t done = ioctl(to_fd, FICLONE, from_fd) == 0 ? before->st_size : 0;
    while (done < before->st_size && sendfile(to_fd, from_fd, &done, INT32_MAX) > 0)
        continue;
    struct stat after;
    return done == before->st_size && fstat(from_fd, &after) == 0 &&
           file_modified_ns(&after) == file_modified_ns(before);
}

bool kept_builds_add(const char *key, const char *name, const char *path)
{
    g_autofree char *folder = path_of(key, NULL);
    copying.key = g_intern_string(key);
    g_autofree char *unfinished = path_of(key, "unfinished");
    g_autofree char *finished = path_of(key, name);
    struct stat status = { 0 };
    int from_fd = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    bool is_good = (!path || (fstat(from_fd, &status) == 0 && S_ISREG(status.st_mode))) &&
                   make_room(folder, (uint64_t)status.st_size);
    int to_fd = is_good ? open(unfinished, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600) : -1;
    is_good = to_fd >= 0 && (!path || copy_bytes(to_fd, from_fd, &status));
    is_good = to_fd >= 0 && close(to_fd) == 0 && is_good && rename(unfinished, finished) == 0;
    if (!is_good)
        unlink(unfinished);
    if (from_fd >= 0)
        close(from_fd);
    return is_good;
}

void kept_builds_finish(const char *key)
{
    kept_builds_add(key, FINISHED, NULL);
    /* Other builds may have been copied at the same time. */
    g_autofree char *folder = path_of(key, NULL);
    if (!copying.others)
        return;
    forget_others();
    make_room(folder, 0);
}

void kept_builds_store(const char *key, const char *name, const void *bytes, size_t size_bytes)
{
    static GMutex mutex;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    struct rlimit file_size;
    if (getrlimit(RLIMIT_FSIZE, &file_size) != 0 || file_size.rlim_cur < size_bytes)
        return;
    int claim_fd = kept_builds_claim(key, size_bytes);
    if (claim_fd < 0)
        return;
    g_autofree char *folder = path_of(key, NULL);
    g_autofree char *path = path_of(key, name);
    __typeof__(copying) before = copying;
    copying = (__typeof__(copying)){ .key = key };
    if (make_room(folder, size_bytes))
        g_file_set_contents(path, bytes, (gssize)size_bytes, NULL);
    forget_others();
    copying = before;
    close(claim_fd);
}
