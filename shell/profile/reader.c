/* From a file to its parts: the header, what is new since it was last read, the checksums, and
 * what to do when they are wrong. */
#include "shell/base/text.h"
#include "shell/profile/late_symbols.h"
#include "shell/profile/parts.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* A running program may replace its tail while we read. */
    MAX_ATTEMPTS = 50
};

#define MAX_FILE_BYTES (UINT64_C(16) << 30)

/* A file, or its bytes. */
struct source {
    int fd;
    GBytes *bytes;
    const char *path;
};

struct header {
    uint32_t version;
    uint32_t pid;
    uint64_t run;
    uint64_t sealed_end;
    uint64_t tail_at;
    uint64_t tail_end;
    uint32_t n_tails;
};

/* Parts that were read at once. Rows point into their bytes, which are fewer if the file is. */
struct extent {
    GBytes *bytes;
    uint64_t start;
    uint64_t end;
    bool is_in_tail;
};

struct profile_reader {
    struct part_reader parts;
    /* As far as the profile holds the file. */
    struct header header;
    /* Those of the tail come last. */
    GArray *extents;
};

static GBytes *read_bytes(const struct source *source, uint64_t start, uint64_t end, GError **error)
{
    struct stat status = { .st_size = source->bytes ? (off_t)g_bytes_get_size(source->bytes) : 0 };
    if (!source->bytes &&
        (pread(source->fd, &(char){ 0 }, 1, 0) < 0 || fstat(source->fd, &status) != 0)) {
        fail(error, "cannot read %s: %s", source->path,
             errno == ESPIPE ? "not a regular file" : g_strerror(errno));
        return NULL;
    }
    /* A device has no size, and may still have a header. */
    uint64_t file_bytes = source->bytes || end > HEADER_BYTES ? (uint64_t)status.st_size : end;
    start = MIN(start, file_bytes);
    size_t size_bytes = CLAMP(end, start, file_bytes) - start;
    if (source->bytes)
        return g_bytes_new_from_bytes(source->bytes, start, size_bytes);
    uint8_t *bytes = file_bytes <= MAX_FILE_BYTES ? g_try_malloc(size_bytes + 1) : NULL;
    if (!bytes) {
        fail(error, "cannot hold %s in memory: it has %s bytes, and the limit is 16 GiB",
             source->path, text_count(file_bytes).text);
        return NULL;
    }
    size_t done = 0;
    for (ssize_t n_read = 1; done < size_bytes && n_read > 0; done += (size_t)MAX(n_read, 0))
        n_read = pread(source->fd, bytes + done, size_bytes - done, (off_t)(start + done));
    return g_bytes_new_take(bytes, done);
}

static struct cursor cursor_over(GBytes *bytes)
{
    const uint8_t *first = g_bytes_get_size(bytes) ? g_bytes_get_data(bytes, NULL) : (uint8_t *)"";
    return (struct cursor){ first, first + g_bytes_get_size(bytes), false };
}

static bool read_header(const struct source *source, struct header *header, GError **error)
{
    g_autoptr(GBytes) bytes = read_bytes(source, 0, HEADER_BYTES, error);
    if (!bytes)
        return false;
    struct cursor in = cursor_over(bytes);
    if (!cursor_has_more(&in))
        return fail(error, "%s is empty, not a livegrind profile", source->path);
    if (memcmp(in.next, FORMAT_MAGIC, MIN(g_bytes_get_size(bytes), FORMAT_MAGIC_BYTES)) != 0)
        return fail(error, "%s is not a livegrind profile", source->path);
    cursor_split(&in, FORMAT_MAGIC_BYTES);
    *header = (struct header){ .version = (uint32_t)cursor_fixed(&in, sizeof(uint32_t)) };
    header->pid = (uint32_t)cursor_fixed(&in, sizeof(uint32_t));
    header->run = cursor_fixed(&in, sizeof(uint64_t));
    header->sealed_end = cursor_fixed(&in, sizeof(uint64_t));
    header->tail_at = cursor_fixed(&in, sizeof(uint64_t));
    if (!in.is_bad && (!header->version || header->version > FORMAT_VERSION))
        return fail(error,
                    "%s has format version %s, and this livegrind reads up to version %d; %s",
                    source->path, text_count(header->version).text, FORMAT_VERSION,
                    header->version ? "it needs a newer livegrind" : "the file is damaged");
    header->tail_end = UINT64_MAX;
    if (header->version != 1) {
        header->tail_end = header->tail_at + cursor_fixed(&in, sizeof(uint64_t));
        header->n_tails = (uint32_t)cursor_fixed(&in, sizeof(uint32_t));
        /* Zero. */
        cursor_fixed(&in, sizeof(uint32_t));
    }
    return !in.is_bad || fail(error, "%s is cut off inside its header", source->path);
}

