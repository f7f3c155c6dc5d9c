#include "tools/resident/resident.h"

#include "core/arch/syscalls.h"
#include "core/calls/running.h"
#include "core/heap/mappings.h"
#include "core/record/notes.h"
#include "core/run/switches.h"
#include "core/valgrind/seccomp.h"
#include "core/valgrind/system.h"
#include "tools/resident/census.h"

enum {
    /* A census walks all blocks, so it waits for a change of this part of the figure. */
    STEP_DIVISOR = 32,
    MIN_STEP_BYTES = 64 << 10,
};

struct sample {
    bool is_taken;
    uint64_t clock;
    struct census census;
};

/* Of the whole process, with the tool. The kernel has these at hand. */
struct gauge {
    int64_t resident_bytes;
    int64_t reserved_bytes;
};

static struct {
    bool is_on;
    bool shares_pages;
    /* It stays open, since the program may give up the right to open it. */
    int page_map;
    /* Of the open segment. */
    struct sample samples[N_SAMPLE_KINDS];
    /* At the last sample. */
    struct gauge gauge;
    /* Those of ended threads, which the C library keeps. */
    struct range_set old_stacks;
    /* Nothing changes after the end but what the scans for leaks read. */
    bool has_ended;
} resident = { .page_map = -1 };

static long open_file(const char *path)
{
    return system_call(__NR_openat, (UWord)VKI_AT_FDCWD, (UWord)path, VKI_O_RDONLY, 0);
}

static void reopen_page_map(void)
{
    if (resident.page_map >= 0)
        VG_(close)(resident.page_map);
    long fd = resident.is_on ? open_file("/proc/self/pagemap") : -1;
    resident.page_map = fd < 0 ? -1 : VG_(safe_fd)((Int)fd);
}

static bool can_read(int fd)
{
    return fd >= 0 && seccomp_allows(__NR_pread64, (UWord[6]){ (UWord)fd });
}

/* Valgrind has too few descriptors of its own to keep this file open as well. */
static struct gauge read_gauge(void)
{
    char text[128] = "";
    char *rest = text;
    long fd = open_file("/proc/self/statm");
    if (fd >= 0) {
        system_call(__NR_read, (UWord)fd, (UWord)text, sizeof text - 1, 0);
        system_call(__NR_close, (UWord)fd, 0, 0, 0);
    } else {
        notes_add(NOTE_ON_HEAP "may miss the peak of resident memory: /proc/self/statm could not "
                               "be read, so only marks and the end were sampled.");
    }
    int64_t mapped_bytes = VG_(strtoll10)(rest, &rest) * (int64_t)VKI_PAGE_SIZE;
    int64_t resident_bytes = VG_(strtoll10)(rest, &rest) * (int64_t)VKI_PAGE_SIZE;
    return (struct gauge){ resident_bytes, mapped_bytes - resident_bytes };
}

static struct range stack_of(ThreadId tid)
{
    Addr end = VG_(thread_get_stack_max)(tid) + 1;
    return (struct range){ end - VG_(thread_get_stack_size)(tid), end, NULL };
}

static int64_t figure_of(const struct sample *sample, enum memory_sample_kind kind)
{
    return (int64_t)(kind == SAMPLE_MOST_RESERVED ? sample->census.bytes[MEMORY_RESERVED]
                                                  : census_resident_bytes(&sample->census));
}

static void replace(struct sample *old, const struct sample *sample)
{
    encoder_clear(&old->census.sites);
    *old = *sample;
    old->census.sites = (struct encoder){ 0 };
    if (sample->census.sites.size_bytes)
        encode_raw(&old->census.sites, sample->census.sites.bytes, sample->census.sites.size_bytes);
}

static void take_sample(void)
{
    struct range_set stacks = { 0 };
    for (size_t i = 0; i < resident.old_stacks.n_items; i++)
        range_set_add(&stacks, resident.old_stacks.items[i], 0);
    for (ThreadId tid = 1; tid < VG_N_THREADS; tid++)
        if (threads_find(tid) && VG_(thread_get_stack_size)(tid))
            range_set_add(&stacks, stack_of(tid), 0);
    struct sample sample = { .clock = running.clock };
    sample.is_taken = can_read(resident.page_map) && census_take(&sample.census, resident.page_map,
                                                                 &stacks, resident.shares_pages);
    platform_free(stacks.items);
    resident.gauge = read_gauge();
    if (!sample.is_taken) {
        notes_add(NOTE_ON_HEAP "lack some samples of resident memory: /proc/self/pagemap could not "
                               "be read, or memory was short.");
        return;
    }
    for (enum memory_sample_kind kind = 0; kind < N_SAMPLE_KINDS; kind++) {
        struct sample *old = &resident.samples[kind];
        if (kind == SAMPLE_LAST || !old->is_taken ||
            figure_of(&sample, kind) > figure_of(old, kind))
            replace(old, &sample);
    }
    encoder_clear(&sample.census.sites);
}

