#include "core/run/recorder.h"

#include "core/arch/arch.h"
#include "core/calls/contexts.h"
#include "core/calls/meters.h"
#include "core/calls/routes.h"
#include "core/calls/running.h"
#include "core/code/basic_blocks.h"
#include "core/code/late_names.h"
#include "core/companion/companion.h"
#include "core/record/file_name.h"
#include "core/record/notes.h"
#include "core/record/store.h"
#include "core/record/tally.h"
#include "core/run/rank.h"
#include "core/run/slicer.h"
#include "core/run/switches.h"
#include "core/valgrind/engine.h"

static struct {
    struct store store;
    char path[MAX_PATH_BYTES];
    /* By the sealed parts; and by those with the tail. */
    struct defined sealed;
    struct defined saved;
    uint64_t opened_us;
    int open_error;
    /* The process itself may be unable to reach it by name. */
    bool is_made_by_companion;
    void (*save_process)(struct segment *out);
} recorder = { .store.fd = -1 };

void recorder_init(void (*save_process)(struct segment *out))
{
    recorder.save_process = save_process;
}

static void save_clock(struct segment *out)
{
    struct encoder *record = segment_begin_record(out, RECORD_CLOCK);
    encode_number(record, running.clock);
    encode_number(record, system_monotonic_us() - recorder.opened_us);
    /* Kept apart from the costs, so that their sum can be checked against it. */
    encode_number(record, running_collected());
    segment_end_record(out);
}

/* In the order of definition: a row refers only to what came before it. */
static void gather(struct segment *out, enum save_kind kind)
{
    slicer_before_save(kind);
    if (kind == SAVE_SEAL)
        FOR_EACH_MODULE (each, before_seal)
            (*each)->before_seal();
    segment_init(out, kind, kind == SAVE_UPDATE ? &recorder.saved : &recorder.sealed);
    store_open_outlet(&recorder.store, out);
    code_map_save(out);
    late_names_save(out);
    routes_save(out);
    lanes_save(out);
    contexts_define(out);
    basic_blocks_define(out);
    if (kind == SAVE_WHOLE)
        segment_set_definitions_apart(out);
    threads_save(out);
    basic_blocks_save(out);
    FOR_EACH_MODULE (each, save)
        (*each)->save(out);
    meters_save(out);
    contexts_save(out);
    switches_save(out);
    recorder.save_process(out);
    tally_save(out);
    notes_save(out);
    slicer_save(out);
    save_clock(out);
    running_after_save();
}

static int seal(struct segment *segment)
{
    recorder.sealed = segment->defined;
    return store_save(&recorder.store, segment);
}

static int seal_process(enum process_origin origin)
{
    struct segment segment;
    segment_init(&segment, SAVE_SEAL, NULL);
    struct encoder *record = segment_begin_record(&segment, RECORD_PROCESS);
    encode_number(record, (uint64_t)VG_(getppid)());
    struct vki_timeval now;
    VG_(gettimeofday)(&now, NULL);
    encode_number(record, (uint64_t)now.tv_sec);
    encode_number(record, origin);
    encode_string(record, ARCH_NAME);
    encode_string(record, VG_(args_the_exename));
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_client)); i++)
        encode_string(record, *(const char **)VG_(indexXA)(VG_(args_for_client), i));
    segment_end_record(&segment);
    engine_encode(segment_begin_record(&segment, RECORD_ENGINE));
    segment_end_record(&segment);
    meters_describe(&segment);
    rank_describe(&segment);
    return seal(&segment);
}

static void close_file(void)
{
    if (recorder.store.fd >= 0)
        VG_(close)(recorder.store.fd);
    store_clear(&recorder.store);
    recorder.store.fd = -1;
}

static void remove_file(void)
{
    if (recorder.is_made_by_companion)
        companion_request(MESSAGE_REMOVE_PROFILE, 0, false, NULL);
    else if (VG_(strcmp)(recorder.path, "/dev/null") != 0)
        VG_(unlink)(recorder.path);
}

static void name_refuge(char path[MAX_PATH_BYTES])
{
    VG_(snprintf)
    (path, MAX_PATH_BYTES, "%s/livegrind.rescued.%d.%llu", VG_(tmpdir)(), VG_(getpid)(),
     (ULong)system_monotonic_us());
}

/* Returns `error` if this fails too. */
static int create_in_refuge(int error)
{
    char path[MAX_PATH_BYTES];
    name_refuge(path);
    int fd = file_name_create_at(path);
    if (fd < 0)
        return error;
    system_warn("cannot write %s: %s; the profile is in %s instead", recorder.path,
                system_error_text(-error), path);
    VG_(strcpy)(recorder.path, path);
    return fd;
}

static int create_by_companion(void)
{
    int fd = companion_request(MESSAGE_CREATE_PROFILE, 0, true, recorder.path);
    recorder.is_made_by_companion = fd >= 0;
    return fd < 0 ? fd : VG_(safe_fd)(fd);
}

