/* Valgrind's gdbserver reaches its files by name after each connection and each fork, and ends the
 * program if it cannot. These stand in for the four functions that it uses: where the process has
 * lost its way there, the companion acts for it, and failing that the gdbserver gets a dummy. */
#include "core/companion/vgdb_files.h"

#include "core/companion/companion.h"

enum {
    /* For a vgdb that has written to us, and is about to read. */
    PATIENCE_MS = 3000,
    RETRY_MS = 1,
    NO_READER = 6,
};

SysRes vgdb_files_open(const HChar *path, Int flags, Int mode) TAKES_OVER("vgPlain_open");
SysRes vgdb_files_make_node(const HChar *path, Int mode, UWord device) TAKES_OVER("vgPlain_mknod");
Int vgdb_files_unlink(const HChar *path) TAKES_OVER("vgPlain_unlink");
Int vgdb_files_kill(Int pid, Int signal) TAKES_OVER("vgPlain_kill");

/* N_VGDB_FILES for any other. */
static enum vgdb_file which_file(const char *path)
{
    const char *prefix = VG_(clo_vgdb_prefix);
    if (!prefix || VG_(strncmp)(path, prefix, VG_(strlen)(prefix)) != 0)
        return N_VGDB_FILES;
    const char *rest = path + VG_(strlen)(prefix);
    enum vgdb_file file = 0;
    while (file < N_VGDB_FILES &&
           VG_(strncmp)(rest, vgdb_file_infixes[file], VG_(strlen)(vgdb_file_infixes[file])) != 0)
        file++;
    return file;
}

static SysRes result_of(long result)
{
    return result < 0 ? VG_(mk_SysRes_Error)((UWord)-result)
                      : VG_(mk_SysRes_Success)((UWord)result);
}

static long call_at(UWord number, const char *path, UWord first, UWord second)
{
    return system_call(number, (UWord)VKI_AT_FDCWD, (UWord)path, first, second);
}

static long open_once(enum vgdb_file file, const char *path, Int flags, Int mode)
{
    long fd = companion_is_better_placed()
                  ? -VKI_EACCES
                  : call_at(__NR_openat, path, (UWord)flags | VKI_O_NONBLOCK, (UWord)mode);
    if (fd >= 0 || fd == -NO_READER)
        return fd;
    return companion_request(file == VGDB_SHARED_MEMORY ? MESSAGE_CREATE_VGDB_FILE
                                                        : MESSAGE_OPEN_VGDB_FILE,
                             (int)file, true, NULL);
}

/* A plain open of the outward FIFO would wait for ever for a vgdb that was killed. */
SysRes vgdb_files_open(const HChar *path, Int flags, Int mode)
{
    enum vgdb_file file = which_file(path);
    if (file == N_VGDB_FILES)
        return result_of(call_at(__NR_openat, path, (UWord)flags, (UWord)mode));
    long fd = open_once(file, path, flags, mode);
    for (int waited_ms = 0; fd == -NO_READER && waited_ms < PATIENCE_MS; waited_ms += RETRY_MS) {
        VG_(poll)(NULL, 0, RETRY_MS);
        fd = open_once(file, path, flags, mode);
    }
    if (fd < 0)
        fd = system_call(__NR_memfd_create, (UWord) "livegrind-no-vgdb", 0, 0, 0);
    if (fd >= 0)
        system_call(__NR_fcntl, (UWord)fd, VKI_F_SETFL, (UWord)flags & VKI_O_NONBLOCK, 0);
    return result_of(fd);
}

SysRes vgdb_files_make_node(const HChar *path, Int mode, UWord device)
{
    enum vgdb_file file = which_file(path);
    long error = file != N_VGDB_FILES && companion_is_better_placed()
                     ? -VKI_EACCES
                     : call_at(__NR_mknodat, path, (UWord)mode, device);
    if (error && file != N_VGDB_FILES)
        companion_request(MESSAGE_CREATE_VGDB_FILE, (int)file, false, NULL);
    return result_of(file == N_VGDB_FILES ? error : 0);
}

Int vgdb_files_unlink(const HChar *path)
{
    enum vgdb_file file = which_file(path);
    long error = call_at(__NR_unlinkat, path, 0, 0);
    if (file != N_VGDB_FILES && ((error && error != -VKI_ENOENT) || companion_is_better_placed()))
        companion_request(MESSAGE_REMOVE_VGDB_FILE, (int)file, false, NULL);
    return error && file == N_VGDB_FILES ? -1 : 0;
}

/* The gdbserver asks with signal 0 whether vgdb lives, and would take root's for dead. */
__attribute__((noinline)) static Int send_signal(Int pid, Int signal)
{
    long error = system_call(__NR_kill, (UWord)pid, (UWord)signal, 0, 0);
    return !error || (!signal && error == -VKI_EPERM) ? 0 : -1;
}

bool vgdb_files_call_is_forced;

/* After a forced call vgdb puts back only the general registers, and system_call may use others.
 * A filter that forbids this call is fatal either way: the gdbserver aborts if it fails. */
Int vgdb_files_kill(Int pid, Int signal)
{
    if (signal != VKI_SIGSTOP || !vgdb_files_call_is_forced)
        return send_signal(pid, signal);
    vgdb_files_call_is_forced = false;
    return sr_isError(VG_(do_syscall)(__NR_kill, (UWord)pid, VKI_SIGSTOP, 0, 0, 0, 0, 1, 0)) ? -1
                                                                                             : 0;
}
