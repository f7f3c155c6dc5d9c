#include "core/code/valgrind_symbols.h"

#if CAN_REPLACE

#include "core/base/array.h"
#include "core/code/elf_file.h"
#include "core/valgrind/resource_limits.h"
#include "core/valgrind/system.h"

#define ORIGINAL(symbol) __asm__("__real_" symbol)

ULong defer_mapping(Addr address, Bool allows_tool, Int fd) REPLACES("vgPlain_di_notify_mmap");
ULong notify_mapping(Addr address, Bool allows_tool, Int fd) ORIGINAL("vgPlain_di_notify_mmap");
void forget_mappings(Addr start, SizeT size_bytes) REPLACES("vgPlain_di_notify_munmap");
void notify_unmapping(Addr start, SizeT size_bytes) ORIGINAL("vgPlain_di_notify_munmap");

const NSegment *segment_as_it_was(Addr address) REPLACES("vgPlain_am_find_nsegment");
const NSegment *find_segment(Addr address) ORIGINAL("vgPlain_am_find_nsegment");
const HChar *name_as_it_was(const NSegment *segment) REPLACES("vgPlain_am_get_filename");
const HChar *name_of(const NSegment *segment) ORIGINAL("vgPlain_am_get_filename");

/* Every look-up of a name takes an epoch, or goes through the list of files. */
DiEpoch epoch_once_read(void) REPLACES("vgPlain_current_DiEpoch");
DiEpoch current_epoch(void) ORIGINAL("vgPlain_current_DiEpoch");
const DebugInfo *next_once_read(const DebugInfo *info) REPLACES("vgPlain_next_DebugInfo");
const DebugInfo *next_file(const DebugInfo *info) ORIGINAL("vgPlain_next_DebugInfo");
Bool unwind_once_read(void *registers, Addr low, Addr high) REPLACES("vgPlain_use_CF_info");
Bool unwind(void *registers, Addr low, Addr high) ORIGINAL("vgPlain_use_CF_info");

struct mapping {
    /* Valgrind needs it as it was made: the loader then protects parts of it. */
    NSegment segment;
    Addr address;
    char *path;
    /* Else it was there before the program started. */
    bool is_by_syscall;
};

static struct {
    struct mapping *items;
    size_t n_items;
    size_t capacity;
    bool has_begun;
    /* From then on, nothing is deferred. */
    bool has_caught_up;
    const struct mapping *replayed;
    const char *replayed_path;
} deferred;

static bool is_file_of(const NSegment *segment, Int fd)
{
    struct vg_stat status;
    return VG_(fstat)(fd, &status) == 0 && status.ino == segment->ino;
}

/* False if `path` is not its file any more. */
static bool replay(const struct mapping *mapping, const char *path)
{
    Int fd = VG_(fd_open)(path, VKI_O_RDONLY | VKI_O_NONBLOCK, 0);
    if (fd < 0)
        return false;
    bool is_same = is_file_of(&mapping->segment, fd);
    if (is_same) {
        deferred.replayed = mapping;
        deferred.replayed_path = path;
        notify_mapping(mapping->address, !mapping->is_by_syscall, mapping->is_by_syscall ? fd : -1);
        deferred.replayed = NULL;
    }
    VG_(close)(fd);
    return is_same;
}

static void catch_up(void)
{
    if (!deferred.has_begun || deferred.has_caught_up)
        return;
    deferred.has_caught_up = true;
    /* This leads to the program even after it was rebuilt. */
    char program[sizeof "/proc/self/fd/4294967296"];
    VG_(sprintf)(program, "/proc/self/fd/%d", VG_(cl_exec_fd));
    for (size_t i = 0; i < deferred.n_items; i++) {
        if (!replay(&deferred.items[i], deferred.items[i].path))
            replay(&deferred.items[i], program);
        VG_(free)(deferred.items[i].path);
    }
    deferred.n_items = 0;
}

const NSegment *segment_as_it_was(Addr address)
{
    return deferred.replayed && deferred.replayed->address == address ? &deferred.replayed->segment
                                                                      : find_segment(address);
}

const HChar *name_as_it_was(const NSegment *segment)
{
    return deferred.replayed && segment == &deferred.replayed->segment ? deferred.replayed_path
                                                                       : name_of(segment);
}

DiEpoch epoch_once_read(void)
{
    catch_up();
    return current_epoch();
}

const DebugInfo *next_once_read(const DebugInfo *info)
{
    catch_up();
    return next_file(info);
}

Bool unwind_once_read(void *registers, Addr low, Addr high)
{
    catch_up();
    return unwind(registers, low, high);
}

/* The macros of valgrind.h begin a wrapper's name with _vgw, and a replacement's with _vgr. */
static bool names_wrapper(const struct elf_file *file, const char *table)
{
    enum {
        PREFIX_BYTES = sizeof "_vgw0" - 1
    };
    static char text[1 << 14];
    const ElfSection *names = elf_find_section(file, table);
    for (size_t at = 0; names && at < names->sh_size; at += sizeof text - PREFIX_BYTES) {
        size_t n_bytes = names->sh_size - at < sizeof text ? names->sh_size - at : sizeof text;
        if (platform_read_at(file->fd, text, n_bytes, names->sh_offset + at))
            return false;
        for (const char *next = text; next + PREFIX_BYTES <= text + n_bytes; next++)
            if ((__builtin_memcmp(next, "_vgw", 4) == 0 ||
                 __builtin_memcmp(next, "_vgr", 4) == 0) &&
                VG_(isdigit)(next[4]))
                return true;
    }
    return false;
}

