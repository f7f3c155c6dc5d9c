#include "core/record/store.h"

enum {
    COPY_BYTES = 1 << 16
};

static int write_layout(struct store *store, struct store_layout layout)
{
    uint8_t header[HEADER_BYTES] = { 0 };
    put_fixed(header + HEADER_SEALED_END_AT, layout.sealed_end, sizeof(uint64_t));
    put_fixed(header + HEADER_TAIL_AT, layout.tail_at, sizeof(uint64_t));
    put_fixed(header + HEADER_TAIL_BYTES_AT, layout.tail_bytes, sizeof(uint64_t));
    put_fixed(header + HEADER_N_TAILS_AT, layout.n_tails, sizeof(uint32_t));
    int error = platform_write_at(store->fd, header + HEADER_SEALED_END_AT,
                                  HEADER_BYTES - HEADER_SEALED_END_AT, HEADER_SEALED_END_AT);
    if (!error)
        store->layout = layout;
    return error;
}

/* Gives up the old tail, whose bytes may be written over from now on. */
static int commit(struct store *store, uint64_t sealed_end, uint64_t tail_at, uint64_t tail_bytes)
{
    return write_layout(store, (struct store_layout){ sealed_end, tail_bytes ? tail_at : 0,
                                                      tail_bytes, store->layout.n_tails + 1 });
}

int store_init(struct store *store, int fd, uint32_t pid, uint64_t run)
{
    *store = (struct store){ .fd = fd, .layout.sealed_end = HEADER_BYTES };
    uint8_t header[HEADER_BYTES] = FORMAT_MAGIC;
    put_fixed(header + HEADER_VERSION_AT, FORMAT_VERSION, sizeof(uint32_t));
    put_fixed(header + HEADER_PID_AT, pid, sizeof(uint32_t));
    put_fixed(header + HEADER_RUN_AT, run, sizeof(uint64_t));
    put_fixed(header + HEADER_SEALED_END_AT, HEADER_BYTES, sizeof(uint64_t));
    return platform_write_at(fd, header, sizeof header, 0);
}

void store_clear(struct store *store)
{
    encoder_clear(&store->backlog);
}

static int copy(int from_fd, uint64_t from, int to_fd, uint64_t to, uint64_t size_bytes)
{
    uint8_t *buffer = platform_resize("store.copy", NULL, COPY_BYTES);
    int error = 0;
    for (uint64_t done = 0; done < size_bytes && !error; done += COPY_BYTES) {
        size_t n_bytes = size_bytes - done < COPY_BYTES ? (size_t)(size_bytes - done) : COPY_BYTES;
        error = platform_read_at(from_fd, buffer, n_bytes, from + done);
        if (!error)
            error = platform_write_at(to_fd, buffer, n_bytes, to + done);
    }
    platform_free(buffer);
    return error;
}

static uint64_t used_end(const struct store *store)
{
    const struct store_layout *layout = &store->layout;
    return layout->tail_at ? layout->tail_at + layout->tail_bytes : layout->sealed_end;
}

static bool fits_before_tail(const struct store *store, uint64_t size_bytes)
{
    return !store->layout.tail_at || store->layout.sealed_end + size_bytes <= store->layout.tail_at;
}

static int move_tail(struct store *store, uint64_t to)
{
    struct store_layout old = store->layout;
    int error = copy(store->fd, old.tail_at, store->fd, to, old.tail_bytes);
    return error ? error : commit(store, old.sealed_end, to, old.tail_bytes);
}

/* Moves the tail out of the way of so many bytes after the sealed ones. */
static int clear_way(struct store *store, uint64_t size_bytes)
{
    uint64_t new_end = store->layout.sealed_end + size_bytes;
    return fits_before_tail(store, size_bytes)
               ? 0
               : move_tail(store, new_end > used_end(store) ? new_end : used_end(store));
}

/* Seals the first bytes of `parts`, and makes the rest the tail. */
static int write_parts(struct store *store, const struct encoder *parts, uint64_t n_sealed_bytes)
{
    uint64_t sealed_end = store->layout.sealed_end;
    bool goes_first = n_sealed_bytes || fits_before_tail(store, parts->size_bytes);
    uint64_t at = goes_first ? sealed_end : used_end(store);
    int error = goes_first ? clear_way(store, parts->size_bytes) : 0;
    if (!error)
        error = platform_write_at(store->fd, parts->bytes, parts->size_bytes, at);
    return error ? error
                 : commit(store, sealed_end + n_sealed_bytes, at + n_sealed_bytes,
                          parts->size_bytes - n_sealed_bytes);
}

/* The same for parts that are the tail already, since they were written beyond the old one. */
static int settle_tail(struct store *store, uint64_t n_sealed_bytes)
{
    uint64_t sealed_end = store->layout.sealed_end;
    uint64_t size_bytes = store->layout.tail_bytes;
    int error =
        n_sealed_bytes && store->layout.tail_at != sealed_end ? clear_way(store, size_bytes) : 0;
    if (!error && fits_before_tail(store, size_bytes))
        error = move_tail(store, sealed_end);
    if (error || !n_sealed_bytes)
        return error;
    return commit(store, sealed_end + n_sealed_bytes, sealed_end + n_sealed_bytes,
                  size_bytes - n_sealed_bytes);
}