static bool keeps_sealed_parts(const struct header *old, const struct header *now)
{
    return now->version == old->version && now->pid == old->pid && now->run == old->run &&
           now->sealed_end >= old->sealed_end;
}

static bool keeps_tail(const struct header *old, const struct header *now)
{
    return now->n_tails == old->n_tails && now->sealed_end == old->sealed_end &&
           now->tail_at == old->tail_at && now->tail_end >= old->tail_end;
}

static bool take_part(struct profile *profile, struct cursor *in, bool is_in_tail)
{
    uint64_t size_bytes = cursor_fixed(in, sizeof(uint32_t));
    uint64_t checksum = cursor_fixed(in, sizeof(uint32_t));
    struct cursor part = cursor_split(in, MAX(size_bytes, PART_KIND_AT) - PART_KIND_AT);
    return !part.is_bad &&
           libdeflate_adler32(1, part.next, (size_t)(part.end - part.next)) == checksum &&
           parts_read(&profile->reader->parts, &part, is_in_tail);
}

static void take_extent(struct profile *profile, struct extent extent)
{
    if (profile->damage || extent.start == extent.end)
        return;
    profile->n_updates++;
    g_bytes_ref(extent.bytes);
    g_array_append_val(profile->reader->extents, extent);
    struct cursor in = cursor_over(extent.bytes);
    const uint8_t *first = in.next;
    /* Version 1 does not say where the tail ends: after one part. */
    bool is_one_part = extent.is_in_tail && profile->reader->header.version == 1;
    for (uint64_t at = extent.start; at != extent.end;
         at = is_one_part ? extent.end : extent.start + (uint64_t)(in.next - first)) {
        if (take_part(profile, &in, extent.is_in_tail))
            continue;
        profile->end = END_NONE;
        profile->damage =
            g_strdup_printf("%s is %s after byte %s; this is the run up to its last whole segment",
                            profile->path, in.is_bad ? "cut off" : "damaged", text_count(at).text);
        return;
    }
}

static void drop_tail(struct profile_reader *reader)
{
    GArray *extents = reader->extents;
    parts_drop_tail(&reader->parts);
    reader->parts.records.profile->n_updates++;
    while (extents->len && g_array_index(extents, struct extent, extents->len - 1).is_in_tail)
        g_array_set_size(extents, extents->len - 1);
}

enum progress {
    PROGRESS_FAILED,
    /* The sealed parts are not those that the profile holds. */
    PROGRESS_OTHER_FILE,
    PROGRESS_LOST_TAIL,
    PROGRESS_DONE,
};

/* Bytes stay as they are for as long as the header says so, hence the second look at it. */
static enum progress take_news(struct profile *profile, const struct source *source, GError **error)
{
    struct header *known = &profile->reader->header;
    struct header header = { 0 };
    struct header after = { 0 };
    if (!read_header(source, &header, error))
        return PROGRESS_FAILED;
    if (profile->damage || !keeps_sealed_parts(known, &header))
        return PROGRESS_OTHER_FILE;
    bool extends_tail = header.version != 1 && keeps_tail(known, &header);
    uint64_t tail_start = extends_tail ? known->tail_end : header.tail_at;
    uint64_t tail_end = header.tail_at ? header.tail_end : tail_start;
    g_autoptr(GBytes) tail = read_bytes(source, tail_start, tail_end, error);
    g_autoptr(GBytes) sealed =
        tail ? read_bytes(source, known->sealed_end, header.sealed_end, error) : NULL;
    if (!sealed || !read_header(source, &after, error))
        return PROGRESS_FAILED;
    if (!keeps_sealed_parts(&header, &after))
        return PROGRESS_OTHER_FILE;