static bool is_step(int64_t change_bytes, int64_t figure_bytes)
{
    return change_bytes > MIN_STEP_BYTES && change_bytes > figure_bytes / STEP_DIVISOR;
}

/* Whether either figure may be well above its peak; or else, well off its last sample. */
static bool has_moved(bool only_past_peak)
{
    const struct sample *last = &resident.samples[SAMPLE_LAST];
    struct gauge gauge = read_gauge();
    const int64_t changes[] = { gauge.resident_bytes - resident.gauge.resident_bytes,
                                gauge.reserved_bytes - resident.gauge.reserved_bytes };
    bool has_step = !last->is_taken && can_read(resident.page_map);
    for (enum memory_sample_kind kind = 0; kind < SAMPLE_LAST; kind++) {
        int64_t before = figure_of(only_past_peak ? &resident.samples[kind] : last, kind);
        int64_t change = figure_of(last, kind) + changes[kind] - before;
        has_step |= is_step(change < 0 && !only_past_peak ? -change : change, before);
    }
    return has_step;
}

static void before_syscall(UInt number, const UWord *arguments)
{
    if (!resident.is_on)
        return;
    bool may_shrink = number == __NR_munmap || number == __NR_madvise || number == __NR_mremap ||
                      number == __NR_brk ||
                      (syscall_is_mmap(number) && arguments[3] & VKI_MAP_FIXED);
    if (may_shrink && has_moved(true))
        take_sample();
    if (number == __NR_munmap)
        range_set_remove(&resident.old_stacks, arguments[0], arguments[0] + arguments[1], NULL);
}

static void thread_ended(struct thread *thread)
{
    if (resident.is_on && VG_(thread_get_stack_size)(thread->tid))
        range_set_add(&resident.old_stacks, stack_of(thread->tid), 0);
}

static void ending(void)
{
    if (resident.is_on)
        take_sample();
    resident.has_ended = true;
}

static void save(struct segment *out)
{
    if (resident.is_on && !resident.has_ended && (out->is_sealing || has_moved(false)))
        take_sample();
    /* An exec may fail. */
    resident.has_ended &= !out->is_sealing;
    if (!resident.samples[SAMPLE_LAST].is_taken)
        return;
    struct encoder *record = segment_begin_record(out, RECORD_RESIDENT);
    for (struct sample *each = resident.samples; each < resident.samples + N_SAMPLE_KINDS; each++) {
        encode_number(record, each->clock);
        for (int part = 0; part < N_MEMORY_PARTS; part++)
            encode_number(record, each->census.bytes[part]);
        encode_bytes(record, each->census.sites.bytes, each->census.sites.size_bytes);
    }
    segment_end_record(out);
    /* The next segment starts where this one ends. */
    for (enum memory_sample_kind kind = 0; out->is_sealing && kind < SAMPLE_LAST; kind++)
        replace(&resident.samples[kind], &resident.samples[SAMPLE_LAST]);
    resident.samples[SAMPLE_LAST].is_taken &= !out->is_sealing || resident.is_on;
}

static void set_enabled(bool is_on)
{
    resident.is_on = is_on;
    reopen_page_map();
}

static void in_parent(ThreadId tid)
{
    (void)tid;
    resident.shares_pages = true;
}

static void forked(void)
{
    resident.shares_pages = true;
    for (enum memory_sample_kind kind = 0; kind < N_SAMPLE_KINDS; kind++)
        replace(&resident.samples[kind], &(struct sample){ 0 });
    reopen_page_map();
}

static void start(unsigned slot)
{
    /* Mapped pages say little without it. */
    switched_on[slot] |= mappings_replace_heap();
    VG_(atfork)(NULL, in_parent, NULL);
}

const struct module resident_analysis = {
    .name = "resident",
    .start = start,
    .set_enabled = set_enabled,
    .thread_ended = thread_ended,
    .before_syscall = before_syscall,
    .ending = ending,
    .save = save,
    .forked = forked,
};