static int write_backlog(struct store *store)
{
    if (!store->backlog.size_bytes)
        return 0;
    int error = write_parts(store, &store->backlog, store->backlog.size_bytes);
    if (!error)
        encoder_clear(&store->backlog);
    return error;
}

/* Gives back the space of replaced tails and failed writes. No reader looks there. */
static int trim(const struct store *store, int error)
{
    platform_truncate(store->fd, used_end(store));
    return error;
}

_Static_assert(offsetof(struct store, spill.outlet) == 0, "an outlet leads to its store");

static void spill(struct encoder_outlet *outlet, const uint8_t *bytes, size_t size_bytes,
                  uint64_t position)
{
    struct store *store = (struct store *)outlet;
    if (!outlet->n_taken_bytes) {
        store->spill.error = store->lasting_error ? store->lasting_error : write_backlog(store);
        store->spill.at = used_end(store);
    }
    if (!store->spill.error)
        store->spill.error =
            platform_write_at(store->fd, bytes, size_bytes, store->spill.at + position);
}

void store_open_outlet(struct store *store, struct segment *segment)
{
    store->spill = (struct store_spill){ .outlet.write = spill };
    segment->bytes.outlet = &store->spill.outlet;
}

static bool has_spilled(const struct encoder *parts)
{
    return encoder_position(parts) != parts->size_bytes;
}

/* What has spilled is read back through the encoder's own buffer, which is drained. */
static uint32_t checksum_of(struct store *store, struct encoder *parts, uint64_t at, uint64_t end)
{
    if (!has_spilled(parts))
        return platform_adler32(parts->bytes + at, (size_t)(end - at));
    uint32_t checksum = platform_adler32(parts->bytes, 0);
    for (; at < end && !store->spill.error; at += parts->capacity_bytes) {
        size_t n_bytes =
            end - at < parts->capacity_bytes ? (size_t)(end - at) : parts->capacity_bytes;
        store->spill.error =
            platform_read_at(store->fd, parts->bytes, n_bytes, store->spill.at + at);
        checksum = platform_extend_adler32(checksum, parts->bytes, n_bytes);
    }
    return checksum;
}

static void finish_part(struct store *store, struct encoder *parts, uint64_t start, uint64_t end)
{
    encoder_patch(parts, start + PART_LENGTH_AT, (uint32_t)(end - start));
    encoder_patch(parts, start + PART_CHECKSUM_AT,
                  checksum_of(store, parts, start + PART_KIND_AT, end));
}

static void finish_parts(struct store *store, struct segment *segment)
{
    struct encoder *parts = &segment->bytes;
    if (has_spilled(parts))
        encoder_drain(parts);
    else
        parts->outlet = NULL;
    if (segment->definitions_bytes)
        finish_part(store, parts, 0, segment->definitions_bytes);
    finish_part(store, parts, segment->definitions_bytes, encoder_position(parts));
}

static int take_in_spilled(struct store *store, const struct encoder *parts,
                           uint64_t n_sealed_bytes)
{
    int error = store->spill.error;
    if (!error)
        error = commit(store, store->layout.sealed_end, store->spill.at, encoder_position(parts));
    return error ? error : settle_tail(store, n_sealed_bytes);
}

static int seal(struct store *store, struct encoder *parts)
{
    if (has_spilled(parts))
        return store->lasting_error = take_in_spilled(store, parts, encoder_position(parts));
    if (store->backlog.size_bytes) {
        encode_raw(&store->backlog, parts->bytes, parts->size_bytes);
    } else {
        store->backlog = *parts;
        *parts = (struct encoder){ 0 };
    }
    return write_backlog(store);
}

static int replace_tail(struct store *store, const struct segment *segment)
{
    if (has_spilled(&segment->bytes))
        return take_in_spilled(store, &segment->bytes, segment->definitions_bytes);
    int error = write_backlog(store);
    return error ? error : write_parts(store, &segment->bytes, segment->definitions_bytes);
}

static int extend_tail(struct store *store, const struct encoder *parts)
{
    int error = has_spilled(parts) ? store->spill.error
                                   : platform_write_at(store->fd, parts->bytes, parts->size_bytes,
                                                       used_end(store));
    struct store_layout layout = store->layout;
    layout.tail_bytes += encoder_position(parts);
    return error ? error : write_layout(store, layout);
}

static int write_save(struct store *store, struct segment *segment)
{
    finish_parts(store, segment);
    return trim(store, segment->kind == SAVE_SEAL    ? seal(store, &segment->bytes)
                       : segment->kind == SAVE_WHOLE ? replace_tail(store, segment)
                                                     : extend_tail(store, &segment->bytes));
}

int store_save(struct store *store, struct segment *segment)
{
    int error = store->lasting_error ? store->lasting_error : write_save(store, segment);
    encoder_clear(&segment->bytes);
    if (error || segment->kind != SAVE_UPDATE)
        store->max_tail_bytes = error ? 0 : 2 * store->layout.tail_bytes;
    return error;
}

int store_move(struct store *store, int fd)
{
    if (store->lasting_error)
        return store->lasting_error;
    struct store moved = *store;
    moved.fd = fd;
    moved.max_tail_bytes = 0;
    int error = copy(store->fd, 0, fd, 0, store->layout.sealed_end);
    if (!error)
        error = commit(&moved, store->layout.sealed_end, 0, 0);
    if (!error)
        error = write_backlog(&moved);
    if (!error)
        *store = moved;
    return error;
}