static bool has_wrapper(const char *path)
{
    struct elf_file file;
    struct elf_file debug_file;
    if (!elf_open(&file, path))
        return false;
    bool has_all_names = elf_find_section(&file, ".strtab") != NULL;
    bool found = names_wrapper(&file, has_all_names ? ".strtab" : ".dynstr");
    if (!has_all_names && elf_open_debug_file(&debug_file, &file, path)) {
        found = found || names_wrapper(&debug_file, ".strtab");
        elf_close(&debug_file);
    }
    elf_close(&file);
    return found;
}

/* Some options need symbols at once, and under a limit there may be no memory for them later. */
static bool may_defer(void)
{
    return VG_(clo_verbosity) <= 1 && !VG_(clo_sim_hints) && !VG_(sizeXA)(VG_(clo_req_tsyms)) &&
           resource_limit_get(LIMIT_OF_ADDRESSES).soft == UINT64_MAX &&
           resource_limit_get(LIMIT_OF_DATA).soft == UINT64_MAX;
}

/* The user's libraries may be rebuilt meanwhile, and a program may delete its plug-ins. */
static bool will_last(const NSegment *segment, const char *path)
{
    return segment->kind == SkFileV || elf_is_installed(path) ||
           is_file_of(segment, VG_(cl_exec_fd));
}

/* Those that begin in the range, but for the other parts of the file of `newcomer`, if any. */
static void forget(Addr start, SizeT size_bytes, const NSegment *newcomer)
{
    size_t n_kept = 0;
    for (size_t i = 0; i < deferred.n_items; i++) {
        const struct mapping *mapping = &deferred.items[i];
        bool is_other_part =
            newcomer && newcomer->ino == mapping->segment.ino &&
            (newcomer->start != mapping->segment.start || newcomer->end != mapping->segment.end);
        if (mapping->address - start < size_bytes && !is_other_part)
            VG_(free)(mapping->path);
        else
            deferred.items[n_kept++] = *mapping;
    }
    deferred.n_items = n_kept;
}

ULong defer_mapping(Addr address, Bool allows_tool, Int fd)
{
    if (!deferred.has_begun)
        deferred.has_caught_up = !may_defer();
    deferred.has_begun = true;
    const NSegment *segment = find_segment(address);
    bool has_file = segment->kind == SkFileC || (segment->kind == SkFileV && allows_tool);
    if (deferred.has_caught_up || !has_file || !name_of(segment))
        return notify_mapping(address, allows_tool, fd);

    /* Copies, because allocating memory rearranges Valgrind's segments. */
    struct mapping mapping = { *segment, address, .is_by_syscall = !allows_tool };
    mapping.path = VG_(strdup)("code.path", name_of(segment));
    segment = &mapping.segment;
    forget(segment->start, segment->end + 1 - segment->start, segment);
    if (segment->kind == SkFileC && segment->hasX && has_wrapper(mapping.path))
        catch_up();
    if (deferred.has_caught_up || !will_last(segment, mapping.path)) {
        VG_(free)(mapping.path);
        return notify_mapping(address, allows_tool, fd);
    }
    deferred.items = array_reserve("code.deferred", deferred.items, sizeof mapping,
                                   &deferred.capacity, deferred.n_items + 1);
    deferred.items[deferred.n_items++] = mapping;
    return 0;
}

void forget_mappings(Addr start, SizeT size_bytes)
{
    forget(start, size_bytes, NULL);
    notify_unmapping(start, size_bytes);
}

static bool limits_memory(UWord resource)
{
    return resource == LIMIT_OF_ADDRESSES || resource == LIMIT_OF_DATA;
}

static bool may_confine(UInt number, const UWord *arguments)
{
    enum {
        SET_SECCOMP = 22,
        LANDLOCK_RESTRICT_SELF = 446,
    };
    switch (number) {
    case __NR_prctl:
        return arguments[0] == SET_SECCOMP;
    case __NR_setrlimit:
        return limits_memory(arguments[0]);
    case __NR_prlimit64:
        return limits_memory(arguments[1]) && arguments[2];
#ifdef __NR_setuid32
    case __NR_setuid32:
    case __NR_setreuid32:
    case __NR_setresuid32:
    case __NR_setfsuid32:
#endif
    case __NR_setuid:
    case __NR_setreuid:
    case __NR_setresuid:
    case __NR_setfsuid:
    case __NR_capset:
    case __NR_chroot:
    case __NR_pivot_root:
    case __NR_mount:
    case __NR_umount2:
    case __NR_setns:
    case __NR_unshare:
    case __NR_seccomp:
    case LANDLOCK_RESTRICT_SELF:
        return true;
    default:
        return false;
    }
}

void valgrind_symbols_before_syscall(UInt number, const UWord *arguments)
{
    if (may_confine(number, arguments))
        catch_up();
}

#else

void valgrind_symbols_before_syscall(UInt number, const UWord *arguments)
{
    (void)number, (void)arguments;
}

#endif