/* For the program of a wrapper that has changed its user. Returns `error` if this fails too. */
static int inherit_from_wrapper(int error)
{
    int fd = companion_request(MESSAGE_INHERIT_PROFILE, 0, true, recorder.path);
    if (fd < 0)
        return error;
    platform_truncate(fd, 0);
    return VG_(safe_fd)(fd);
}

/* A later process may lack the rights that the run began with, and its paths may mean other files.
 */
static int create(const char *pattern, uint64_t run, enum process_origin origin)
{
    recorder.is_made_by_companion = false;
    if (origin == ORIGIN_START || VG_(strcmp)(pattern, "/dev/null") == 0) {
        int fd = file_name_create(pattern, run, origin == ORIGIN_START, recorder.path);
        return fd < 0 && origin == ORIGIN_START ? inherit_from_wrapper(fd) : fd;
    }
    bool asks_first = companion_is_better_placed();
    int fd = asks_first ? create_by_companion() : -1;
    int own_result = fd < 0 ? file_name_create(pattern, run, false, recorder.path) : fd;
    fd = own_result < 0 && !asks_first ? create_by_companion() : own_result;
    return fd < 0 ? create_in_refuge(own_result) : fd;
}

int recorder_open(const char *pattern, uint64_t run, enum process_origin origin)
{
    recorder.opened_us = system_monotonic_us();
    slicer_start(recorder.opened_us);
    notes_forget_saves();
    int fd = create(pattern, run, origin);
    int error = fd < 0 ? -fd : store_init(&recorder.store, fd, (uint32_t)VG_(getpid)(), run);
    if (!error)
        error = seal_process(origin);
    if (error && fd >= 0)
        recorder_remove();
    recorder.open_error = error;
    companion_share_profile(recorder.store.fd, recorder.path);
    return error;
}

void recorder_leave_parent(void)
{
    VG_(memset)(&recorder.sealed, 0xff, sizeof recorder.sealed);
    /* Not a byte may reach the parent's file. */
    recorder.store.lasting_error = VKI_EBADF;
    struct segment discarded;
    gather(&discarded, SAVE_SEAL);
    encoder_clear(&discarded.bytes);
    close_file();
}

void recorder_remove(void)
{
    if (recorder.store.fd >= 0)
        remove_file();
    close_file();
}

int recorder_checkpoint(void)
{
    if (recorder.store.fd < 0)
        return recorder.open_error;
    struct segment segment;
    gather(&segment, store_next_kind(&recorder.store));
    int error = store_save(&recorder.store, &segment);
    recorder.saved = segment.defined;
    if (!error && segment.definitions_bytes)
        recorder.sealed = segment.defined_apart;
    return error;
}

int recorder_seal_mark(const char *name)
{
    if (recorder.store.fd < 0)
        return recorder.open_error;
    struct segment segment;
    gather(&segment, SAVE_SEAL);
    encode_string(segment_begin_record(&segment, RECORD_MARK), name);
    segment_end_record(&segment);
    return seal(&segment);
}

void recorder_seal_call(const uint64_t *fields, size_t n_fields)
{
    if (recorder.store.fd < 0)
        return;
    struct segment segment;
    gather(&segment, SAVE_SEAL);
    struct encoder *record = segment_begin_record(&segment, RECORD_CALL_BOUND);
    for (size_t i = 0; i < n_fields; i++)
        encode_number(record, fields[i]);
    segment_end_record(&segment);
    seal(&segment);
}

static bool move_to(const char *path)
{
    int old_fd = recorder.store.fd;
    int fd = file_name_create_at(path);
    if (fd < 0)
        return false;
    bool moved = store_move(&recorder.store, fd) == 0;
    VG_(close)(moved ? old_fd : fd);
    if (moved)
        VG_(memmove)(recorder.path, path, VG_(strlen)(path) + 1);
    else
        VG_(unlink)(path);
    companion_share_profile(recorder.store.fd, recorder.path);
    return moved;
}

static bool was_deleted(void)
{
    struct vg_stat status;
    return VG_(strcmp)(recorder.path, "/dev/null") != 0 &&
           VG_(fstat)(recorder.store.fd, &status) == 0 && status.nlink == 0;
}

static void rescue(const char *cause)
{
    char path[MAX_PATH_BYTES];
    name_refuge(path);
    system_warn("cannot finish %s: %s", recorder.path, cause);
    if (move_to(path))
        system_warn("the whole profile is in %s instead", path);
}

void recorder_seal_end(enum process_end end, int status, const char *detail)
{
    if (recorder.store.fd < 0)
        return;
    struct segment segment;
    gather(&segment, SAVE_SEAL);
    struct encoder *record = segment_begin_record(&segment, RECORD_END);
    encode_number(record, end);
    encode_number(record, (uint64_t)status);
    encode_string(record, detail);
    segment_end_record(&segment);

    int error = seal(&segment);
    if (error)
        rescue(system_error_text(error));
    else if (was_deleted() && !move_to(recorder.path))
        rescue("it was deleted or replaced");
}

int recorder_fd(void)
{
    return recorder.store.fd;
}

const char *recorder_path(void)
{
    return recorder.path;
}