    g_ptr_array_set_size(profile->name_notes, 0);
    if (!extends_tail || tail_start != tail_end)
        profile_rearrange(profile, NULL);
    if (!extends_tail)
        drop_tail(profile->reader);
    take_extent(profile, (struct extent){ sealed, known->sealed_end, header.sealed_end, false });
    if (header.tail_at && !keeps_tail(&header, &after)) {
        known->sealed_end = header.sealed_end;
        known->tail_at = known->tail_end = 0;
        known->n_tails = header.n_tails - 1;
        return PROGRESS_LOST_TAIL;
    }
    *known = header;
    take_extent(profile, (struct extent){ tail, tail_start, tail_end, true });
    return PROGRESS_DONE;
}

/* A tail that is replaced so often is no later than the sealed parts by much. */
static enum progress catch_up(struct profile *profile, const struct source *source, GError **error)
{
    enum progress progress = PROGRESS_LOST_TAIL;
    for (int attempt = 0; attempt < MAX_ATTEMPTS && progress == PROGRESS_LOST_TAIL; attempt++)
        progress = take_news(profile, source, error);
    return progress == PROGRESS_LOST_TAIL ? PROGRESS_DONE : progress;
}

static void clear_extent(void *extent)
{
    g_bytes_unref(((struct extent *)extent)->bytes);
}

static struct profile *begin(struct header header, const char *path, struct binaries *binaries)
{
    struct profile *profile = profile_new(path, binaries);
    struct profile_reader *reader = profile->reader = g_new(struct profile_reader, 1);
    profile->pid = header.pid;
    part_reader_init(&reader->parts, profile, header.version);
    reader->header = header;
    reader->extents = g_array_new(FALSE, FALSE, sizeof(struct extent));
    g_array_set_clear_func(reader->extents, clear_extent);
    return profile;
}

/* NOLINTNEXTLINE(misc-no-recursion): a first process has none of its own. */
void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    if (profile->reader) {
        part_reader_clear(&profile->reader->parts);
        g_array_unref(profile->reader->extents);
        g_free(profile->reader);
    }
    profile_free(profile->first);
    profile_free_tables(profile);
}

static struct profile *read_whole(const struct source *source, struct binaries *binaries,
                                  GError **error)
{
    struct header header = { 0 };
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        if (!read_header(source, &header, error))
            return NULL;
        header.sealed_end =
            MIN(header.sealed_end, header.version == 1 ? HEADER_TAIL_BYTES_AT : HEADER_BYTES);
        header.tail_at = header.tail_end = 0;
        g_autoptr(owned_profile) profile = begin(header, source->path, binaries);
        enum progress progress = catch_up(profile, source, error);
        if (progress == PROGRESS_OTHER_FILE)
            continue;
        if (progress == PROGRESS_DONE && profile->cpu && profile_now(profile))
            return g_steal_pointer(&profile);
        if (progress == PROGRESS_DONE)
            fail(error, "%s is cut off or damaged in its first segment", source->path);
        return NULL;
    }
    fail(error, "%s is rewritten faster than it can be read", source->path);
    return NULL;
}

struct profile *profile_parse(GBytes *bytes, const char *path, struct binaries *binaries,
                              GError **error)
{
    return read_whole(&(struct source){ -1, bytes, path }, binaries, error);
}

bool profile_update(struct profile **profile, int fd, const char *path, struct binaries *binaries,
                    GError **error)
{
    struct source source = { fd, NULL, path };
    enum progress progress = *profile ? catch_up(*profile, &source, error) : PROGRESS_OTHER_FILE;
    if (progress != PROGRESS_OTHER_FILE)
        return progress == PROGRESS_DONE;
    struct profile *other = read_whole(&source, binaries, error);
    if (other) {
        profile_free(*profile);
        *profile = other;
    }
    return other != NULL;
}

struct profile *profile_open(const char *path, struct binaries *binaries, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        fail(error, "cannot open %s: %s", path, g_strerror(errno));
        return NULL;
    }
    struct profile *profile = read_whole(&(struct source){ fd, NULL, path }, binaries, error);
    close(fd);
    if (profile && binaries)
        late_symbols_update(profile);
    return profile;
}

struct profile *profile_copy(const struct profile *original, struct binaries *binaries)
{
    const struct profile_reader *reader = original->reader;
    struct profile *copy = begin(reader->header, original->path, binaries);
    for (guint i = 0; i < reader->extents->len; i++)
        take_extent(copy, g_array_index(reader->extents, struct extent, i));
    return copy;
}
