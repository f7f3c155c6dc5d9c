#include "core/code/changes.h"

#include "core/arch/syscalls.h"

static struct {
    /* Elsewhere the program announces its changes, or the user has chosen what is checked. */
    bool may_choose_checks;
    /* Shared mappings of files. Each new mapping corrects it for its own pages. */
    struct range_set shared;
    /* Each range's translations may rely on all of it. */
    struct range_set relied_on;
    /* What was such a range until a part of it changed, as that tends to happen again. */
    struct range_set restless;
} changes;

static bool overlaps(const struct range_set *set, Addr start, Addr end)
{
    size_t index = range_set_seek(set, start);
    return index < set->n_items && set->items[index].start < end;
}

static bool can_be_written(const NSegment *segment)
{
    return segment->hasW || overlaps(&changes.shared, segment->start, segment->end + 1);
}

bool changes_choose_checks(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    if (!changes.may_choose_checks || !segment || segment->kind != SkFileC)
        return false;
    enum smc_check before = VG_(clo_smc_check);
    VG_(clo_smc_check) = can_be_written(segment) ? SMC_CHECK_ALL : SMC_CHECK_ALL_BUT_FILES;
    return VG_(clo_smc_check) != before;
}

bool changes_need_check(const NSegment *segment)
{
    if (changes.may_choose_checks)
        return segment->kind != SkFileC || can_be_written(segment);
    return VG_(clo_smc_check) != SMC_CHECK_NONE;
}

struct range changes_rely_on_code_around(Addr address)
{
    const NSegment *text = VG_(am_find_nsegment)(address);
    if (!text || text->kind != SkFileC || !text->hasR || can_be_written(text) ||
        changes_need_check(text))
        return (struct range){ 0 };
    if (overlaps(&changes.restless, text->start, text->end + 1))
        return (struct range){ VG_PGROUNDDN(address), VG_PGROUNDDN(address) + VKI_PAGE_SIZE };
    struct range whole = { text->start, text->end + 1 };
    size_t index = range_set_seek(&changes.relied_on, address);
    const struct range *known = changes.relied_on.items + index;
    if (index == changes.relied_on.n_items || known->start > whole.start || known->end < whole.end)
        range_set_add(&changes.relied_on, whole, 0);
    return whole;
}

void changes_discard(Addr start, Addr end)
{
    VG_(discard_translations)(start, end - start, "livegrind");
}

/* The translations in [start, end) itself are for Valgrind or the caller to discard. */
static void stop_relying(Addr start, Addr end)
{
    while (overlaps(&changes.relied_on, start, end)) {
        struct range range = changes.relied_on.items[range_set_seek(&changes.relied_on, start)];
        range_set_remove(&changes.relied_on, range.start, range.end, NULL);
        range_set_add(&changes.restless, range, 0);
        if (range.start < start || range.end > end)
            changes_discard(range.start, range.end);
    }
}

void changes_note_unmap(Addr start, Addr end)
{
    stop_relying(start, end);
    range_set_remove(&changes.restless, start, end, NULL);
}

/* Valgrind keeps the translations of what stays executable, and those of a file have no checks. */
static void discard_unchecked(Addr start, Addr end)
{
    while (start < end) {
        const NSegment *segment = VG_(am_find_nsegment)(start);
        if (!segment)
            return;
        Addr stop = segment->end < end ? segment->end + 1 : end;
        if (segment->kind == SkFileC && segment->hasT)
            changes_discard(start, stop);
        start = stop;
    }
}

static void on_protect(Addr start, SizeT size_bytes, Bool readable, Bool writable, Bool executable)
{
    (void)readable;
    if (writable || !executable)
        stop_relying(start, start + size_bytes);
    if (writable && executable)
        discard_unchecked(start, start + size_bytes);
}

static void set_shared(Addr start, SizeT size_bytes, bool is_shared)
{
    struct range range = { start, start + VG_PGROUNDUP(size_bytes) };
    if (is_shared)
        range_set_add(&changes.shared, range, 0);
    else
        range_set_remove(&changes.shared, range.start, range.end, NULL);
}

void changes_note_syscall(UInt number, const UWord *arguments, UWord result)
{
    if (syscall_is_mmap(number))
        set_shared(result, arguments[1],
                   (arguments[3] & (VKI_MAP_SHARED | VKI_MAP_ANONYMOUS)) == VKI_MAP_SHARED);
    else if (number == __NR_mremap)
        set_shared(result, arguments[2], overlaps(&changes.shared, arguments[0], arguments[0] + 1));
}

void changes_init(void)
{
    changes.may_choose_checks = VG_(clo_smc_check) == SMC_CHECK_ALL_BUT_FILES;
    VG_(track_change_mem_mprotect)(on_protect);
}
