/* The gdbserver opens its FIFO to vgdb whenever it has something to say. If vgdb was killed, that
 * would wait for ever, and the program with it. */
#include "core/valgrind/system.h"

enum {
    PATIENCE_MS = 3000,
    RETRY_MS = 1,
    NO_READER = 6,
};

SysRes open_plainly(const HChar *path, Int flags, Int mode) __asm__("__real_vgPlain_open");
SysRes open_with_patience(const HChar *path, Int flags, Int mode) REPLACES("vgPlain_open");

SysRes open_with_patience(const HChar *path, Int flags, Int mode)
{
    if (flags != VKI_O_WRONLY || !VG_(strstr)(path, "-to-vgdb-from-"))
        return open_plainly(path, flags, mode);
    for (int waited_ms = 0; waited_ms < PATIENCE_MS; waited_ms += RETRY_MS) {
        SysRes result = open_plainly(path, flags | VKI_O_NONBLOCK, mode);
        if (!sr_isError(result))
            system_call(__NR_fcntl, sr_Res(result), VKI_F_SETFL, 0, 0);
        if (!sr_isError(result) || sr_Err(result) != NO_READER)
            return result;
        VG_(poll)(NULL, 0, RETRY_MS);
    }
    return open_plainly("/dev/null", flags, mode);
}
