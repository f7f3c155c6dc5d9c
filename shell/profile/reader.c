/* From a file to its segments: the header, the checksums, and what to do when they are wrong. */
#include "shell/base/text.h"
#include "shell/profile/records.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    /* A running program may replace its tail while we read. */
    MAX_ATTEMPTS = 20
};

#define MAX_FILE_BYTES (UINT64_C(16) << 30)

struct header {
    uint32_t pid;
    uint64_t sealed_end;
    uint64_t tail_at;
};

static bool read_header(const uint8_t *bytes, size_t size_bytes, const char *path,
                        struct header *header, GError **error)
{
    if (!size_bytes)
        return fail(error, "%s is empty, not a livegrind profile", path);
    if (memcmp(bytes, FORMAT_MAGIC, MIN(size_bytes, FORMAT_MAGIC_BYTES)) != 0)
        return fail(error, "%s is not a livegrind profile", path);
    if (size_bytes < HEADER_BYTES)
        return fail(error, "%s is cut off inside its header", path);
    struct cursor in = { bytes + HEADER_VERSION_AT, bytes + HEADER_BYTES, false };
    uint64_t version = cursor_fixed(&in, sizeof(uint32_t));
    if (version != FORMAT_VERSION)
        return fail(error, "%s has format version %s, and this livegrind reads version %d; %s",
                    path, text_count(version).text, FORMAT_VERSION,
                    version ? "it needs a newer livegrind" : "the file is damaged");
    header->pid = (uint32_t)cursor_fixed(&in, sizeof(uint32_t));
    cursor_fixed(&in, sizeof(uint64_t));
    header->sealed_end = cursor_fixed(&in, sizeof(uint64_t));
    header->tail_at = cursor_fixed(&in, sizeof(uint64_t));
    return true;
}

/* Returns where the segment ends, or 0 after noting the damage. */
static uint64_t read_segment(struct record_reader *reader, uint64_t at)
{
    struct profile *profile = reader->profile;
    size_t file_bytes = 0;
    const uint8_t *file = g_bytes_get_data(profile->bytes, &file_bytes);
    struct cursor in = { file + MIN(at, file_bytes), file + file_bytes, false };
    uint64_t size_bytes = cursor_fixed(&in, sizeof(uint32_t));
    uint64_t checksum = cursor_fixed(&in, sizeof(uint32_t));
    struct cursor body = cursor_split(&in, MAX(size_bytes, SEGMENT_INDEX_AT) - SEGMENT_INDEX_AT);

    guint index = profile_now(profile);
    if (!body.is_bad && adler32_z(1, body.next, (size_t)(body.end - body.next)) == checksum &&
        cursor_fixed(&body, sizeof(uint32_t)) == index && !body.is_bad &&
        records_read_segment(reader, &body))
        return at + size_bytes;
    profile->end = END_NONE;
    profile->damage = g_strdup_printf(
        "%s is %s after byte %s; this is the run up to its last whole segment", profile->path,
        in.is_bad ? "cut off" : "damaged", text_count(MIN(at, file_bytes)).text);
    return 0;
}

struct profile *profile_parse(GBytes *bytes, const char *path, struct binaries *binaries,
                              GError **error)
{
    struct header header = { 0 };
    if (!read_header(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), path, &header, error))
        return NULL;
    struct profile *profile = profile_new(bytes, path, binaries);
    profile->pid = header.pid;

    struct record_reader reader;
    record_reader_init(&reader, profile);
    uint64_t at = HEADER_BYTES;
    do
        at = read_segment(&reader, at);
    while (at && at < header.sealed_end);
    if (at && header.tail_at)
        read_segment(&reader, header.tail_at);
    record_reader_clear(&reader);

    if (profile->cpu && profile_now(profile))
        return profile;
    fail(error, "%s is cut off or damaged in its first segment", path);
    profile_free(profile);
    return NULL;
}

static GBytes *read_file(int fd, const char *path, GError **error)
{
    /* The header decides first, so that a large foreign file is refused at once. */
    uint8_t start[HEADER_BYTES];
    struct stat status;
    ssize_t n_read = pread(fd, start, sizeof start, 0);
    if (n_read < 0 || fstat(fd, &status) != 0) {
        fail(error, "cannot read %s: %s", path,
             errno == ESPIPE ? "not a regular file" : g_strerror(errno));
        return NULL;
    }
    if (!read_header(start, (size_t)n_read, path, &(struct header){ 0 }, error))
        return NULL;
    size_t size_bytes = (size_t)status.st_size;
    uint8_t *bytes = size_bytes <= MAX_FILE_BYTES ? g_try_malloc(size_bytes) : NULL;
    if (!bytes) {
        fail(error, "cannot hold %s in memory: it has %s bytes, and the limit is 16 GiB", path,
             text_count(size_bytes).text);
        return NULL;
    }
    size_t done = 0;
    while (done < size_bytes &&
           (n_read = pread(fd, bytes + done, size_bytes - done, (off_t)done)) > 0)
        done += (size_t)n_read;
    return g_bytes_new_take(bytes, done);
}

static bool header_changed(int fd, GBytes *bytes)
{
    uint8_t now[HEADER_BYTES];
    return pread(fd, now, sizeof now, 0) == sizeof now &&
           memcmp(now, g_bytes_get_data(bytes, NULL), sizeof now) != 0;
}

static bool size_changed(int fd, GBytes *bytes)
{
    struct stat status;
    return fstat(fd, &status) == 0 && (size_t)status.st_size != g_bytes_get_size(bytes);
}

struct profile *profile_read(int fd, const char *path, struct binaries *binaries, GError **error)
{
    for (int attempt = 1;; attempt++) {
        g_autoptr(GBytes) bytes = read_file(fd, path, error);
        struct profile *profile = bytes ? profile_parse(bytes, path, binaries, error) : NULL;
        if (!profile || !profile->damage || attempt == MAX_ATTEMPTS ||
            !(header_changed(fd, bytes) || size_changed(fd, bytes)))
            return profile;
        profile_free(profile);
    }
}

struct profile *profile_open(const char *path, struct binaries *binaries, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        fail(error, "cannot open %s: %s", path, g_strerror(errno));
        return NULL;
    }
    struct profile *profile = profile_read(fd, path, binaries, error);
    close(fd);
    return profile;
}
